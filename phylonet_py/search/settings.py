"""What a search is asked for, checked once."""

import math
import os
from collections.abc import Collection
from dataclasses import dataclass, field
from numbers import Integral

from phylonet_py.errors import InputError, LimitError
from phylonet_py.limits import MAX_KEPT, MAX_RETICULATIONS, MAX_RUNS
from phylonet_py.model.network import Network

# Add, delete, move a head, move a tail, reverse, replace; then the paper's parameter move.
MOVE_WEIGHTS = (0.1, 0.1, 0.15, 0.55, 0.15, 0.15, 2.8)
PHYLONET_MAX_LENGTH = 6.0


def fresh_seed() -> int:
    return int.from_bytes(os.urandom(4)) >> 1


@dataclass(frozen=True)
class SearchSettings:
    max_reticulations: int
    runs: int = 10  # 0 only fits the start network
    keep: int = 5  # networks returned, at most
    keep_each_size: bool = False  # rank that many for every number of reticulations too
    seed: int = field(default_factory=fresh_seed)
    max_length: float = 30.0
    start: Network | None = None
    fix_start: bool = False  # every result displays `start`
    hybrids: Collection[str] = ()  # exactly these species lie below reticulations
    outgroup: Collection[str] = ()  # these species are one side of the root
    move_weights: tuple[float, ...] = MOVE_WEIGHTS
    max_move: int | None = None  # how many nodes an edge's end may cross
    max_span: int | None = None  # how many nodes apart a reticulation edge's ends may be put
    max_proposals: int | None = None  # of annealing, per run and number of reticulations
    patience: int = 100  # scales how long further runs go on without a gain
    hill_climb: bool = False  # anneal at temperature 0
    fit_rounds: int = 100  # steps in the fit of a candidate
    tolerance: float = 0.01  # the gain at which that fit stops
    search: str = "default"  # or "paper"

    def __post_init__(self) -> None:
        most = {"max_reticulations": MAX_RETICULATIONS, "runs": MAX_RUNS, "keep": MAX_KEPT}
        optional = ("max_move", "max_span", "max_proposals")
        for name in (*most, *optional, "patience", "fit_rounds"):
            value = getattr(self, name)
            if value is None and name in optional:
                continue
            if not isinstance(value, Integral) or int(value) < 0:
                raise InputError(f"{name} must be a whole number, zero or more; found {value!r}.")
            if int(value) > (limit := most.get(name, 2**31 - 1)):
                raise LimitError(f"{name.replace('_', ' ').capitalize()}: the limit is {limit:,}.")
        if not isinstance(self.seed, Integral):
            raise InputError(f"The seed must be a whole number; found {self.seed!r}.")
        if not (self.max_length > 0 and 0 <= self.tolerance < math.inf):
            raise InputError("The longest branch must be above 0, and the tolerance not below it.")
        if len(self.move_weights) != 7 or not all(0 <= w < math.inf for w in self.move_weights):
            raise InputError("move_weights must be seven numbers, zero or more.")
        if self.search not in ("default", "paper"):
            raise InputError(f"Unknown search '{self.search}'; choose 'default' or 'paper'.")
        if self.fix_start and self.start is None:
            raise InputError("There is no start network to fix: -fs needs -s.")
        for name in ("hybrids", "outgroup"):
            names = getattr(self, name)
            object.__setattr__(self, name, (names,) if isinstance(names, str) else tuple(names))

"""What a sampler is asked for, checked once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Integral

from phylonet_py.errors import InputError, LimitError
from phylonet_py.limits import MAX_RETICULATIONS
from phylonet_py.model.network import Network
from phylonet_py.search.settings import fresh_seed

MAX_CHAINS = 100


@dataclass(frozen=True)
class ChainSettings:
    """The defaults are those of PhyloNet's MCMC_GT."""

    iterations: int = 1_100_000  # of each chain, with the burn-in
    burn_in: int = 100_000
    sample_every: int = 1_000
    max_reticulations: int = 10
    poisson_mean: float = 1.0  # of the prior on the number of reticulations
    temperatures: Sequence[float] = (1.0,)  # one chain each; the first is reported
    starts: Sequence[Network] = ()  # none, one for all chains, or one each
    seed: int = field(default_factory=fresh_seed)

    def __post_init__(self) -> None:
        least = {"iterations": 1, "burn_in": 0, "sample_every": 1, "max_reticulations": 0}
        for name, bound in least.items():
            if not isinstance(value := getattr(self, name), Integral) or int(value) < bound:
                raise InputError(f"{name} must be a whole number from {bound} up; found {value!r}.")
        if not isinstance(self.seed, Integral):
            raise InputError(f"The seed must be a whole number; found {self.seed!r}.")
        if self.max_reticulations > MAX_RETICULATIONS or len(self.temperatures) > MAX_CHAINS:
            raise LimitError(
                f"The limits are {MAX_RETICULATIONS} reticulations and {MAX_CHAINS} chains."
            )
        if self.last_sample <= self.last_of_burn_in:
            raise InputError(
                f"A chain of {self.iterations:,} iterations, sampled every {self.sample_every:,}, "
                f"leaves no sample after a burn-in of {self.burn_in:,}."
            )
        if not 0 < self.poisson_mean < math.inf:
            raise InputError("The Poisson parameter must be above 0.")
        if not len(self.temperatures) or not all(0 < t < math.inf for t in self.temperatures):
            raise InputError("Each chain needs a temperature above 0.")
        if len(self.starts) not in (0, 1, len(self.temperatures)):
            raise InputError(
                f"There are {len(self.starts)} start networks and {len(self.temperatures)} "
                "temperatures. Give one start for all chains, or one for each."
            )

    @property
    def last_sample(self) -> int:
        """Sample i is the state after i * sample_every iterations; sample 0 is the start."""
        return self.iterations // self.sample_every

    @property
    def last_of_burn_in(self) -> int:
        return self.burn_in // self.sample_every

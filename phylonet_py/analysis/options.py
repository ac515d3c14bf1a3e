"""What an analysis is asked for, checked before any work."""

import operator
from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any

from phylonet_py.errors import InputError, notes
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.resampling.bootstrapping import check_replicates
from phylonet_py.resampling.cross_validation import check_folds
from phylonet_py.search.methods import method_maker
from phylonet_py.search.settings import SearchSettings

# With fewer loci, a standard error is itself mostly noise.
_FEWEST_LOCI_FOR_A_TEST = 10


@dataclass(frozen=True)
class Options:
    max_reticulations: int = 3
    method: str = "refined"
    runs: int = 10
    max_length: float = 30.0
    search: str = "default"
    folds: int | None = None  # None chooses k by the test of each step, and 0 not at all
    bootstrap: int = 0
    start: Network | None = None
    fix_start: bool = False
    hybrids: Collection[str] = ()

    @staticmethod
    def of(given: dict[str, Any], saved: dict[str, Any]) -> "Options":
        """What is None in `given` comes from the `saved` settings, or else is the default."""
        names = [field.name for field in fields(Options)]
        values = {name: saved[name] for name in names if name in saved}
        values |= {name: given[name] for name in names if given[name] is not None}
        if isinstance(values.get("start"), str):
            values["start"] = Network.from_newick(values["start"])
        if isinstance(values.get("hybrids"), str):
            values["hybrids"] = [values["hybrids"]]
        return Options(**values)

    def search_settings(self, loci: Loci, seed: int) -> SearchSettings:
        """Refuses now what would otherwise fail after the search."""
        settings = SearchSettings(
            self.max_reticulations,
            self.runs,
            keep=10,
            seed=seed,
            max_length=self.max_length,
            start=self.start,
            fix_start=self.fix_start,
            hybrids=self.hybrids,
            outgroup=loci.outgroup,
            search=self.search,
        )
        method_maker(self.method)
        if self.runs < 1 or self.max_length > 100:
            raise InputError(
                "An analysis needs at least one run, and a longest branch of at most 100."
            )
        if self.bootstrap:
            check_replicates(loci, self.bootstrap)
        if self.folds:
            check_folds(loci, self.folds)
        return settings

    def tests_steps(self, loci: Loci) -> bool:
        if self.folds is not None or not self.max_reticulations:
            return False
        if loci.count < _FEWEST_LOCI_FOR_A_TEST:
            notes.warning("%d loci are too few for a test, so no k is suggested", loci.count)
        return loci.count >= _FEWEST_LOCI_FOR_A_TEST

    def recorded(self) -> dict[str, Any]:
        """As JSON holds them."""
        counts = {
            name: getattr(self, name)
            for name in ("max_reticulations", "runs", "folds", "bootstrap")
        }
        return (
            vars(self)
            | {
                name: None if value is None else operator.index(value)
                for name, value in counts.items()
            }
            | {"max_length": float(self.max_length), "fix_start": bool(self.fix_start)}
            | {"start": self.start and self.start.to_newick(), "hybrids": sorted(self.hybrids)}
        )

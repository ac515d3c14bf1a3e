"""A method chooses the network for each number of reticulations, one number after another."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import ScoredNetwork, Scorer
from phylonet_py.errors import Cancelled
from phylonet_py.execution.tasks import Execution
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.networks.canonical import canonical
from phylonet_py.search.search import Search
from phylonet_py.search.settings import SearchSettings
from phylonet_py.search.staged import fits_noise
from phylonet_py.search.starts import checked_start, require_three_species
from phylonet_py.tuning import TUNING

# The networks with at most some number of reticulations, best first by the method's own score.
Ranked = list[ScoredNetwork]


class Method(ABC):
    """Counts what it needs of the loci when made. `brief` is for the many searches of resamples."""

    # Networks whose scores are this close fit equally well.
    tie: float

    def __init__(self, loci: Loci, settings: SearchSettings, brief: bool = False) -> None:
        require_three_species(loci.species)
        self.loci, self.brief = loci, brief
        settings = replace(settings, outgroup=settings.outgroup or loci.outgroup)
        self.settings = replace(settings, start=checked_start(settings, loci.species))

    @abstractmethod
    def step(self, k: int, fewer: Network | None, execution: Execution) -> Ranked:
        """The best networks with at most k reticulations, given the best with one fewer.

        If the execution is stopped, these are the best so far.
        """

    @abstractmethod
    def judge(self, networks: Sequence[Network], control: Control | None = None) -> Scorer:
        """The criterion by which the method compares these networks."""

    def tester(self, network: Network) -> Scorer:
        """The criterion under which the gain of this network's last reticulation is tested."""
        return self.judge([network])

    def levels(self, execution: Execution, known: Sequence[Network] = ()) -> Iterator[Ranked]:
        """One for each k after those `known`. Stopped before it has any, it raises the reason."""
        fewer = known[-1] if known else None
        ranked: Ranked = []
        gains: list[float] = []
        for k in range(len(known), self.settings.max_reticulations + 1):
            if ranked and k - ranked[0].reticulations > TUNING.idle_stages:
                yield ranked
                continue
            try:
                method = self.for_noise() if fits_noise(gains) else self
                ranked = method.step(k, fewer and canonical(fewer), execution)
            except (Cancelled, KeyboardInterrupt):
                if fewer is None or not execution.stopped:
                    raise
                return
            yield ranked
            fewer = ranked[0].network
            if smaller := [each.score for each in ranked if each.reticulations < k]:
                gains.append(ranked[0].score - max(smaller))
            if execution.stopped:
                return

    def for_noise(self) -> "Method":
        """The method for a step after reticulations that gained next to nothing."""
        return self

    def settings_for(self, k: int) -> SearchSettings:
        """The start and the named hybrids hold from the first k that has room for them."""
        settings = self.settings
        if settings.start is not None and settings.start.reticulations > k:
            settings = replace(settings, start=None, fix_start=False)
        return replace(settings, max_reticulations=k, hybrids=settings.hybrids if k else ())

    def search(self, scorer: Scorer, settings: SearchSettings, fewer: Network | None) -> Search:
        """The stage for the settings' k. It goes on from `fewer`, unless that is to be no start."""
        k, start = settings.max_reticulations, settings.start
        first = start is not None and start.reticulations == k
        # A network from an earlier search no longer knows which of its edges are fixed.
        if fewer is None or first or settings.fix_start or (settings.hybrids and not fewer.hybrids):
            return Search(scorer, settings)
        return Search(
            scorer, settings, earlier=[fewer], first_stage=min(fewer.reticulations + 1, k)
        )

"""The paper's method: the highest pseudo-likelihood."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import Scorer
from phylonet_py.criteria.choice import loci_for, make_scorer, pseudo_scorer
from phylonet_py.execution.tasks import Execution
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.search.method import Method, Ranked
from phylonet_py.search.search import Search
from phylonet_py.search.settings import SearchSettings


class HighestScore(Method):
    """Takes the best networks under one criterion, which for the paper is the pseudo-likelihood."""

    def __init__(
        self,
        loci: Loci,
        settings: SearchSettings,
        brief: bool = False,
        control: Control | None = None,
        criterion: str = "pseudo",
    ) -> None:
        super().__init__(loci if loci.rooted else loci_for(loci, criterion), settings, brief)
        shared = criterion == "pseudo" and not brief
        self.scorer = pseudo_scorer(loci) if shared else make_scorer(loci, criterion, 1, control)
        self.tie = self.scorer.least_gain

    def judge(self, networks: Sequence[Network], control: Control | None = None) -> Scorer:
        return self.scorer

    def step(self, k: int, fewer: Network | None, execution: Execution) -> Ranked:
        search = self.search(self.scorer, self.settings_for(k), fewer)
        return search.run(execution, label=f"stage runs, k = {k}").networks

    def levels(self, execution: Execution, known: Sequence[Network] = ()) -> Iterator[Ranked]:
        """Where no level has rules of its own, each run goes through all of them."""
        settings = self.settings
        if not (known or settings.hybrids or (settings.start and settings.start.hybrids)):
            most = settings.max_reticulations
            # A job that was begun with a smaller K goes on from there.
            begun = (
                k
                for k in range(most)
                for run in range(settings.runs)
                if execution.recorded(f"runs, k = {k}", run)
            )
            k = next(begun, most)
            search = Search(
                self.scorer, replace(settings, max_reticulations=k, keep_each_size=True)
            )
            levels = search.run(execution, label=f"runs, k = {k}").ranked_by_reticulations.values()
            yield from levels
            known = [ranked[0].network for ranked in levels]
        if not execution.stopped:
            yield from super().levels(execution, known)

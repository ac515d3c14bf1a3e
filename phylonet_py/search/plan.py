"""One search as scripts and `infer` ask for it: its method, and whether it is reranked."""

import time
from dataclasses import replace

from phylonet_py.criteria.base import ScoredNetwork, Scorer
from phylonet_py.criteria.choice import make_scorer
from phylonet_py.execution.tasks import Execution
from phylonet_py.search.results import SearchResult
from phylonet_py.search.search import RunReport, Search
from phylonet_py.search.settings import SearchSettings
from phylonet_py.tuning import TUNING


class Plan:
    """Checks everything when made. `method` is None for any criterion but the pseudo-likelihood."""

    def __init__(
        self,
        scorer: Scorer,
        settings: SearchSettings,
        threads: int | None = None,
        method: str | None = None,
        rerank: bool = False,
    ) -> None:
        self.scorer, self._method = scorer, method
        wider = max(settings.keep, TUNING.tie_breadth) if method else settings.keep
        self._search = Search(scorer, replace(settings, keep=wider), threads)
        self.settings = replace(self._search.settings, keep=settings.keep)
        self._full = make_scorer(scorer.loci.for_likelihood(), "likelihood") if rerank else None
        self.reranks = rerank

    @property
    def fewest_reticulations(self) -> int:
        """Those that the start and the named hybrids bring."""
        return self._search.tasks()[0].start_network().reticulations

    def run(self, execution: Execution, report: RunReport | None = None) -> SearchResult:
        scorer, settings = self.scorer, self.settings

        def report_kept(run: int, networks: list[ScoredNetwork], seconds: float) -> None:
            if report:
                report(run, networks[: max(settings.keep, 1)], seconds)

        if self._method is None:
            return self._search.run(execution, report_kept)
        # Deferred, as searches under the other criteria have no use for them.
        from phylonet_py.search.refined_method import Refined
        from phylonet_py.search.refined_results import refined_result, with_ties_broken

        if self._method == "refined":
            began = time.monotonic()
            scorer.loci.cache["pseudo"] = scorer
            result = refined_result(Refined(scorer.loci, settings), execution)
            report_kept(1, result.networks, time.monotonic() - began)
            return result
        return with_ties_broken(self._search.run(execution, report_kept), scorer, settings)

    def rerank(self, result: SearchResult, execution: Execution) -> SearchResult:
        """Under the full likelihood, if that was asked for and the search finished."""
        if self._full is None or not result.finished:
            return result
        ranked = self._search.rerank(result, self._full, execution)
        keep = max(self.settings.keep, 1)
        levels = {k: each[:keep] for k, each in ranked.ranked_by_reticulations.items()}
        return replace(ranked, networks=ranked.networks[:keep], ranked_by_reticulations=levels)

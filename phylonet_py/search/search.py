"""A whole search: its runs, and their merged result."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import ScoredNetwork, Scorer
from phylonet_py.criteria.mixture import MixtureScorer
from phylonet_py.criteria.pseudo import TripleScorer
from phylonet_py.data.mdc_tree import infer_mdc_tree
from phylonet_py.errors import Cancelled, InputError, name_list, notes
from phylonet_py.execution.tasks import Execution
from phylonet_py.limits import available_memory, require_memory
from phylonet_py.model.network import Edge, Network
from phylonet_py.search.mixture_run import MixtureRun
from phylonet_py.search.results import Ranking, RunResult, SearchResult
from phylonet_py.search.run import Refit, Run
from phylonet_py.search.settings import SearchSettings
from phylonet_py.search.starts import affinities, checked_start, has_outgroup

# Told each run's number from 1, the best networks so far and the run's seconds, in order.
RunReport = Callable[[int, list[ScoredNetwork], float], None]

# With fewer species a pseudo-likelihood fit is quicker than waking a thread.
_SPECIES_FOR_HELPERS = 40


class Search:
    """Checks the settings against the data when made; the work is done by `run`."""

    def __init__(self, scorer: Scorer, settings: SearchSettings) -> None:
        species = scorer.species
        if len(species) < 3:
            raise InputError(
                f"A search needs at least three species; the gene trees hold {len(species)}."
            )
        self.scorer = scorer
        self.settings = replace(settings, start=checked_start(settings, species))
        self.guide = _guide_for(scorer)
        if not self.guide.table.any():
            raise InputError("No gene tree with a weight above 0 holds three species.")
        require_memory(self._bytes_per_run, f"A search on {len(species)} species")
        if settings.search == "paper":
            self._start_as_the_paper_does()
        self._affinity = affinities(self.guide)
        self.tasks()[0].start_network()

    def tasks(self, threads: int = 1) -> list[Run]:
        """The runs, which share out the threads that would otherwise be idle."""
        count = max(self.settings.runs, 1)
        quick = isinstance(self.scorer, TripleScorer | MixtureScorer)
        quick &= len(self.scorer.species) < _SPECIES_FOR_HELPERS
        kind = MixtureRun if isinstance(self.scorer, MixtureScorer) else Run
        each = 1 if quick else max(threads // count, 1)
        return [
            kind(self.scorer, self.guide, self._affinity, self.settings, number, each)
            for number in range(count)
        ]

    def run(self, execution: Execution, report: RunReport | None = None) -> SearchResult:
        """Raises `execution.stopped` only if the search was stopped before it had any result."""
        if self._bytes_per_run * execution.threads > 1 << 30:
            affordable = available_memory() // self._bytes_per_run
            execution.threads = max(min(execution.threads, affordable), 1)
        ranking = self._ranking()
        waiting: dict[int, RunResult] = {}
        merged = 0
        try:
            for number, result in execution.map("runs", self.tasks(execution.threads)):
                waiting[number] = result
                while merged in waiting:
                    result = waiting.pop(merged)
                    ranking.add(result.networks)
                    merged += 1
                    if report and result.finished and self.settings.runs:
                        report(merged, ranking.best(), result.seconds)
        except KeyboardInterrupt as interrupt:
            execution.stop(interrupt)
        for result in waiting.values():
            ranking.add(result.networks)
        if not ranking:
            raise execution.stopped or Cancelled("The search was stopped before it had a result.")
        return self._result(ranking, not execution.stopped, execution.control)

    def rerank(self, result: SearchResult, scorer: Scorer, execution: Execution) -> SearchResult:
        """The result's networks, refitted and ranked under another criterion."""
        settings = self.settings
        kind = Run if settings.fix_start or settings.runs == 0 else Refit
        tasks = [
            kind(
                scorer,
                self.guide,
                self._affinity,
                replace(settings, start=found.network, runs=0),
                0,
            )
            for found in result.networks
        ]
        refits = dict(execution.map("refitting", tasks))
        if execution.stopped:
            raise execution.stopped
        ranking = Ranking(scorer, settings.keep)
        ranking.add(found for index in sorted(refits) for found in refits[index].networks)
        return ranking.result(settings.max_reticulations, settings.seed)

    def run_here(self, control: Control) -> SearchResult:
        """All runs on this thread, as part of a larger task. Raises Cancelled if it is stopped."""
        return self.merge([run(control) for run in self.tasks()], must_finish=True)

    def merge(self, results: Sequence[RunResult], must_finish: bool = False) -> SearchResult:
        """The result of runs done elsewhere, given in the order of `tasks`."""
        finished = len(results) == len(self.tasks()) and all(run.finished for run in results)
        ranking = self._ranking()
        for result in results:
            ranking.add(result.networks)
        if not ranking or (must_finish and not finished):
            raise Cancelled("The search was stopped before it had a result.")
        return self._result(ranking, finished, Control())

    def note_unused_data(self) -> None:
        """Names species without data, and counts trees without information."""
        scorer = self.scorer
        if unsampled := sorted(set(scorer.taxon_map or ()).difference(scorer.species)):
            notes.warning("%s: in no gene tree, so left out of the result", name_list(unsampled))
        tips = scorer.trees.summary.tips
        if idle := int(((tips < 3) | (scorer.trees.sizes == tips + 1)).sum()):
            notes.warning(
                "%d of %d gene trees carry no information on the topology: they are stars or have "
                "fewer than three tips",
                idle,
                len(tips),
            )

    def _start_as_the_paper_does(self) -> None:
        if isinstance(self.scorer, MixtureScorer):
            raise InputError("The paper's search takes one tree per locus, not a set list.")
        if self.settings.start is None:
            tree = infer_mdc_tree(self.scorer.trees, self.scorer.taxon_map)
            if not self.settings.outgroup or has_outgroup(tree, self.settings.outgroup):
                edges = [Edge(edge.parent, edge.child) for edge in tree.edges]
                self.settings = replace(self.settings, start=Network(tree.labels, edges))

    def _result(self, ranking: Ranking, finished: bool, control: Control) -> SearchResult:
        if isinstance(self.scorer, MixtureScorer):
            # A run only alternates until its topology settles.
            max_length = self.settings.max_length
            ranking.add(
                [self.scorer.refine(f.network, max_length, control) for f in ranking.contenders()]
            )
        return ranking.result(self.settings.max_reticulations, self.settings.seed, finished)

    @property
    def _bytes_per_run(self) -> int:
        return self.guide.table.nbytes + 400 * len(self.scorer.species) ** 2

    def _ranking(self) -> Ranking:
        return Ranking(self.scorer, self.settings.keep)


def _guide_for(scorer: Scorer) -> TripleScorer:
    if isinstance(scorer, TripleScorer):
        return scorer
    if isinstance(scorer, MixtureScorer):
        return scorer.averaged
    return TripleScorer(scorer.trees.averaged(), scorer.taxon_map)

"""A whole search: its runs, and their merged result."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import ScoredNetwork, Scorer
from phylonet_py.data.mdc_tree import infer_mdc_tree
from phylonet_py.errors import Cancelled
from phylonet_py.execution.tasks import Execution
from phylonet_py.limits import require_memory
from phylonet_py.model.network import Edge, Network
from phylonet_py.networks.rerooting import has_outgroup
from phylonet_py.search.guide import Guide
from phylonet_py.search.results import Ranking, RunResult, SearchResult
from phylonet_py.search.run import Run
from phylonet_py.search.settings import SearchSettings
from phylonet_py.search.shared_work import SharedWork
from phylonet_py.search.staged import fit_and_prune, fit_only
from phylonet_py.search.starts import checked_start, require_three_species
from phylonet_py.search.strategies import strategy_for

# Told each run's number from 1, the best networks so far and the run's seconds, in order.
RunReport = Callable[[int, list[ScoredNetwork], float], None]


class Search:
    """Checks the settings against the data when made; the work is done by `run`.

    With `earlier`, the best networks of a search up to one reticulation fewer or less, only the
    stages from `first_stage` on are made. `threads` count the guide's triples.
    """

    def __init__(
        self,
        scorer: Scorer,
        settings: SearchSettings,
        threads: int | None = 1,
        earlier: Sequence[Network] = (),
        first_stage: int = 0,
    ) -> None:
        species = scorer.species
        require_three_species(species)
        self.scorer = scorer
        self.settings = replace(settings, start=checked_start(settings, species))
        self.guide = Guide(scorer, threads)
        self._strategy = strategy_for(scorer, settings)
        self._earlier, self._first_stage = list[Network | None](earlier) or [None], first_stage
        require_memory(self.bytes_per_run, f"A search on {len(species)} species")
        if settings.search == "paper":
            self._start_as_the_paper_does()
        self.tasks()[0].start_network()

    def tasks(self, threads: int = 1) -> list[Run]:
        """The runs, which share out the threads that would otherwise be idle."""
        count = max(self.settings.runs, 1)
        helped = len(self.scorer.species) >= self.scorer.species_for_helpers
        each = max(threads // count, 1) if helped else 1
        shared = SharedWork()
        return [
            Run(
                self.scorer,
                self.guide,
                self._strategy,
                self.settings,
                number,
                each,
                earlier,
                self._first_stage,
                shared,
            )
            for number, earlier in zip(range(count), cycle(self._earlier))
        ]

    def run(
        self, execution: Execution, report: RunReport | None = None, label: str = "runs"
    ) -> SearchResult:
        """Raises `execution.stopped` only if the search was stopped before it had any result."""
        ranking = self._ranking()
        waiting: dict[int, RunResult] = {}
        merged = 0
        try:
            tasks = self.tasks(execution.threads)
            for number, result in execution.map(label, tasks, self.bytes_per_run):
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
        """The result's networks, refitted and ranked under another criterion.

        Stopped before it has fitted any, it gives the search's result back, as unfinished.
        """
        settings = self.settings
        strategy = fit_only if settings.fix_start or settings.runs == 0 else fit_and_prune
        leaders = result.by_reticulations.values()
        networks = dict.fromkeys(found.network for found in (*result.networks, *leaders))
        tasks = [
            Run(scorer, self.guide, strategy, replace(settings, start=network), 0)
            for network in networks
        ]
        refits = dict(execution.map("refitting", tasks))
        if not refits:
            return replace(result, finished=False)
        ranking = Ranking(scorer, settings.keep)
        ranking.add(found for index in sorted(refits) for found in refits[index].networks)
        return ranking.result(settings.max_reticulations, settings.seed, not execution.stopped)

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

    def _start_as_the_paper_does(self) -> None:
        if self.settings.start is None:
            tree = infer_mdc_tree(self.scorer.loci)
            if not self.settings.outgroup or has_outgroup(tree, self.settings.outgroup):
                edges = [Edge(edge.parent, edge.child) for edge in tree.edges]
                self.settings = replace(self.settings, start=Network(tree.labels, edges))

    def _result(self, ranking: Ranking, finished: bool, control: Control) -> SearchResult:
        for found in ranking.contenders():
            ranking.add(self.scorer.settle(found.network, self.settings.max_length, control))
        return ranking.result(self.settings.max_reticulations, self.settings.seed, finished)

    @property
    def bytes_per_run(self) -> int:
        return self.guide.triples.table.nbytes + 400 * len(self.scorer.species) ** 2

    def _ranking(self) -> Ranking:
        return Ranking(self.scorer, self.settings.keep)

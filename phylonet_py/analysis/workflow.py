"""One call from loci to networks with their support, their limits and their fit."""

from collections.abc import Callable, Collection
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from phylonet_py.analysis.examining import Examiner
from phylonet_py.analysis.misfit import triple_fit
from phylonet_py.analysis.options import Options
from phylonet_py.analysis.results import Analysis, AnalysisInterrupted, Data
from phylonet_py.analysis.steps import last_supported, tested_steps
from phylonet_py.checkpoints.file import Checkpoint, RecordedExecution
from phylonet_py.checkpoints.matching import begin_job
from phylonet_py.criteria.choice import make_scorer
from phylonet_py.data.notes import collected_notes
from phylonet_py.data.reading import read_loci
from phylonet_py.errors import Cancelled, InputError, LimitError, notes
from phylonet_py.execution.tasks import Progress
from phylonet_py.formats.files import PathLike
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.networks.clades import most_similar
from phylonet_py.resampling.bootstrapping import replicate_winners
from phylonet_py.resampling.cross_validation import cross_validate
from phylonet_py.resampling.support import support
from phylonet_py.search.methods import method_maker
from phylonet_py.search.settings import fresh_seed


def analyze(
    loci: TreesLike,
    max_reticulations: int | None = None,
    *,
    method: str | None = None,
    bootstrap: int | None = None,
    folds: int | None = None,
    full_likelihood: bool = False,
    start: Network | None = None,
    fix_start: bool | None = None,
    hybrids: Collection[str] | None = None,
    seed: int | None = None,
    runs: int | None = None,
    max_length: float | None = None,
    search: str | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
    checkpoint: PathLike | None = None,
    resume: bool = False,
    before_bootstrap: Callable[[Analysis], None] | None = None,
) -> Analysis:
    """Searches for every k up to the limit, suggests one, checks the networks, and bootstraps.

    Give the result of `read_loci`, or trees. What is None comes from a checkpoint that is resumed,
    or else from `Options`. Finished tasks are recorded in the file `checkpoint`, which `resume`
    reads. At the time limit the result has `stopped` set.
    """
    given = dict(locals())
    execution = RecordedExecution(threads, time_limit, progress, executor)
    loci = loci if isinstance(loci, Loci) else read_loci(loci, threads=threads)
    if resume and checkpoint is None:
        raise InputError("There is no checkpoint file to resume from.")
    record = None if checkpoint is None else Checkpoint(checkpoint, resume)
    saved = record.job if record else {}
    seed = saved.get("seed", fresh_seed()) if seed is None else seed
    with collected_notes() as said:
        job = _Job(loci, Options.of(given, saved), seed, execution)
        if full_likelihood:
            make_scorer(loci.for_likelihood(), "likelihood")  # refuses trees that it cannot take
        if record:
            begin_job(record, loci, job.recorded, int(seed))
            execution.checkpoint, execution.known = record, record.tasks
        analysis = job.search()
        analysis.notes = said
        try:
            execution.require_running()
            job.choose_k(analysis)
            job.examine(analysis, full_likelihood)
            analysis.mark()
            if job.options.bootstrap:
                if before_bootstrap:
                    before_bootstrap(
                        replace(analysis, stopped=Cancelled("the bootstrap is under way"))
                    )
                job.bootstrap(analysis)
        except (Cancelled, KeyboardInterrupt) as reason:
            execution.stop(reason)
            analysis.stopped = execution.stopped
            analysis.mark()
    if isinstance(analysis.stopped, KeyboardInterrupt):
        raise AnalysisInterrupted(analysis)
    return analysis


class _Job:
    """The steps of one analysis, in the order of their methods."""

    def __init__(
        self, loci: Loci, options: Options, seed: int, execution: RecordedExecution
    ) -> None:
        self.loci, self.options, self.execution = loci, options, execution
        self.settings = options.search_settings(loci, seed)
        self.recorded = options.recorded() | loci.record.settings
        self.maker = method_maker(options.method)
        self.method = self.on_all_loci = self.maker(loci, self.settings)

    def search(self) -> Analysis:
        self._find()
        levels = self.examiner.bare_levels()
        return Analysis(
            self.loci, int(self.settings.seed), self.recorded, levels, Data.of(self.loci)
        )

    def choose_k(self, analysis: Analysis) -> None:
        options, k = self.options, None if self.options.max_reticulations else 0
        given = options.start.reticulations if options.start and options.fix_start else 0
        if options.folds and options.max_reticulations:
            validation = cross_validate(
                self.loci, self.settings, options.folds, self.execution, method=options.method
            )
            analysis.cross_validation, k = validation, max(validation.suggested_k, given)
        elif options.tests_steps(self.loci):
            self._test(analysis)
            k = last_supported(analysis.steps, given)
            later = [step.verdict for step in analysis.steps[k:]]
            if later[:1] == ["doubtful"] and "supported" in later:
                self._set_aside(analysis)
                k = last_supported(analysis.steps, given)
        analysis.suggested_k = None if k is None else analysis.levels[k].network.reticulations

    def examine(self, analysis: Analysis, full_likelihood: bool) -> None:
        examiner, chosen = self.examiner, analysis.chosen
        try:
            for level in analysis.levels:
                examiner.examine(level)
            if full_likelihood:
                examiner.promote_by_full_likelihood(chosen)
            analysis.locus_table = examiner.locus_table(analysis.levels, chosen, self.on_all_loci)
            analysis.fit = triple_fit(chosen.network, examiner.presenter.loci_for(chosen.network))
        except LimitError as error:
            # The networks are worth writing, but a step that was asked for is not done.
            if full_likelihood and not chosen.full_likelihoods:
                raise Cancelled(error.message) from None
            notes.warning("some checks of the networks are left out: %s", error.message)

    def bootstrap(self, analysis: Analysis) -> None:
        shown, count = self.examiner.presenter.shown, self.options.bootstrap
        found = replicate_winners(
            self.method.loci, self.settings, count, self.execution, self.maker
        )
        for level in analysis.levels:
            ballots = [[shown(each.network) for each in winners[level.k]] for winners in found]
            level.support = support(level.network, ballots, analysis.data.root_imposed)

    def _find(self) -> None:
        found = list(self.method.levels(self.execution))
        self.best = [ranked[0].network for ranked in found]
        self.examiner = Examiner(self.loci, self.method, self.options.method, found, self.execution)

    def _test(self, analysis: Analysis) -> None:
        analysis.steps, doubts = tested_steps(self.method, self.maker, self.best, self.execution)
        kept = np.setdiff1d(np.arange(len(self.loci)), analysis.set_aside)
        for doubt in doubts:
            # As the level shows it, which for unrooted loci may be under another root.
            shown = most_similar(doubt.reticulation, analysis.levels[doubt.k].reticulations)
            analysis.doubtful.append(
                replace(doubt, reticulation=shown, loci=tuple(kept[list(doubt.loci)].tolist()))
            )

    def _set_aside(self, analysis: Analysis) -> None:
        """A sound reticulation follows a doubtful one, so all is redone without those loci."""
        analysis.set_aside = tuple(
            sorted({locus for doubt in analysis.doubtful for locus in doubt.loci})
        )
        kept = ~np.isin(np.arange(len(self.loci)), analysis.set_aside)
        self.execution.prefix = f"without {len(analysis.set_aside)} loci: "
        self.method = self.maker(self.loci.select(kept), self.settings)
        self._find()
        self.execution.require_running()
        analysis.levels = self.examiner.bare_levels()
        self._test(analysis)

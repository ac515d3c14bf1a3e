"""One call from loci to networks with their support, their limits and their fit."""

from concurrent.futures import Executor
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from phylonet_py.analysis.checkpoint import Checkpoint, RecordedExecution, digest
from phylonet_py.analysis.identifiable import (
    Parameter,
    equivalent_networks,
    full_likelihoods,
    identifiability,
)
from phylonet_py.analysis.misfit import Fit, triple_fit
from phylonet_py.criteria.base import ScoredNetwork
from phylonet_py.criteria.choice import loci_for, pseudo_scorer
from phylonet_py.data.reading import read_loci
from phylonet_py.errors import Cancelled, InputError, LimitError, notes
from phylonet_py.execution.tasks import Execution, Progress
from phylonet_py.formats.files import PathLike
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.networks.clades import Reticulation, reticulations_of
from phylonet_py.resampling import bootstrapping
from phylonet_py.resampling.bootstrapping import Support
from phylonet_py.resampling.cross_validation import CrossValidation, check_folds, cross_validate
from phylonet_py.search.search import Search
from phylonet_py.search.settings import SearchSettings, fresh_seed
from phylonet_py.version import __version__

_DEFAULT_FOLDS = 5


@dataclass
class Level:
    """The best network with at most `k` reticulations, and what is known about it."""

    k: int
    network: Network
    score: float
    rivals: list[ScoredNetwork]  # the next best with as many reticulations
    reticulations: list[Reticulation]
    support: Support | None = None
    parameters: list[Parameter] = field(default_factory=list)
    equivalent: list[Network] = field(default_factory=list)  # rivals that triples cannot tell apart
    full_likelihoods: list[float] = field(default_factory=list)  # of `network`, then `equivalent`


@dataclass
class Analysis:
    loci: Loci
    seed: int
    settings: dict[str, Any]
    levels: list[Level]  # for k = 0, 1, ...
    cross_validation: CrossValidation | None = None
    fit: Fit | None = None  # of `chosen`
    stopped: BaseException | None = None  # why the analysis is unfinished, if it is

    @property
    def suggested_k(self) -> int | None:
        """None without cross-validation."""
        if self.cross_validation:
            return self.levels[self.cross_validation.suggested_k].network.reticulations
        return 0 if len(self.levels) == 1 else None

    @property
    def chosen(self) -> Level:
        """The suggested level, or else the largest."""
        return self.levels[-1 if self.suggested_k is None else self.suggested_k]


class AnalysisInterrupted(KeyboardInterrupt):
    """Ctrl-C during `analyze`. `analysis` holds what there is so far."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self.analysis = analysis


def analyze(
    loci: Loci | TreesLike,
    max_reticulations: int,
    *,
    bootstrap: int = 0,
    folds: int | None = None,
    full_likelihood: bool = False,
    seed: int | None = None,
    runs: int = 10,
    max_length: float = 30.0,
    search: str = "default",
    threads: int | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
    checkpoint: PathLike | None = None,
    resume: bool = False,
) -> Analysis:
    """Searches for every k up to the limit, cross-validates, bootstraps, and checks the networks.

    Give the result of `read_loci`, or rooted trees. `folds=0` skips cross-validation.
    `full_likelihood` scores networks that triples cannot tell apart. Finished tasks are recorded in
    the file `checkpoint`, which `resume` reads. At the time limit the result has `stopped` set.
    """
    execution = RecordedExecution(threads, time_limit, progress, executor)
    loci = loci if isinstance(loci, Loci) else read_loci(loci, threads=threads)
    loci = loci_for(loci, "pseudo")
    if resume and checkpoint is None:
        raise InputError("There is no checkpoint file to resume from.")
    record = None if checkpoint is None else Checkpoint(checkpoint, resume)
    if seed is None:
        seed = fresh_seed() if record is None or record.seed is None else record.seed
    wanted = SearchSettings(
        max_reticulations,
        runs,
        seed=seed,
        max_length=max_length,
        outgroup=loci.outgroup,
        search=search,
        keep_each_size=True,
    )
    folds = _checked_folds(loci, wanted, folds, bootstrap)
    whole = Search(pseudo_scorer(loci), wanted)
    chosen = ("max_reticulations", "runs", "max_length", "search")
    settings = {name: asdict(wanted)[name] for name in chosen}
    settings |= {"folds": folds, "bootstrap": bootstrap, **loci.record.settings}
    if record:
        inputs = [digest(loci), *loci.record.checksums.values()]
        record.begin({"version": __version__, "seed": int(seed), "input": inputs, **settings})
        execution.checkpoint = record

    found = whole.run(execution)
    levels = [_level(k, ranked) for k, ranked in found.ranked_by_reticulations.items()]
    analysis = Analysis(loci, int(seed), settings, levels)
    try:
        if not found.finished:
            raise execution.stopped or Cancelled("The search was stopped.")
        _resample(analysis, wanted, execution)
        if isinstance(execution.stopped, KeyboardInterrupt):
            raise execution.stopped
        _examine(analysis, wanted, execution if full_likelihood else None)
    except Cancelled as reason:
        analysis.stopped = execution.stopped or reason
    except KeyboardInterrupt as reason:
        execution.stop(reason)
        analysis.stopped = reason
    if isinstance(analysis.stopped, KeyboardInterrupt):
        raise AnalysisInterrupted(analysis)
    return analysis


def _checked_folds(loci: Loci, settings: SearchSettings, folds: int | None, bootstrap: int) -> int:
    """Refuses now what would otherwise fail after the search."""
    if settings.runs < 1 or settings.max_length > 100:
        raise InputError("An analysis needs at least one run, and a longest branch of at most 100.")
    if bootstrap:
        bootstrapping.check_replicates(loci, bootstrap)
    if folds:
        check_folds(loci, folds)
    if folds is None and settings.max_reticulations and loci.count < 2 * _DEFAULT_FOLDS:
        notes.warning("%d loci are too few to cross-validate, so no k is suggested", loci.count)
        return 0
    return (_DEFAULT_FOLDS if folds is None else folds) if settings.max_reticulations else 0


def _level(k: int, ranked: list[ScoredNetwork]) -> Level:
    best, *others = ranked
    rivals = [other for other in others if other.reticulations == best.reticulations]
    return Level(k, best.network, best.score, rivals, reticulations_of(best.network))


def _resample(analysis: Analysis, settings: SearchSettings, execution: Execution) -> None:
    loci, settings = analysis.loci, replace(settings, keep_each_size=False)
    if folds := analysis.settings["folds"]:
        analysis.cross_validation = cross_validate(loci, settings, folds, execution)
    if count := analysis.settings["bootstrap"]:
        replicates = bootstrapping.bootstrap(loci, settings, count, execution)
        for level in analysis.levels:
            level.support = bootstrapping.support(level.network, replicates[level.k])


def _examine(analysis: Analysis, settings: SearchSettings, separating: Execution | None) -> None:
    loci = analysis.loci
    try:
        for level in analysis.levels:
            level.parameters = identifiability(level.network, loci, settings.max_length)
            close = [rival.network for rival in level.rivals if level.score - rival.score < 1]
            level.equivalent = equivalent_networks(level.network, close, loci)
        chosen = analysis.chosen
        analysis.fit = triple_fit(chosen.network, loci)
        if separating and chosen.equivalent:
            tied = [chosen.network, *chosen.equivalent]
            chosen.full_likelihoods = full_likelihoods(tied, loci, settings, separating)
    except LimitError as error:
        notes.warning("some checks of the networks are left out: %s", error.message)

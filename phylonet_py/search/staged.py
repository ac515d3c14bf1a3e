"""The strategies that work in the criterion's own kernel."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import pairwise

from phylonet_py._core.network.point import Point
from phylonet_py._core.search.paper_annealing import sample_and_anneal
from phylonet_py._core.search.searcher import Searcher
from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import ScoredNetwork, Scorer
from phylonet_py.errors import Cancelled
from phylonet_py.search.harvest import Harvest
from phylonet_py.search.run import Run
from phylonet_py.search.shared_work import SharedWork
from phylonet_py.search.stage import Stage
from phylonet_py.tuning import TUNING, MoveWeights

# With hundreds of species, the exact scores of all its networks would delay a stopped run.
_SECONDS_TO_WIND_UP = 0.3


def staged(run: Run, control: Control) -> list[ScoredNetwork]:
    """One stage for each number of reticulations. A guide's own search proposes second starts."""

    def explore(searcher: Searcher, harvest: Harvest) -> None:
        point, triples = searcher.start(run.start_point()), run.guide.triples
        if run.scorer is triples:
            for _ in _stages(run, searcher, triples, point):
                harvest.gather()
            return
        with closing(run.searcher(triples, control)) as scout:
            proposals = _stages(run, scout, triples, scout.start(point))
            for _ in _stages(run, searcher, run.scorer, point, proposals):
                harvest.gather()

    return harvested(run, control, explore)


def paper(run: Run, control: Control) -> list[ScoredNetwork]:
    """The annealing of Yu and Nakhleh (2015)."""
    settings = run.settings

    def explore(searcher: Searcher, harvest: Harvest) -> None:
        point = searcher.start(run.start_point())
        searcher.begin_stage(settings.max_reticulations, run.random("paper").getrandbits(64))
        share = MoveWeights(*settings.move_weights).parameter / (sum(settings.move_weights) or 1)
        proposals = 2**62 if settings.max_proposals is None else settings.max_proposals
        sample_and_anneal(searcher, point, share, proposals)
        harvest.gather()

    return harvested(run, control, explore)


def fit_only(run: Run, control: Control) -> list[ScoredNetwork]:
    """The start network with its best lengths and gammas."""
    seed, longest = run.random("fit").getrandbits(64), run.settings.max_length
    return [run.scorer.fit(run.start_network(), max_length=longest, seed=seed, control=control)]


def fit_and_prune(run: Run, control: Control) -> list[ScoredNetwork]:
    """As `fit_only`, without the reticulations that then gain nothing."""
    (fitted,) = fit_only(run, control)

    def explore(searcher: Searcher, harvest: Harvest) -> None:
        searcher.start(run.point(fitted.network))
        harvest.gather()

    return harvested(run, control, explore) or [fitted]


def harvested(
    run: Run, control: Control, explore: Callable[[Searcher, Harvest], None]
) -> list[ScoredNetwork]:
    """The best of what `explore` finds, or has found when it is cancelled."""
    scorer = run.scorer
    with closing(run.searcher(scorer, control)) as searcher:
        harvest = Harvest(searcher, scorer, run.settings, run.shared)
        try:
            explore(searcher, harvest)
            points = harvest.best()
        except Cancelled:
            points = sorted([*harvest.best(), *searcher.kept()[:1]], key=lambda p: -p.score)
    began, networks = time.monotonic(), []
    for point in points:
        networks.append(run.shared.get(("adopted", point.identity), partial(_adopted, run, point)))
        if control.cancelled and time.monotonic() > began + _SECONDS_TO_WIND_UP:
            break
    return networks


def _effort(number: int) -> float:
    """The first run makes no escapes, and most later ones only confirm what a few have found."""
    if number == 0:
        return 0
    return 1 if number % TUNING.full_run_every == 1 else TUNING.brief_effort


def fits_noise(gains: list[float], unit: float = 1.0) -> bool:
    """Whether the last of the reticulations with these gains have gained next to nothing."""
    noise = min(TUNING.noise_gain * unit, TUNING.noise_share * sum(gains))
    return len(gains) > TUNING.noisy_stages and max(gains[-TUNING.noisy_stages :]) < noise


def _adopted(run: Run, point: Point) -> ScoredNetwork:
    network = point.network(run.scorer.species)
    return run.scorer.adopt(network, point.score, run.settings.max_length)


def _stages(
    run: Run,
    searcher: Searcher,
    scorer: Scorer,
    point: Point,
    proposals: Iterator[Point] | None = None,
) -> Iterator[Point]:
    """The best network of each stage. `proposals` gives a second start for each."""
    idle, shared = 0, run.shared if scorer is run.scorer else run.shared.get("guide", SharedWork)
    first = shared.get(("start", run.earlier), replace(run, number=0).start_point)
    usual = searcher.fitted(first) if first.reticulations <= point.reticulations else None
    scores: list[float] = []
    for limit in run.stages(point):
        polish = not fits_noise(
            [later - earlier for earlier, later in pairwise(scores)], searcher.unit
        )
        stage = Stage(
            searcher, run.settings, scorer.breadth, limit, run.random(limit), shared, polish
        )
        proposal = next(proposals, None) if proposals else None
        before = point.score
        point = stage.search(
            point, proposal and searcher.start(proposal), _effort(run.number), usual
        )
        usual = usual and stage.greedy_end(usual)
        scores.append(point.score)
        yield point
        idle = 0 if point.score - before >= scorer.least_gain else idle + 1
        if idle == TUNING.idle_stages:
            break

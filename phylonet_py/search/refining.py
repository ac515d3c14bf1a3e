"""The strategy that chooses among given candidates by the refined score, and climbs from them."""

import math
from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np

from phylonet_py._core.network.point import Point
from phylonet_py._core.search.additions import additions
from phylonet_py._core.search.climbing import climb
from phylonet_py._core.search.searcher import Searcher
from phylonet_py._core.subsets.surroundings import near_reticulations
from phylonet_py._core.support.control import Control
from phylonet_py.criteria.balanced import BalancedTriples
from phylonet_py.criteria.base import ScoredNetwork
from phylonet_py.criteria.smooth import SmoothScorer
from phylonet_py.model.network import Network
from phylonet_py.networks.canonical import bare, canonical, topology_text
from phylonet_py.networks.rerooting import same_semidirected
from phylonet_py.networks.timing import unsampled_donors
from phylonet_py.search.harvest import Harvest
from phylonet_py.search.run import Run
from phylonet_py.search.stage import best_of
from phylonet_py.search.staged import harvested

# Fits of one set of probabilities agree to within this, in a score for 1,000 loci.
TIE = 0.02
# The candidates that are climbed from, and the ties after them, which beget further ties.
_CLIMBS = 3
_MOST_TIES = 8
# The triples have settled what lies more edges than this from a reticulation.
_REACH = 2
# New edges that are fitted to the best smaller network: some show in quintets alone.
_SHORTLIST = 24
# A simpler network is preferred unless it is this many standard errors behind.
_NOISE = 1.0
_RIVALS = 8
# Few topologies say little of how many loci there are.
_FEWEST_LOCI = 100


@dataclass(frozen=True)
class Refining:
    candidates: tuple[Network, ...]
    triples: BalancedTriples
    brief: bool

    def __call__(self, run: Run, control: Control) -> list[ScoredNetwork]:
        found = _distinct(
            harvested(run, control, partial(self._explore, run)), run.scorer.loci.rooted
        )
        if control.cancelled:
            return found
        return self._simplest_first(
            run, found if self.brief else _with_settled_tie(run, found, control)
        )

    def _explore(self, run: Run, searcher: Searcher, harvest: Harvest) -> None:
        limit, climbed = run.settings.max_reticulations, set[int]()

        def climb_from(point: Point, radius: int) -> Point:
            climbed.add(point.fingerprint)
            near = near_reticulations(point, _REACH, not run.scorer.loci.rooted)
            return climb(searcher, near, radius)

        searcher.begin_stage(limit, 0)
        points = [searcher.start(run.point(canonical(each))) for each in self.candidates]
        if points[-1].reticulations < limit and any(run.settings.move_weights):
            points += additions(searcher, points[-1], _SHORTLIST // (3 if self.brief else 1), 2)
        points.sort(key=lambda point: -point.score)
        ends = [climb_from(each, 1) for each in points[: 1 if self.brief else _CLIMBS]]
        if not self.brief:
            climb_from(best_of(ends), 2)
            for _ in range(_MOST_TIES):
                kept = searcher.kept()
                tied = [each for each in kept if each.score > kept[0].score - 10 * TIE]
                if fresh := [each for each in tied if each.fingerprint not in climbed]:
                    climb_from(fresh[0], 1)
        harvest.gather()

    def _simplest_first(self, run: Run, found: list[ScoredNetwork]) -> list[ScoredNetwork]:
        """A hybrid clade has lengths to fit that a hybrid species lacks, and so wins too often.

        Of as many lengths, the history that needs fewer unsampled donors is the simpler.
        """
        scorer, (best, *others) = cast(SmoothScorer, run.scorer), found
        rivals = [each for each in others[:_RIVALS] if each.reticulations == best.reticulations]
        sizes = {
            each: (
                sum(scorer.compile(each.network).informative()),
                scorer.loci.rooted * len(unsampled_donors(each.network)),
            )
            for each in (best, *rivals)
        }
        simpler = sorted(
            (each for each in rivals if sizes[each] < sizes[best]), key=sizes.__getitem__
        )
        if not simpler:
            return found
        loci, ours = scorer.loci, scorer.locus_scores(best.network)
        evidence = max(self.triples.apparent_loci, _FEWEST_LOCI)
        for each in simpler:
            lead = (
                (ours - scorer.locus_scores(each.network)) * loci.copies / loci.weights.clip(1e-300)
            )
            mean = np.average(lead, weights=loci.weights)
            spread = np.average((lead - mean) ** 2, weights=loci.weights)
            if mean < _NOISE * math.sqrt(spread / evidence):
                return [each, *(other for other in found if other is not each)]
        return found


def _distinct(found: list[ScoredNetwork], rooted: bool) -> list[ScoredNetwork]:
    """Best first, without those that only tie with a smaller one, or differ only in the root."""
    kept: list[ScoredNetwork] = []
    for each in sorted(found, key=lambda each: -each.score):
        idle = any(
            o.reticulations < each.reticulations and o.score > each.score - TIE for o in found
        )
        if not idle and (
            rooted or not any(same_semidirected(each.network, o.network) for o in kept)
        ):
            kept.append(each._replace(network=canonical(each.network)))
    return kept


def _with_settled_tie(
    run: Run, found: list[ScoredNetwork], control: Control
) -> list[ScoredNetwork]:
    """Among equal fits, the same one comes first whatever path the search took.

    Each is refitted from neutral values, which also fixes a gamma that the data leave free. One
    that needs no unsampled donor is the simpler history.
    """
    tied = [each for each in found if each.score > found[0].score - TIE]
    settled = []
    for each in tied:
        neutral = run.scorer.fit(
            bare(each.network), max_length=run.settings.max_length, control=control, restarts=0
        )
        settled.append(neutral if neutral.score > each.score - TIE / 2 else each)
    settled.sort(
        key=lambda each: (len(unsampled_donors(each.network)), topology_text(each.network))
    )
    return settled + found[len(tied) :]

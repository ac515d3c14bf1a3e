"""Whether error in the gene trees, and not hybridisation, could have made a reticulation.

Swapped labels, paralogues and rogue taxa make loci that no coalescent would. A reticulation with a
small gamma softens their cost, and can be significant. It is doubtful if it fails without them.
"""

import math
from dataclasses import dataclass

import numpy as np

from phylonet_py.criteria.base import Scorer
from phylonet_py.model.arrays import Bools, Floats
from phylonet_py.model.network import Network
from phylonet_py.networks.clades import Reticulation, most_similar, reticulations_of
from phylonet_py.networks.timing import unsampled_donors
from phylonet_py.resampling.gain_test import SIGNIFICANCE, Gain, Null, gain_under
from phylonet_py.resampling.null import simulated_like

# Errors in more loci than this are no longer told from history by their rarity.
SMALL_GAMMA = 0.15
# A locus is an outlier if it fits worse than all but this share of simulated ones.
_TAIL = 0.005
_SIMULATED = 2000
# "A few" loci are at most this share, and at most this many times the root of their number.
_FEW_SHARE = 0.1
_FEW_ROOTS = 2.0
# A minor edge that takes this share of a few loci is doubtful, outlying or not: among many
# species, one misplaced clade hardly shows in the fit of a whole locus.
_HANDFUL = 0.6
# A little from an unsampled donor is what chance and misplaced roots mimic best.
_SIGNIFICANCE_IF_UNSAMPLED = 0.001
# Labels are tried for a swap if they lie in a clade of at most this many, at one end of the edge.
_SMALL_CLADE = 3


@dataclass(frozen=True)
class Doubt:
    k: int  # the step that added the reticulation
    reticulation: Reticulation
    reason: str
    loci: tuple[int, ...]  # those that it rests on, from 0


def doubt_about(k: int, scorer: Scorer, gain: Gain, null: Null, max_length: float) -> Doubt | None:
    """The step is significant against `null`."""
    added = added_reticulation(gain.smaller, gain.larger)
    if added.gamma >= SMALL_GAMMA:
        return None
    loci = scorer.loci
    count = loci.count

    def fails_without(dropped: Bools) -> bool:
        if not dropped.any() or loci.copies[dropped].sum() > count / 2:
            return False
        rest = gain_under(scorer.on(loci.select(~dropped)), gain.smaller, gain.larger, max_length)
        return null.p_value(rest.z) > SIGNIFICANCE and rest.value < gain.value / 2

    def most_telling(among: Bools, most: float) -> Bools:
        order = np.argsort(-np.where(among, gain.per_locus, 0), kind="stable")
        taken = np.zeros(len(loci), dtype=bool)
        taken[order] = np.cumsum((loci.copies * among)[order]) <= most
        return taken & among & (gain.per_locus > 0)

    few = min(_FEW_SHARE * count, _FEW_ROOTS * math.sqrt(count))
    unsampled = loci.rooted and added.node in unsampled_donors(gain.larger)
    unexplained = outliers(scorer, gain.larger)
    misfits = most_telling(outliers(scorer, gain.smaller) & ~unexplained, few)
    if fails_without(dropped := unexplained):
        reason = (
            "the loci that carry it do not fit it either, as with swapped labels or a rogue taxon"
        )
    elif fails_without(dropped := unexplained | misfits):
        reason = (
            "it rests on a few loci that fit the simpler network worse than the coalescent allows"
        )
    elif (taking := added.gamma * count) <= _HANDFUL * few:
        dropped = most_telling(
            gain.per_locus > 0, max(taking, loci.copies[gain.per_locus.argmax()])
        )
        reason = f"it rests on about {max(round(taking), 1)} loci"
    elif unsampled and null.p_value(gain.z) > _SIGNIFICANCE_IF_UNSAMPLED:
        dropped = most_telling(gain.per_locus > 0, taking)
        reason = "the evidence is weak for so small a share from an unsampled donor"
    else:
        return None
    carrying = dropped & (gain.per_locus > 0)
    if pair := _swapped_pair(scorer, gain.smaller, added, carrying):
        reason = f"exchanging the labels {pair[0]} and {pair[1]} explains the loci that carry it"
    return Doubt(k, added, reason, tuple(np.flatnonzero(carrying).tolist()))


def added_reticulation(smaller: Network, larger: Network) -> Reticulation:
    """The one left over when each of the smaller network's has taken the most similar."""
    left = reticulations_of(larger)
    for old in sorted(reticulations_of(smaller), key=lambda each: -each.gamma):
        left.remove(most_similar(old, left))
    return min(left, key=lambda each: each.gamma)


def locus_fits(scorer: Scorer, network: Network) -> Floats:
    """1 for a locus that the network makes certain, 0 for one that a star tree explains as well."""
    star = Network(network.labels, [edge._replace(length=0.0) for edge in network.edges])
    chance = scorer.locus_scores(star)
    return 1 - np.divide(
        scorer.locus_scores(network), chance, out=np.ones_like(chance), where=chance < 0
    )


def outliers(scorer: Scorer, network: Network) -> Bools:
    simulated = scorer.on(simulated_like(scorer.loci, network, 0, _SIMULATED))
    return np.asarray(
        locus_fits(scorer, network) < np.quantile(locus_fits(simulated, network), _TAIL) - 1e-6
    )


def _swapped_pair(
    scorer: Scorer, network: Network, added: Reticulation, carrying: Bools
) -> tuple[str, str] | None:
    """Two labels whose exchange lifts most of these loci above the worst tenth of the rest."""
    ends = [
        name
        for clade in (added.hybrid, added.minor_sister)
        if len(clade) <= _SMALL_CLADE
        for name in clade
    ]
    if not ends or not carrying.any():
        return None
    these = scorer.on(scorer.loci.select(carrying))

    def swapped(pair: tuple[str, str]) -> Network:
        other = dict([pair, pair[::-1]])
        return Network([other.get(label, label) for label in network.labels], network.edges)

    pairs = sorted({(min(a, b), max(a, b)) for a in ends for b in scorer.species if a != b})
    best = max(pairs, key=lambda pair: these.score(swapped(pair)))
    usual = np.quantile(locus_fits(scorer, network)[~carrying], 0.1)
    return best if np.median(locus_fits(these, swapped(best))) >= usual else None

"""PhyloNet's networks under our scores."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from phylonet_py.criteria.base import Scorer
from phylonet_py.criteria.pseudo import TripleScorer
from phylonet_py.criteria.smooth import SmoothScorer
from phylonet_py.errors import PhyloNetError
from phylonet_py.formats.phylonet_output import SavedNetwork
from phylonet_py.model.network import Network

RELATIVE_TOLERANCE = 1e-9
# A log likelihood of 0 comes out as a rounding error, which has no relative size.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Rescored:
    """`remark` says why there is no score, or which known fault may explain a difference."""

    saved: SavedNetwork
    score: float | None
    verdict: Literal["agrees", "differs", "not scorable"]
    remark: str = ""


def rescore(saved: SavedNetwork, scorer: Scorer, known_fault: str = "") -> Rescored:
    """Scores a network as it was printed. `known_fault` is the remark if the scores differ."""
    network = saved.network
    gammas = [network.edges_above[node][0].gamma for node in network.hybrids]
    if saved.score is None:
        return Rescored(saved, None, "not scorable", "the output ends before its score")
    if isinstance(scorer, SmoothScorer) and None in gammas:
        return Rescored(saved, None, "not scorable", "saved without inheritance probabilities")
    try:
        score = scorer.score(network)
    except PhyloNetError as error:
        return Rescored(saved, None, "not scorable", error.message)
    if same_score(score, saved.score):
        return Rescored(saved, score, "agrees")
    fault = known_fault or _fault_of_network(network, scorer, abs(score - saved.score))
    return Rescored(saved, score, "differs", fault)


def same_score(ours: float, theirs: float) -> bool:
    return math.isclose(ours, theirs, rel_tol=RELATIVE_TOLERANCE, abs_tol=_ROUNDING)


def _fault_of_network(network: Network, scorer: Scorer, gap: float) -> str:
    if any(len(edges) > 2 for edges in network.edges_below):
        return "it uses only two children of a network polytomy"
    if not isinstance(scorer, TripleScorer):
        return ""
    sums = [sum(edge.gamma or 0 for edge in network.edges_above[n]) for n in network.hybrids]
    if not np.allclose(sums, 1, rtol=0, atol=_ROUNDING) or gap <= _lost_digits(network, scorer):
        return "it finds one probability of each triple as 1 minus the other two"
    return ""


def _lost_digits(network: Network, scorer: TripleScorer) -> float:
    """The most that the score can move when each probability is off by a rounding error of 1."""
    error = 4 * np.finfo(float).eps
    probabilities = scorer.probabilities(network)
    possible = probabilities > 0
    if (probabilities[possible] < error).any():
        return math.inf
    return float(np.sum(scorer.counts()[possible] * error / probabilities[possible]))

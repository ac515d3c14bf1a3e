"""What triple frequencies cannot tell: some lengths and gammas, and some networks from others."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from phylonet_py._core.fitting.compiled import CompiledNetwork
from phylonet_py._core.support.control import Control
from phylonet_py._core.triples.pseudo import PseudoLikelihood
from phylonet_py.criteria.choice import make_scorer, pseudo_scorer
from phylonet_py.criteria.pseudo import TripleScorer, triples_of
from phylonet_py.data.species import LociLike, as_loci
from phylonet_py.errors import Cancelled
from phylonet_py.execution.tasks import Execution
from phylonet_py.model.arrays import Bools, Floats
from phylonet_py.model.network import Edge, Network
from phylonet_py.networks.clades import minor_edge
from phylonet_py.search.guide import Guide
from phylonet_py.search.run import Run
from phylonet_py.search.settings import SearchSettings
from phylonet_py.search.staged import fit_only

# A direction is flat if a unit step along it moves the probabilities by less than this.
_FLAT = 1e-8
# A parameter is free if a flat direction moves it by more than this.
_MOVED = 1e-4
_NEAR_BOUND = 1e-3
# Two fits of one set of probabilities agree to well within this.
_SAME_PROBABILITY = 2e-4


@dataclass(frozen=True)
class Parameter:
    """A length that enters the score, or the gamma of a minor edge."""

    kind: Literal["length", "gamma"]
    edge: Edge
    value: float
    identifiable: bool  # False if other values give the same triple probabilities
    at_bound: bool


def identifiability(network: Network, loci: LociLike, max_length: float = 30.0) -> list[Parameter]:
    """Judges each parameter by the Jacobian of the probabilities of the triples that have data.

    The test is local: it holds at the values that the network carries.
    """
    scorer = triples_of(pseudo_scorer(as_loci(loci)))
    kernel = PseudoLikelihood(_triples_with_data(scorer), math.inf, Control())
    compiled = CompiledNetwork(kernel, network, scorer.species_index)
    compiled.score()
    lengths = np.array([edge.length or 0.0 for edge in network.edges])
    gammas = np.array([edge.gamma or 0.0 for edge in network.edges])

    def with_length(place: int, length: float) -> Floats:
        compiled.score(np.where(np.arange(len(lengths)) == place, length, lengths), gammas)
        return kernel.class_probabilities()

    def with_gamma(minor: Edge, gamma: float) -> Floats:
        changed = [
            (gamma if edge is minor else 1 - gamma) if edge.child == minor.child else old
            for edge, old in zip(network.edges, gammas, strict=True)
        ]
        compiled.score(lengths, changed)
        return kernel.class_probabilities()

    # Probabilities are linear in each exp(-length) and quadratic in each gamma, so these
    # differences are exact slopes.
    columns = []
    found: list[tuple[Literal["length", "gamma"], Edge, float, float]] = []
    for place in np.flatnonzero(compiled.informative()).tolist():
        columns.append(np.subtract(with_length(place, 0.0), with_length(place, math.inf)))
        found.append(("length", network.edges[place], float(lengths[place]), max_length))
    for edge in (minor_edge(network, node) for node in network.hybrids):
        low, middle, high = (with_gamma(edge, gamma) for gamma in (0.0, 0.5, 1.0))
        gamma = edge.gamma or 0.0
        columns.append(high - low + (4 * gamma - 2) * (low - 2 * middle + high))
        found.append(("gamma", edge, gamma, 1.0))
    return [
        Parameter(kind, edge, value, bool(fixed), min(value, most - value) <= _NEAR_BOUND)
        for (kind, edge, value, most), fixed in zip(found, _determined(columns), strict=True)
    ]


def equivalent_networks(
    network: Network, others: Sequence[Network], loci: LociLike
) -> list[Network]:
    """Those of `others` with another topology and, as fitted, the same triple probabilities."""
    scorer = triples_of(pseudo_scorer(as_loci(loci)))
    ours = scorer.probabilities(network) if others else 0.0
    return [
        other
        for other in others
        if not other.same_topology(network)
        and np.abs(scorer.probabilities(other) - ours).max() < _SAME_PROBABILITY
    ]


def full_likelihoods(
    networks: Sequence[Network],
    loci: LociLike,
    settings: SearchSettings,
    execution: Execution | None = None,
) -> list[float]:
    """Each topology's log likelihood of whole gene trees, with its parameters fitted afresh."""
    execution = execution or Execution()
    scorer = make_scorer(as_loci(loci), "likelihood")
    guide = Guide(pseudo_scorer(scorer.loci))
    fits = [Run(scorer, guide, fit_only, replace(settings, start=each), 0) for each in networks]
    results = dict(execution.map("full likelihoods", fits))
    if len(results) < len(fits) or not all(result.finished for result in results.values()):
        raise execution.stopped or Cancelled("The fits were stopped.")
    return [results[number].networks[0].score for number in range(len(fits))]


def _triples_with_data(scorer: TripleScorer) -> Floats:
    """A table of counts with 1 for all three resolutions of each triple that was seen."""
    seen = scorer.counts() > 0
    seen = seen | seen.transpose(1, 2, 0) | seen.transpose(2, 0, 1)
    return np.ascontiguousarray(seen[np.tril_indices(len(seen), -1)], dtype=np.float64)


def _determined(columns: list[Floats]) -> Bools:
    """Per column of the Jacobian, whether its null space leaves that parameter alone."""
    if not columns:
        return np.zeros(0, dtype=bool)
    # The rows of zeros make sure that there is a singular value for every column.
    jacobian = np.vstack([np.column_stack(columns), np.zeros((len(columns), len(columns)))])
    _, sizes, directions = np.linalg.svd(np.linalg.qr(jacobian, mode="r"))
    return np.asarray(np.linalg.norm(directions[sizes < _FLAT], axis=0) < _MOVED)

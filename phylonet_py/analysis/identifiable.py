"""What the loci cannot tell: some lengths and gammas, and some networks from others."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal
from zlib import crc32

import numpy as np

from phylonet_py._core.fitting.compiled import CompiledNetwork
from phylonet_py._core.support.control import Control
from phylonet_py._core.triples.pseudo import PseudoLikelihood
from phylonet_py.criteria.choice import make_scorer, pseudo_scorer
from phylonet_py.criteria.pseudo import TripleScorer, triples_of
from phylonet_py.criteria.refined import RefinedScorer
from phylonet_py.data.species import as_loci
from phylonet_py.execution.tasks import Execution
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.arrays import Bools, Floats
from phylonet_py.model.network import Edge, Network
from phylonet_py.networks.canonical import topology_text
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


_Free = tuple[Literal["length", "gamma"], Edge, float, float]  # with its value, and its largest


@dataclass(frozen=True)
class Parameter:
    """A length that enters the score, or the gamma of a minor edge."""

    kind: Literal["length", "gamma"]
    edge: Edge
    value: float
    identifiable: bool  # False if other values fit exactly as well
    at_bound: bool


def identifiability(
    network: Network, loci: TreesLike, max_length: float = 30.0, method: str = "pseudo"
) -> list[Parameter]:
    """Judges each parameter by the Jacobian of the probabilities that have data: those of the
    triples, and for the refined method of the quintets too.

    The test is local: it holds at the values that the network carries.
    """
    loci = as_loci(loci)
    quintets = (
        RefinedScorer(loci, None, [network]) if method == "refined" or not loci.rooted else None
    )
    parts = [] if quintets is None else [quintets.compile(network)]
    if loci.rooted:
        kernel = PseudoLikelihood(
            _triples_with_data(triples_of(pseudo_scorer(loci))), math.inf, Control()
        )
        parts.append(CompiledNetwork(kernel, network, loci.species_index))
    informative = np.any([part.informative() for part in parts], axis=0)
    found: list[_Free] = [
        ("length", edge, edge.length or 0.0, max_length)
        for edge in compress(network.edges, informative)
    ]
    found += [
        ("gamma", e, e.gamma or 0.0, 1.0) for e in (minor_edge(network, n) for n in network.hybrids)
    ]
    blocks = [np.zeros((len(found), len(found)))]  # so that each column has a singular value
    if found and loci.rooted:
        blocks.append(_triple_slopes(kernel, parts[-1], found))
    if found and quintets is not None:
        blocks.append(_quintet_slopes(quintets, network, found))
    return [
        Parameter(kind, edge, value, bool(fixed), min(value, most - value) <= _NEAR_BOUND)
        for (kind, edge, value, most), fixed in zip(
            found, _determined(np.vstack(blocks)), strict=True
        )
    ]


def equivalent_networks(
    network: Network, others: Sequence[Network], loci: TreesLike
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
    loci: TreesLike,
    settings: SearchSettings,
    execution: Execution | None = None,
) -> list[float]:
    """Each topology's log likelihood of whole gene trees, with its parameters fitted afresh."""
    if not networks:
        return []
    execution = execution or Execution()
    scorer = make_scorer(as_loci(loci).for_likelihood(), "likelihood")
    guide = Guide(pseudo_scorer(scorer.loci))
    fits = [Run(scorer, guide, fit_only, replace(settings, start=each), 0) for each in networks]
    # Named by the topologies, so that a checkpoint's fits serve only the same ones.
    listed = crc32(" ".join(map(topology_text, networks)).encode())
    label = f"full likelihoods of {listed:08x}, k = {max(each.reticulations for each in networks)}"
    results = execution.all(label, fits)
    execution.require_running()
    return [result.networks[0].score for result in results]


def _triples_with_data(scorer: TripleScorer) -> Floats:
    """A table of counts with 1 for all three resolutions of each triple that was seen."""
    seen = scorer.counts() > 0
    seen = seen | seen.transpose(1, 2, 0) | seen.transpose(2, 0, 1)
    return np.ascontiguousarray(seen[np.tril_indices(len(seen), -1)], dtype=np.float64)


def _triple_slopes(
    kernel: PseudoLikelihood, compiled: CompiledNetwork, free: list[_Free]
) -> Floats:
    """Probabilities are linear in each exp(-length) and quadratic in each gamma, so differences
    give exact slopes."""
    edges = compiled.network.edges

    def at(kind: str, changed: Edge, value: float) -> Floats:
        lengths = [value if kind == "length" and e is changed else e.length or 0.0 for e in edges]
        gammas = [
            (value if e is changed else 1 - value)
            if kind == "gamma" and e.child == changed.child
            else e.gamma or 0.0
            for e in edges
        ]
        compiled.score(lengths, gammas)
        return kernel.class_probabilities()

    columns = []
    for kind, edge, value, _ in free:
        if kind == "length":
            columns.append(at(kind, edge, math.inf) - at(kind, edge, 0.0))
        else:
            low, middle, high = (at(kind, edge, gamma) for gamma in (0.0, 0.5, 1.0))
            columns.append(high - low + (4 * value - 2) * (low - 2 * middle + high))
    return np.column_stack(columns)


def _quintet_slopes(scorer: RefinedScorer, network: Network, free: list[_Free]) -> Floats:
    """Random sums of the Jacobian's rows, which have its null space."""
    places = [(kind == "gamma", network.edges.index(edge)) for kind, edge, _, _ in free]
    to_apart = np.array([math.exp(value) if kind == "length" else 1 for kind, _, value, _ in free])
    slopes = scorer.quintet_slopes(network, len(free) + 5)
    rows = np.array([[both[which][place] for which, place in places] for both in slopes])
    return np.asarray(rows * to_apart / math.sqrt(len(rows)))


def _determined(jacobian: Floats) -> Bools:
    """Per column, whether the null space leaves that parameter alone."""
    if not jacobian.size:
        return np.zeros(0, dtype=bool)
    _, sizes, directions = np.linalg.svd(np.linalg.qr(jacobian, mode="r"))
    return np.asarray(np.linalg.norm(directions[sizes < _FLAT], axis=0) < _MOVED)

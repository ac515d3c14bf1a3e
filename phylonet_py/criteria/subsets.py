"""Which subsets of five tips the refined score looks at."""

import math
from collections.abc import Sequence
from itertools import chain, combinations

import numpy as np

from phylonet_py.model.arrays import Floats, Ints
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network

SIZE = 5
# Three alleles of one species show its direction of gene flow; more add little but cost.
MOST_ALLELES = 3
# Up to this many, all subsets are taken. Beyond, those of near relatives tell more than all do.
_FEW_SUBSETS = 56
_PER_RETICULATION = 250
# For each inner node. Without triples, these alone fix the rest of the network.
_PER_NODE = {"rooted": 6, "unrooted": 16}
# A tip's chance falls as this power of the number of tips that are as near.
_LOCALITY = 1.75
# The long branch to an outgroup attracts errors, and the triples hold the root already.
_OUTGROUP_CHANCE = 0.3


def allele_counts(loci: Loci) -> Ints:
    """Per species, how many of its alleles a subset may take."""
    return np.minimum(loci.most_alleles, MOST_ALLELES)


def draw_subsets(loci: Loci, networks: Sequence[Network]) -> tuple[Ints, Floats]:
    """Rows of five species in ascending order, and weights that sum to 1.

    Each subset is drawn around one node: an end of a reticulation edge, where candidates differ,
    or any node of the first network.
    """
    alleles = allele_counts(loci)
    species = np.repeat(np.arange(len(alleles), dtype=np.int32), alleles)
    if math.comb(len(species), SIZE) <= _FEW_SUBSETS:
        rows = np.array(list(combinations(species, SIZE)), dtype=np.int32).reshape(-1, SIZE)
    else:
        # Species that few loci hold make subsets that few loci show.
        held = loci.trees.weights @ loci.present
        factors = np.round(held / held.max(), 2).clip(0.01) / np.sqrt(alleles)
        factors[[loci.species_index[name] for name in loci.outgroup]] *= _OUTGROUP_CHANCE
        chances = (_centres(loci, networks) * factors)[:, species]
        # A race of exponential clocks draws without replacement.
        clocks = np.random.default_rng(0).exponential(size=chances.shape)
        rows = species[np.sort(np.argpartition(clocks / chances, SIZE)[:, :SIZE])]
    subsets, times = np.unique(rows, axis=0, return_counts=True)
    return np.ascontiguousarray(subsets, dtype=np.int32), times / max(times.sum(), 1)


def _centres(loci: Loci, networks: Sequence[Network]) -> Floats:
    """For each subset to be drawn, how near each species is to its node."""
    inner = [node for node, below in enumerate(networks[0].edges_below) if below]
    times = _PER_NODE["rooted" if loci.rooted else "unrooted"]
    rows = np.tile(_nearness(networks[0], inner, loci), (times, 1))
    if count := _PER_RETICULATION * max(each.reticulations for each in networks):
        hybrid = [each for each in networks if each.hybrids]
        ends = np.vstack([_nearness(each, _reticulation_ends(each), loci) for each in hybrid])
        rows = np.vstack([rows, ends[np.arange(count) * len(ends) // count]])
    return rows


def _reticulation_ends(network: Network) -> list[int]:
    parents = (edge.parent for node in network.hybrids for edge in network.edges_above[node])
    return [*network.hybrids, *network.hybrids, *parents]


def _nearness(network: Network, nodes: list[int], loci: Loci) -> Floats:
    """Per node and species, a power of the number of species that are as near."""
    leaf = dict(zip(network.taxa, network.leaves, strict=True))
    distance = np.full((len(network.labels), len(nodes)), len(network.labels))
    distance[nodes, np.arange(len(nodes))] = 0
    edges = sorted(network.edges, key=lambda edge: edge.child)
    # A shortest path turns at most once, and twice more for each reticulation that it crosses.
    for _ in range(min(network.reticulations, 2) + 1):
        for near, far in chain(
            (edge[1::-1] for edge in reversed(edges)), (edge[:2] for edge in edges)
        ):
            np.minimum(distance[far], distance[near] + 1, out=distance[far])
    away = distance[[leaf[name] for name in loci.species]].T
    within = [np.searchsorted(np.sort(row), row, side="right") for row in away]
    return np.asarray(np.maximum(np.array(within), 2.0) ** -_LOCALITY)

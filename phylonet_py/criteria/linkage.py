"""A quick rooted tree from a table of triples."""

from collections.abc import Collection, Sequence
from random import Random

import numpy as np

from phylonet_py.model.arrays import Floats
from phylonet_py.model.network import Edge, Network


def affinities(table: Floats) -> Floats:
    """For each pair of species, the share of its triples in which it is the closer pair."""
    size = table.shape[1]
    later, earlier = np.tril_indices(size, -1)
    together = np.zeros((size, size))
    together[later, earlier] = table.sum(axis=1)
    # A row also counts against the pairs that each of its two species forms with the third.
    against = np.zeros((size, size))
    for species in range(1, size):
        rows = table[species * (species - 1) // 2 :][:species]
        against[species] += rows.sum(axis=0)
        against[:species] += rows
    together += together.T
    shares: Floats = together / np.maximum(together + against + against.T, 1e-300)
    return shares


def joined_tree(
    species: Sequence[str],
    affinity: Floats,
    outgroup: Collection[str],
    noise: float,
    random: Random,
) -> Network:
    """Average linkage on the affinities, blurred by `noise`."""
    size = len(species)
    blur = np.frombuffer(random.randbytes(size * size), dtype=np.uint8).reshape(size, size) / 255
    side = np.array([name in outgroup for name in species])
    affinity = affinity + noise * (blur + blur.T) - 10 * (side != side[:, None])
    np.fill_diagonal(affinity, -np.inf)
    nodes, sizes, edges = list(range(size)), [1] * size, []
    for node in range(size, 2 * size - 1):
        kept, gone = divmod(int(affinity.argmax()), size)
        edges += [Edge(node, nodes[kept]), Edge(node, nodes[gone])]
        merged = sizes[kept] * affinity[kept] + sizes[gone] * affinity[gone]
        nodes[kept], sizes[kept] = node, sizes[kept] + sizes[gone]
        affinity[kept] = affinity[:, kept] = merged / sizes[kept]
        affinity[gone] = affinity[:, gone] = -np.inf
    return Network([*species, *[""] * (size - 1)], edges)

"""Distances that pair the displayed trees of one network with those of another."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from phylonet_py._core.network.pairing import cheapest_assignment, squared_distances
from phylonet_py.errors import LimitError
from phylonet_py.model.arrays import Floats
from phylonet_py.model.network import Network
from phylonet_py.networks.displayed import Mask, displayed_clusters

# Trees whose lengths agree this closely differ only by rounding in their sums.
_SAME_LENGTH = 1e-9


def splits(clades: Iterable[Mask], taxon_count: int) -> set[Mask]:
    """The non-trivial unrooted splits, each as its side without the first taxon."""
    everything = (1 << taxon_count) - 1
    sides = {mask ^ everything if mask & 1 else mask for mask in clades}
    return {side for side in sides if 1 < side.bit_count() < taxon_count - 1}


def split_errors(first: Network, second: Network) -> tuple[float, float, float]:
    """The lightest edge covers under the mean error, the missed splits and the added splits."""
    (ours, our_nodes), (theirs, their_nodes) = _topologies(first), _topologies(second)
    apart = _squared_distances(ours, theirs)
    surplus = np.subtract.outer(list(map(len, ours)), list(map(len, theirs)))
    missed = (apart + surplus) / 2 / np.maximum(our_nodes, 1)[:, None]
    added = (apart - surplus) / 2 / np.maximum(their_nodes, 1)
    if np.array_equal(missed, added):  # as between binary networks
        return (float(lightest_cover(missed).sum()),) * 3
    mean, one, other = (lightest_cover(cost) for cost in ((missed + added) / 2, missed, added))
    return float(mean.sum()), float(one.sum()), float(other.sum())


def branch_score(first: Network, second: Network) -> float:
    """The mean rooted branch score over the pairs of the lightest edge cover."""
    apart = _squared_distances(_distinct_trees(first), _distinct_trees(second))
    if not np.all(apart < 1e290):
        raise LimitError("The branch lengths are too long to add up.")
    return float(lightest_cover(np.sqrt(apart)).mean())


def lightest_cover(cost: Floats) -> Floats:
    """The costs of the cheapest set of cells that meets every row and every column.

    Left alone, each takes its cheapest cell; a matching finds the pairs that save by sharing one.
    """
    if cost.shape[0] > cost.shape[1]:
        cost = cost.T
    loss = np.minimum(cost - cost.min(axis=1)[:, None] - cost.min(axis=0), 0.0)
    partners = cheapest_assignment(np.ascontiguousarray(loss))
    shared = {row: column for row, column in enumerate(partners) if loss[row, column] < 0}
    taken = set(shared.values())
    cells = set((dict(enumerate(cost.argmin(axis=1).tolist())) | shared).items())
    cells |= {(row, c) for c, row in enumerate(cost.argmin(axis=0).tolist()) if c not in taken}
    return np.array([cost[cell] for cell in sorted(cells)])


def _topologies(network: Network) -> tuple[list[dict[Mask, float]], list[int]]:
    """Per displayed topology: its splits, each of weight 1, and its inner nodes below the root."""
    count = len(network.taxa)
    distinct = dict.fromkeys(frozenset(lengths) for _, lengths in displayed_clusters(network))
    return (
        [dict.fromkeys(splits(clades, count), 1.0) for clades in distinct],
        [len(clades) - count for clades in distinct],
    )


def _distinct_trees(network: Network) -> list[dict[Mask, float]]:
    trees = []
    seen: dict[tuple[Mask, ...], list[Floats]] = defaultdict(list)
    for _, lengths in displayed_clusters(network):
        topology = tuple(sorted(lengths))
        values = np.array([lengths[mask] for mask in topology])
        alike = seen[topology]
        if not alike or not np.isclose(alike, values, _SAME_LENGTH, 0).all(axis=1).any():
            alike.append(values)
            trees.append(lengths)
    return trees


def _squared_distances(
    ours: Sequence[Mapping[Mask, float]], theirs: Sequence[Mapping[Mask, float]]
) -> Floats:
    trees = [*ours, *theirs]
    number = {mask: place for place, mask in enumerate(sorted(set().union(*trees)))}
    masks = [sorted(tree) for tree in trees]
    return squared_distances(
        np.cumsum([0, *map(len, trees)], dtype=np.int64),
        np.array([number[mask] for row in masks for mask in row], dtype=np.int64),
        np.array([tree[mask] for tree, row in zip(trees, masks, strict=True) for mask in row]),
        len(ours),
    )

"""The trees, clusters and tripartitions that a network holds (Than, Ruths and Nakhleh 2008)."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress, product
from typing import NamedTuple

from phylonet_py.errors import LimitError
from phylonet_py.limits import MAX_DISPLAYED_TREES, require_memory
from phylonet_py.model.editing import tidied
from phylonet_py.model.network import Edge, Network

# A set of taxa: bit i stands for the i-th in sorted order, so networks on the same taxa agree.
Mask = int

_BYTES_PER_NODE = 300
_BYTES_PER_NAME = 80


class Tripartition(NamedTuple):
    """The taxa as one node divides them."""

    only_below: frozenset[str]  # every path from the root passes through the node
    also_below: frozenset[str]
    rest: frozenset[str]


def displayed_trees(network: Network) -> list[Network]:
    """One tree for each topology that is left when every reticulation keeps one parent.

    Lengths add up along the edges kept. Where choices give one topology, the first is returned;
    the first tree of all is the major tree.
    """
    require_room_for_trees(network)
    choices: dict[frozenset[Mask], Sequence[Edge]] = {}
    for edges, lengths in displayed_clusters(network):
        choices.setdefault(frozenset(lengths), edges)
    return [
        tidied(network, [Edge(*edge[:3]) for edge in edges], network.taxa)
        for edges in choices.values()
    ]


def clusters(network: Network) -> list[frozenset[str]]:
    """The clades of the displayed trees, without single taxa and the set of all."""
    taxa = sorted(network.taxa)
    masks = sorted(cluster_masks(network))
    require_memory(_BYTES_PER_NAME * sum(map(int.bit_count, masks)), "Listing the clusters")
    return [_names(mask, taxa) for mask in masks]


def tripartitions(network: Network) -> dict[Tripartition, int]:
    """Those of the inner nodes below the root, each with the in-degree of its topmost node."""
    taxa = sorted(network.taxa)
    found = tripartition_masks(network)
    require_memory(_BYTES_PER_NAME * len(found) * len(taxa), "Listing the tripartitions")
    return {
        Tripartition(*(_names(part, taxa) for part in parts)): times
        for parts, times in found.items()
    }


def tripartition_masks(network: Network) -> dict[tuple[Mask, Mask, Mask], int]:
    below, only_below = _leaf_masks(network), _leaf_masks(network)
    dominator = _dominators(network)
    for node in range(len(below) - 1, 0, -1):
        only_below[dominator[node]] |= only_below[node]
        for edge in network.edges_above[node]:
            below[edge.parent] |= below[node]
    found: dict[tuple[Mask, Mask, Mask], int] = {}
    for node in _top_down(network)[1:]:
        if network.edges_below[node]:
            parts = only_below[node], below[node] ^ only_below[node], below[0] ^ below[node]
            found.setdefault(parts, len(network.edges_above[node]))
    return found


def require_few_trees(network: Network, most: int = MAX_DISPLAYED_TREES) -> int:
    """The number of ways to choose parents, if that is within the limit."""
    choices = math.prod(len(network.edges_above[node]) for node in network.hybrids)
    if choices > most:
        raise LimitError(
            f"{network.reticulations} reticulations display too many trees to go through; "
            f"the limit here is {most:,} trees, or {most.bit_length() - 1} reticulations."
        )
    return choices


def require_room_for_trees(network: Network, most: int = MAX_DISPLAYED_TREES) -> None:
    nodes = require_few_trees(network, most) * len(network.labels)
    require_memory(nodes * _BYTES_PER_NODE, "Listing the displayed trees")


def cluster_masks(network: Network) -> set[Mask]:
    require_few_trees(network)
    masks: set[Mask] = set()
    for _, lengths in displayed_clusters(network):
        masks.update(lengths)
    return {mask for mask in masks if mask.bit_count() > 1}


def displayed_clusters(network: Network) -> Iterator[tuple[Sequence[Edge], dict[Mask, float]]]:
    """For each choice of parents: the edges kept, and the length above each clade but the root."""
    leaves = _leaf_masks(network)
    options = [
        sorted(edges, key=lambda edge: -(edge.gamma or 0.0)) for edges in network.edges_above[:0:-1]
    ]
    for kept in product(*options):
        below = leaves.copy()
        lengths: dict[Mask, float] = {}
        for parent, child, length, _, _ in kept:
            mask = below[child]
            below[parent] |= mask
            lengths[mask] = lengths.get(mask, 0.0) + (length or 0.0)
        lengths.pop(0, None)
        lengths.pop(below[0], None)
        yield kept[::-1], lengths


def _leaf_masks(network: Network) -> list[Mask]:
    require_memory(len(network.labels) * len(network.leaves), "Listing the clades")
    masks = [0] * len(network.labels)
    for bit, leaf in enumerate(sorted(network.leaves, key=network.labels.__getitem__)):
        masks[leaf] = 1 << bit
    return masks


def _names(mask: Mask, taxa: list[str]) -> frozenset[str]:
    return frozenset(compress(taxa, map("1".__eq__, reversed(bin(mask)))))


def _top_down(network: Network) -> list[int]:
    """The nodes by their fewest edges from the root, and reticulations first among equals."""
    rank = [(0, 0)]
    for edges in network.edges_above[1:]:
        rank.append((1 + min(rank[edge.parent][0] for edge in edges), -len(edges)))
    return sorted(range(len(rank)), key=rank.__getitem__)


def _dominators(network: Network) -> list[int]:
    """Per node, the nearest node that is on every path to it from the root."""
    dominator = [0]
    for edges in network.edges_above[1:]:
        front = {edge.parent for edge in edges}
        while len(front) > 1:
            front.remove(lowest := max(front))
            front.add(dominator[lowest])
        dominator.append(front.pop())
    return dominator

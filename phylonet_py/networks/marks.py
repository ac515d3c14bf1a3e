"""What the data leave open about a network, kept in its inner labels so that files carry it.

A marked node is named like `mark7_doubtful_unsampled`, after any name of its own. The number
keeps the labels unique, as PhyloNet demands.
"""

import re
from collections.abc import Collection, Mapping
from enum import Enum

from phylonet_py.errors import InputError
from phylonet_py.model.network import Network


class Mark(Enum):
    """The first four belong on a hybrid node. Each value is the mark's word in a label."""

    UNDETERMINED_GAMMA = "anygamma"
    UNDETERMINED_DIRECTION = "undirected"
    DOUBTFUL = "doubtful"
    UNSAMPLED_DONOR = "unsampled"
    UNDETERMINED_ROOT = "unrooted"  # on the root
    IMPOSED = "imposed"  # on the node below an edge that the rooting of the gene trees imposed


_WORDS = "|".join(mark.value for mark in Mark)
_MARKS = re.compile(rf"(?:^|_)mark\d+((?:_(?:{_WORDS}))+)\Z")


def marked(network: Network, marks: Mapping[int, Collection[Mark]]) -> Network:
    """The network with these marks, by node, and no others. Nodes keep their numbers.

    IMPOSED is dropped from a leaf, whose edge is in every network.
    """
    labels = list(network.labels)
    for node, below in enumerate(network.edges_below):
        wanted = marks.get(node, ())
        if below:
            words = [mark.value for mark in Mark if mark in wanted]
            parts = [own_label(labels[node]), *([f"mark{node}", *words] if words else [])]
            labels[node] = "_".join(filter(None, parts))
        elif set(wanted) - {Mark.IMPOSED}:
            raise InputError(f"The leaf {labels[node]} cannot be marked; only inner nodes can.")
    return Network(labels, network.edges)


def marks_of(network: Network) -> dict[int, frozenset[Mark]]:
    """The marks of each node that has any."""
    return {
        node: frozenset(map(Mark, found[1].split("_")[1:]))
        for node, label in enumerate(network.labels)
        if network.edges_below[node] and (found := _MARKS.search(label))
    }


def own_label(label: str) -> str:
    """An inner node's label without its marks."""
    return _MARKS.sub("", label)

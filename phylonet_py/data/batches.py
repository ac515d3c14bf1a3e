"""Editing trees a batch at a time: each edit makes a copy, and so only of one batch."""

from collections.abc import Iterator

import numpy as np

from phylonet_py.model.arrays import Ints
from phylonet_py.model.gene_trees import GeneTrees

_NODES_PER_BATCH = 1 << 18

# The places of some trees in a list, and what they have become.
Batch = tuple[Ints, GeneTrees]


def batches(trees: GeneTrees, places: Ints) -> Iterator[Batch]:
    step = max(_NODES_PER_BATCH // int(trees.sizes.max(initial=1)), 1)
    for start in range(0, len(places), step):
        yield places[start : start + step], trees.select(places[start : start + step])


def assembled(trees: GeneTrees, parts: list[Batch]) -> tuple[GeneTrees, Ints]:
    """The edited trees in their old order, and their places. Empties `parts`, to free them."""
    parts[:] = [part for part in parts if len(part[0])] or parts[:1]
    places = np.concatenate([places for places, _ in parts])
    sizes = np.concatenate([part.sizes for _, part in parts])
    lengths = [len(part.parent) for _, part in parts]
    offsets = np.cumsum(lengths) - lengths
    starts = np.concatenate(
        [part.starts + at for (_, part), at in zip(parts, offsets, strict=True)]
    )
    columns = {
        name: [getattr(part, name) for _, part in parts]
        for name in ("parent", "taxon", "length", "support")
    }
    parts.clear()
    order = np.argsort(places)
    nodes = {"starts": starts[order], "sizes": sizes[order]}
    for name in list(columns):
        pieces = columns.pop(name)
        if any(map(len, pieces)):
            pieces = [
                p if len(p) else np.full(n, np.nan) for p, n in zip(pieces, lengths, strict=True)
            ]
        nodes[name] = np.concatenate(pieces)
    return trees.select(places[order]).with_nodes(nodes), places[order]

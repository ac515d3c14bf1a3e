"""Editing trees a batch at a time: each edit makes a copy, and so only of one batch."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from phylonet_py.model.arrays import Bools, Ints
from phylonet_py.model.gene_trees import GeneTrees

_NODES_PER_BATCH = 1 << 16


def batches(trees: GeneTrees, places: Ints) -> Iterator[tuple[Ints, GeneTrees]]:
    """Some of the places at a time, with their trees."""
    step = max(_NODES_PER_BATCH // int(trees.sizes.max(initial=1)), 1)
    for start in range(0, len(places), step):
        yield places[start : start + step], trees.select(places[start : start + step])


class Assembly:
    """Gathers what the trees of a list have become, in any order, without a second copy."""

    def __init__(self, trees: GeneTrees) -> None:
        self._trees, self._used = trees, 0
        # Rooting adds at most a node to each tree. Room that is never written takes no memory.
        self._room = int(trees.sizes.sum()) + len(trees)
        self._starts = np.full(len(trees), -1, dtype=np.int64)
        self._sizes = np.zeros(len(trees), dtype=np.int32)
        self._columns: dict[str, Any] = {
            name: np.empty(self._room, np.int32) for name in ("parent", "taxon")
        }

    def add(self, places: Ints, edited: GeneTrees) -> None:
        ends = np.cumsum(edited.sizes, dtype=np.int64)
        starts, count = ends - edited.sizes, int(edited.sizes.sum())
        nodes = np.arange(count) + np.repeat(edited.starts - starts, edited.sizes)
        for name in ("parent", "taxon", "length", "support"):
            if len(column := getattr(edited, name)):
                if name not in self._columns:
                    self._columns[name] = np.full(self._room, np.nan)
                self._columns[name][self._used : self._used + count] = column[nodes]
        self._starts[places], self._sizes[places] = self._used + starts, edited.sizes
        self._used += count

    def finish(self) -> tuple[GeneTrees, Ints]:
        """The trees that were added, in their old order, and their places."""
        places = np.flatnonzero(self._starts >= 0)
        nodes = {"length": np.empty(0), "support": np.empty(0)}
        nodes |= {name: column[: self._used] for name, column in self._columns.items()}
        trees = self._trees.select(places)
        return trees.with_nodes(
            nodes | {"starts": self._starts[places], "sizes": self._sizes[places]}
        ), places


def with_some_replaced(trees: GeneTrees, which: Bools, edited: GeneTrees) -> GeneTrees:
    assembly = Assembly(trees)
    assembly.add(np.flatnonzero(which), edited)
    assembly.add(np.flatnonzero(~which), trees.select(~which))
    return assembly.finish()[0]

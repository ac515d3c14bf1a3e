"""Gathers the gene trees of one or more texts."""

from dataclasses import replace

import numpy as np

from phylonet_py._core.trees.newick import NewickReader
from phylonet_py._core.trees.scanner import Scanner
from phylonet_py.errors import InputError
from phylonet_py.model.gene_trees import GeneTrees


class TreeCollector:
    def __init__(self, keep_lengths: bool, first_support: bool) -> None:
        self.reader = NewickReader(keep_lengths, first_support)
        self._names: list[str | int] = []
        self._sources: list[str] = []
        self._lines: list[int] = []
        self._weights: list[float] = []
        self._unrooted: list[bool] = []

    def __len__(self) -> int:
        return len(self._names)

    def read(self, scanner: Scanner, name: str | int) -> bool:
        """Reads the next Newick string; False at the end of the text."""
        reader = self.reader
        try:
            if not reader.read_gene_tree(scanner):
                return False
        except InputError as error:
            raise InputError(f"{error.message} See tree {name}.", error.position) from None
        self._names.append(name)
        self._sources.append(scanner.source)
        self._lines.append(reader.line)
        self._weights.append(reader.weight)
        self._unrooted.append(reader.unrooted)
        return True

    def finish(self) -> GeneTrees:
        return replace(
            GeneTrees.from_nodes(list(self.reader.taxa), self.reader.finish()),
            weights=np.array(self._weights, dtype=np.float64),
            unrooted=np.array(self._unrooted, dtype=bool),
            names=np.array(self._names, dtype=object),
            sources=np.array(self._sources, dtype=object),
            lines=np.array(self._lines, dtype=np.int32),
        )

"""Gathers the gene trees of one or more texts."""

import re
from array import array
from dataclasses import replace

import numpy as np

from phylonet_py._core.trees.newick import NewickReader
from phylonet_py._core.trees.scanner import Scanner
from phylonet_py.errors import InputError
from phylonet_py.model.gene_trees import GeneTrees

# Which number of a label such as 88.1/95 is the support: "first", "last" or a position from 1.
SupportValue = str | int | None

# IQ-TREE's tests end with the bootstrap and are at most three; concordance factors follow them.
_MOST_BRANCH_TESTS = 3


class TreeCollector:
    def __init__(
        self, keep_lengths: bool, support_value: SupportValue = None, repeated_tips: bool = False
    ) -> None:
        self.reader = NewickReader(keep_lengths, _support_place(support_value), repeated_tips)
        self.source_number = 0  # of the trees that are read next
        self.without_tree = 0
        self._support_chosen = support_value is not None
        self._source_numbers = array("i")
        self._names: list[str | int] = []
        self._sources: list[str] = []
        self._lines = array("i")
        self._weights = array("d")
        self._unrooted = array("b")

    def __len__(self) -> int:
        return len(self._names)

    def read(self, scanner: Scanner, name: str | int, unrooted: bool = False) -> bool:
        """Reads the next Newick string; False at the end of the text."""
        try:
            if not self.reader.read_gene_tree(scanner):
                return False
        except InputError as error:
            raise InputError(f"{error.message} See tree {name}.", error.position) from None
        self._record(scanner, name, unrooted)
        return True

    def keep_network(self, scanner: Scanner, name: str) -> None:
        """Adds the network that the reader has just read, which must be a tree."""
        self.reader.keep_gene_tree()
        self._record(scanner, name, False)

    def _record(self, scanner: Scanner, name: str | int, unrooted: bool) -> None:
        self._names.append(name)
        self._sources.append(scanner.source)
        self._source_numbers.append(self.source_number)
        self._lines.append(self.reader.line)
        self._weights.append(self.reader.weight)
        self._unrooted.append(unrooted or self.reader.unrooted)

    def finish(self) -> GeneTrees:
        supports = self.reader.most_supports
        return replace(
            GeneTrees.from_nodes(list(self.reader.taxa), self.reader.finish()),
            weights=np.array(self._weights, dtype=np.float64),
            unrooted=np.array(self._unrooted, dtype=bool),
            names=np.array(self._names, dtype=object),
            sources=np.array(self._sources, dtype=object),
            lines=np.array(self._lines, dtype=np.int32),
            source_numbers=np.array(self._source_numbers, dtype=np.int32),
            without_tree=self.without_tree,
            several_supports=supports > 1,
            ambiguous_support=supports > _MOST_BRANCH_TESTS and not self._support_chosen,
        )


def _support_place(choice: SupportValue) -> int:
    if choice in (None, "last", "first"):
        return int(choice == "first")
    if not re.fullmatch(r"[1-9][0-9]{0,5}", str(choice)):
        raise InputError(
            f"The support value is 'first' or 'last', or a position from 1, not {choice!r}."
        )
    return int(str(choice))

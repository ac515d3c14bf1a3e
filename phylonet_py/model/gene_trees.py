"""Many gene trees in a few flat arrays."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from phylonet_py._core.trees import tree_edits
from phylonet_py._core.trees.tree_text import newick_strings
from phylonet_py.errors import InputError
from phylonet_py.model.arrays import Bools, Floats, Ints, Texts
from phylonet_py.model.network import Edge, Network
from phylonet_py.model.newick_writing import quote
from phylonet_py.model.numbers import java_double

_PER_TREE = ("weights", "unrooted", "names", "sources", "source_numbers", "lines", "locus")
# Keeps weight times triples times log probability far from overflow.
_MAX_WEIGHT = 1e100


class Summary(NamedTuple):
    """Per tree: tips, children of the root, highest support (NaN if none). Per taxon: occurs."""

    tips: Ints
    root_children: Ints
    highest_support: Floats
    occurs: Bools


@dataclass(frozen=True, eq=False, repr=False)
class GeneTrees:
    """An immutable list of rooted or unrooted trees; each inner node has two or more children."""

    taxa: tuple[str, ...]  # tip names; not all need occur

    # Per node. Tree i is the slice of `sizes[i]` nodes from `starts[i]`, in preorder.
    parent: Ints  # within the tree; -1 at its root
    taxon: Ints  # index into `taxa`; -1 at inner nodes
    length: Floats  # of the edge above, NaN if absent; empty if no edge has one
    support: Floats  # likewise

    # Per tree.
    starts: Ints
    sizes: Ints
    weights: Floats
    unrooted: Bools  # marked [&U]
    names: Texts
    sources: Texts  # the file, or ""
    source_numbers: Ints  # which of the files and texts that were read together
    lines: Ints
    locus: Ints | None = None  # trees that share a number are candidates for one locus

    # Of the whole input.
    without_tree: int = 0  # loci that had none, such as NA lines and empty files
    several_supports: bool = False  # some label is like 88.1/95
    ambiguous_support: bool = False  # some label has four or more numbers, and none was chosen

    def __post_init__(self) -> None:
        columns = (getattr(self, name) for name in _PER_TREE)
        if any(column is not None and column.shape != (len(self),) for column in columns):
            raise InputError("Each gene tree needs one weight, one name and one locus.")
        if not np.all((self.weights >= 0) & (self.weights <= _MAX_WEIGHT)):
            raise InputError(f"Gene-tree weights must be numbers from 0 to {_MAX_WEIGHT:g}.")

    @staticmethod
    def from_nodes(taxa: Sequence[str], nodes: dict[str, Any]) -> "GeneTrees":
        """Rooted trees of weight 1 named by their number, from the arrays that a kernel built."""
        count = len(nodes["starts"])
        return GeneTrees(
            tuple(taxa),
            **nodes,
            weights=np.ones(count),
            unrooted=np.zeros(count, dtype=bool),
            names=np.arange(1, count + 1).astype(object),
            sources=np.full(count, "", dtype=object),
            source_numbers=np.zeros(count, dtype=np.int32),
            lines=np.zeros(count, dtype=np.int32),
        )

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: int) -> Network:
        """One tree as a Network."""
        nodes = slice(self.starts[index], self.starts[index] + self.sizes[index])
        labels = [self.taxa[taxon] if taxon >= 0 else "" for taxon in self.taxon[nodes].tolist()]
        lengths, supports = (
            [None if math.isnan(value) else value for value in column[nodes].tolist()]
            or [None] * len(labels)
            for column in (self.length, self.support)
        )
        edges = map(Edge, self.parent[nodes].tolist(), range(len(labels)), lengths, supports)
        return Network(labels, list(edges)[1:])

    def __iter__(self) -> Iterator[Network]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<GeneTrees: {len(self)} trees on {len(self.tips)} tips>"

    @cached_property
    def summary(self) -> Summary:
        return Summary(*tree_edits.describe(self))

    @property
    def tips(self) -> list[str]:
        """The names that occur in some tree."""
        return [name for name, occurs in zip(self.taxa, self.summary.occurs, strict=True) if occurs]

    def to_newick(self, *, numbers: bool = True) -> list[str]:
        """One string a tree; without `numbers`, the topology alone. Weights are not written."""
        names = [quote(name).encode() for name in self.taxa]
        return newick_strings(self, names, java_double if numbers else None)

    def select(self, which: Sequence[int] | Ints | Bools) -> "GeneTrees":
        """Some of the trees, by index or mask. Nodes are shared, so this is cheap."""
        index = np.asarray(which, dtype=None if len(which) else np.int64)
        columns = {name: getattr(self, name) for name in (*_PER_TREE, "starts", "sizes")}
        return replace(self, **{n: c[index] for n, c in columns.items() if c is not None})

    def with_weights(self, weights: Sequence[float] | Floats) -> "GeneTrees":
        return replace(self, weights=np.array(weights, dtype=np.float64))

    def with_loci(self, locus: Sequence[int] | Ints | None) -> "GeneTrees":
        """Groups the trees: those that share a number are candidates for one locus."""
        return replace(self, locus=None if locus is None else np.array(locus, dtype=np.int64))

    def with_nodes(self, nodes: dict[str, Any]) -> "GeneTrees":
        """The same names, weights and loci on the edited trees that a kernel built."""
        return replace(self, **nodes)

    def stripped(self, *, lengths: bool = True, supports: bool = True) -> "GeneTrees":
        """The trees without their lengths, their supports or both."""
        return replace(
            self,
            length=np.empty(0) if lengths else self.length,
            support=np.empty(0) if supports else self.support,
        )

    def averaged(self) -> "GeneTrees":
        """A plain list in which each tree of a locus weighs its share of that locus."""
        if self.locus is None:
            return self
        return replace(self, locus=None, weights=self.locus_shares()[1])

    def as_rooted(self) -> "GeneTrees":
        """The trees without their [&U] marks."""
        return replace(self, unrooted=np.zeros(len(self), dtype=bool))

    def describe(self, index: int) -> str:
        """Names a tree in a message."""
        place = f" ({self.sources[index]}, line {self.lines[index]})" if self.sources[index] else ""
        return f"tree {self.names[index]}{place}"

    def describe_one_with(self, tip: str) -> str:
        """Names, in a message, a tree that holds `tip`."""
        seen = np.concatenate([[0], np.cumsum(self.taxon == self.taxa.index(tip))])
        return self.describe(int(np.argmax(seen[self.starts + self.sizes] > seen[self.starts])))

    def locus_shares(self) -> tuple[Ints, Floats]:
        """For grouped trees: each one's locus, numbered from 0, and its share of that weight."""
        assert self.locus is not None
        _, locus = np.unique(self.locus, return_inverse=True)
        totals = np.bincount(locus, self.weights)[locus]
        if not totals.all():
            empty = self.describe(int(np.argmin(totals)))
            raise InputError(f"The locus of {empty} has total weight 0, so it has no score.")
        return locus, self.weights / totals

"""Gene trees made ready for a criterion, with a record of what was done to them."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from phylonet_py._core.trees.tip_paths import census
from phylonet_py.model.arrays import Bools, Floats, Ints
from phylonet_py.model.gene_trees import GeneTrees

# Larger counts of loci are drawn as this many; sampling error has long vanished there.
_MOST_COPIES = 1e12


@dataclass
class Record:
    """Where the loci came from."""

    trees_read: int = 0
    settings: dict[str, Any] = field(default_factory=dict)  # the user's choices
    checksums: dict[str, str] = field(default_factory=dict)  # the SHA-256 of each file read
    # What was dropped, pruned or contracted; data/changes.py names the kinds.
    changes: Counter[str] = field(default_factory=Counter)
    species_left_out: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False, repr=False)
class Loci:
    """The units of evidence, which are resampled.

    A locus is one tree; or a set list's candidate trees, grouped by `trees.locus`, which score as
    a mixture; or a sample of trees that each weigh their share, and so score as a mean.
    """

    trees: GeneTrees
    species: tuple[str, ...]  # sorted
    species_of_taxon: Ints  # for each of `trees.taxa`; -1 if it occurs in no tree
    of_tree: Ints  # each tree's locus, from 0
    normalize_alleles: bool = False  # the alleles of a species share a weight of 1 in each tree
    outgroup: tuple[str, ...] = ()  # species that are one side of every network's root
    rooted: bool = True  # False if the roots of the trees mean nothing
    root_imposed: bool = False  # the preparation chose the roots, so they are no evidence
    record: Record = field(default_factory=Record)
    # What later layers have counted on these loci. Copies and pickles start without it.
    cache: dict[str, Any] = field(default_factory=dict, init=False)

    scorer: ClassVar[Any]  # the pseudo-likelihood; see conveniences.py

    def __len__(self) -> int:
        return int(self.of_tree.max(initial=-1)) + 1

    def __repr__(self) -> str:
        roots = "rooted" if self.rooted else "unrooted"
        return f"<Loci: {self.count} {roots} loci on {len(self.species)} species>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(replace(self))

    @cached_property
    def species_index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.species)}

    @cached_property
    def alleles(self) -> NDArray[np.uint8]:
        """Per tree and species, how many the tree holds, up to 255."""
        return census(self.trees, self.species_of_taxon, len(self.species))[0]

    @property
    def present(self) -> Bools:
        return self.alleles > 0

    @property
    def most_alleles(self) -> Ints:
        """Per species, the most that a third of the trees with it reach; at least 1."""
        weights = self.trees.weights
        reached = [weights @ (self.alleles >= count) for count in (1, 2, 3, 4)]
        return np.asarray(1 + sum(3 * more > reached[0] for more in reached[1:]))

    @cached_property
    def weights(self) -> Floats:
        """Per locus."""
        if self.trees.locus is not None:
            return np.ones(len(self))
        return np.asarray(np.bincount(self.of_tree, self.trees.weights), dtype=np.float64)

    @cached_property
    def copies(self) -> Ints:
        """How many loci each stands for: a weight of 5 is five, and one below 1 is still one."""
        whole = np.floor(np.clip(self.weights + 1e-9, 1, _MOST_COPIES))
        return np.asarray(whole * (self.weights > 0), dtype=np.int64)

    @property
    def count(self) -> int:
        """The number of loci, with their copies."""
        return int(self.copies.sum())

    def loci_per_species(self) -> dict[str, int]:
        holds = np.zeros((len(self), len(self.species)), dtype=bool)
        np.logical_or.at(holds, self.of_tree, self.present)
        counts = [int(self.copies[column].sum()) for column in holds.T]
        return dict(zip(self.species, counts, strict=True))

    def with_trees(self, trees: GeneTrees, of_tree: Ints | None = None) -> "Loci":
        """Other trees on the same taxa. Without `of_tree`, they stand for these one by one."""
        if of_tree is None:
            return replace(self, trees=trees)
        return replace(self, trees=trees, of_tree=np.unique(of_tree, return_inverse=True)[1])

    def select(self, kept: Bools) -> "Loci":
        """Some of the loci. Every species stays."""
        return self.with_trees(
            self.trees.select(kept[self.of_tree]), self.of_tree[kept[self.of_tree]]
        )

    def averaged(self) -> "Loci":
        """With each set of candidate trees taken as a sample."""
        return self if self.trees.locus is None else self.with_trees(self.trees.averaged())

    def for_likelihood(self) -> "Loci":
        """Unrooted trees are marked as such, so that the likelihood sums over their roots."""
        if self.rooted:
            return self
        return self.with_trees(replace(self.trees, unrooted=np.ones(len(self.trees), dtype=bool)))

    def resampled(self, copies: Ints) -> "Loci":
        """With that many copies of each locus in place of `self.copies`."""
        if self.trees.locus is None:
            factors = (copies / np.maximum(self.copies, 1))[self.of_tree]
            return self.with_trees(self.trees.with_weights(self.trees.weights * factors)).select(
                copies > 0
            )
        # In a set list weights are shares, so a locus counts again only by being listed again.
        times = copies[self.of_tree]
        which = np.repeat(np.arange(len(times)), times)
        copy = np.arange(len(which)) - np.repeat(np.cumsum(times) - times, times)
        locus = (np.cumsum(copies) - copies)[self.of_tree[which]] + copy
        return self.with_trees(self.trees.select(which).with_loci(locus), locus)

    def per_copy(self, per_tree: Floats) -> Floats:
        """For one copy of each locus, the weighted sum of a value given for each tree."""
        weighted = np.where(self.trees.weights > 0, per_tree, 0.0) * self.trees.weights
        return np.asarray(np.bincount(self.of_tree, weighted) / np.maximum(self.copies, 1))


def total(per_copy: Floats, copies: Ints) -> tuple[float, float]:
    """The sum over all copies of a value given for each locus, and its standard error."""
    count, values = int(copies.sum()), np.where(copies > 0, per_copy, 0.0)
    summed = float(copies @ values)
    squares = float(copies @ (values - summed / max(count, 1)) ** 2)
    return summed, float(np.sqrt(squares * count / max(count - 1, 1)))

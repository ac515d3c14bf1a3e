"""Passes over the rooted triples of gene trees. Tables are laid out as in triple_counts.pxd."""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from phylonet_py._core.support.control import Control
from phylonet_py._core.trees.forest import Forest
from phylonet_py._core.triples.mixture import SharedSplits
from phylonet_py._core.triples.triple_counts import TripleWalk
from phylonet_py.model.arrays import Floats, Ints
from phylonet_py.model.loci import Loci

# Stands for the logarithm of 0, so that a count of 0 times it is 0.
_IMPOSSIBLE = -1e280


class Triples:
    def __init__(self, loci: Loci) -> None:
        self._loci = loci
        self._forest = Forest(loci.trees)
        self._species = len(loci.species)

    def __reduce__(self) -> tuple[object, ...]:
        return Triples, (self._loci,)

    def of(self, which: Ints) -> "Triples":
        """Those of some of the trees, on the same species."""
        loci = self._loci
        return Triples(loci.with_trees(loci.trees.select(which), loci.of_tree[which]))

    def count(self, weights: Floats, threads: int, control: Control) -> Floats:
        table = self._empty_table()

        def count_part(part: int) -> None:
            self._walk(control).add_counts(table, weights, part, threads)

        with ThreadPoolExecutor(threads) as pool:
            try:
                others = [pool.submit(count_part, part) for part in range(1, threads)]
                count_part(0)
                for other in others:
                    other.result()
            except BaseException:
                control.cancel()
                raise
        return table

    def recount(self, weights: Floats) -> Floats:
        """As `count`, and quicker when it is done again and again."""
        samples, shared = self._samples
        table = self._empty_table()
        samples._walk(Control()).add_split_counts(table, shared.weigh_samples(weights))
        return table

    def tree_scores(self, probabilities: Floats) -> Floats:
        """Each tree's sum of count times log probability."""
        return self.tree_sums(self.logarithms(probabilities))

    def logarithms(self, probabilities: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            logs = np.maximum(np.log(probabilities), _IMPOSSIBLE)
        for repeated in self._pairs:
            logs[np.arange(len(logs)), repeated] = 0
        return np.asarray(logs)

    def tree_sums(self, logs: Floats) -> Floats:
        """Each tree's sum of count times `logarithms`, which may have been weighted."""
        samples, shared = self._samples
        scores = shared.sum_per_tree(samples._walk(Control()).score_splits(logs))
        scores[scores < 1e-30 * _IMPOSSIBLE] = -math.inf
        return scores

    def identities(self) -> Ints:
        """A 64-bit number for each tree, which is equal where the triples are."""
        splits, starts = self._walk(Control()).identify_splits()
        sums = np.concatenate([np.zeros(1, splits.dtype), np.cumsum(splits)])
        return np.diff(sums[starts])

    @cached_property
    def _pairs(self) -> tuple[Ints, Ints]:
        return np.tril_indices(self._species, -1)

    @cached_property
    def _samples(self) -> tuple["Triples", SharedSplits]:
        """Trees have most splits in common, so a few of them hold every distinct one."""
        shared = SharedSplits(*self._walk(Control()).identify_splits())
        return self.of(shared.sample_trees), shared

    def _empty_table(self) -> Floats:
        # Written out, as each lazy page of zeros would interrupt all threads when first added to.
        return np.full((math.comb(self._species, 2), self._species), 0.0)

    def _walk(self, control: Control) -> TripleWalk:
        return TripleWalk(
            self._forest,
            self._loci.species_of_taxon,
            self._species,
            self._loci.normalize_alleles,
            control,
        )

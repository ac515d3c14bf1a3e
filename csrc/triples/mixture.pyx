"""The passes over all trees that several trees per locus need at every step of EM."""

from libc.math cimport INFINITY, exp, log

import numpy as np

# A tree this far below the best of its locus changes no digit of the score.
cdef double NEGLIGIBLE = 50


cdef class SharedSplits:
    """Finds, for the splits of all trees, a few sample trees that hold each distinct one."""

    cdef readonly object sample_trees
    cdef const long long[::1] starts
    cdef const int[::1] sample  # per split, the place of its twin among the samples' splits
    cdef Py_ssize_t sample_count

    def __cinit__(self, identities, starts):
        _, first, distinct = np.unique(identities, return_index=True, return_inverse=True)
        sizes = np.diff(starts)
        tree_of = np.repeat(np.arange(len(sizes)), sizes)
        if starts[0] != 0 or len(tree_of) != len(distinct):
            raise ValueError("The starts do not match the splits.")
        is_sample = np.zeros(len(sizes), dtype=bool)
        is_sample[tree_of[first]] = True
        place = np.cumsum(is_sample[tree_of]) - 1
        self.sample_trees = np.flatnonzero(is_sample)
        self.sample_count = sizes[is_sample].sum()
        self.sample = place[first][distinct].astype(np.int32)
        self.starts = np.array(starts)

    def sum_per_tree(self, const double[::1] sample_scores not None):
        cdef double[::1] sums = np.empty(self.starts.shape[0] - 1)
        cdef Py_ssize_t tree, split
        cdef double total
        if sample_scores.shape[0] != self.sample_count:
            raise ValueError("One score for each split of the sample trees is needed.")
        with nogil:
            for tree in range(sums.shape[0]):
                total = 0
                for split in range(self.starts[tree], self.starts[tree + 1]):
                    total += sample_scores[self.sample[split]]
                sums[tree] = total
        return sums.base

    def weigh_samples(self, const double[::1] tree_weights not None):
        """The transpose: for each split of the sample trees, the weight of the trees with it."""
        cdef double[::1] weights = np.zeros(self.sample_count)
        cdef Py_ssize_t tree, split
        if tree_weights.shape[0] != self.starts.shape[0] - 1:
            raise ValueError("One weight for each tree is needed.")
        with nogil:
            for tree in range(tree_weights.shape[0]):
                for split in range(self.starts[tree], self.starts[tree + 1]):
                    weights[self.sample[split]] += tree_weights[tree]
        return weights.base


def mix_loci(
    const double[::1] scores not None,
    const Py_ssize_t[::1] locus not None,
    const double[::1] shares not None,
):
    """The sum over loci of log(sum of share * exp(score)), and each tree's part in its locus."""
    cdef Py_ssize_t tree, count = scores.shape[0]
    cdef Py_ssize_t loci = np.max(locus, initial=-1) + 1
    if locus.shape[0] != count or shares.shape[0] != count or np.min(locus, initial=0) < 0:
        raise ValueError("One locus and one share for each tree are needed.")
    cdef double[::1] peak = np.full(loci, -np.inf)
    cdef double[::1] total = np.zeros(loci)
    cdef double[::1] parts = np.zeros(count)
    cdef double score = 0
    with nogil:
        for tree in range(count):
            if shares[tree] > 0 and scores[tree] > peak[locus[tree]]:
                peak[locus[tree]] = scores[tree]
        for tree in range(count):
            if shares[tree] > 0 and scores[tree] > peak[locus[tree]] - NEGLIGIBLE:
                parts[tree] = shares[tree] * exp(scores[tree] - peak[locus[tree]])
                total[locus[tree]] += parts[tree]
        for tree in range(count):
            if parts[tree]:
                parts[tree] /= total[locus[tree]]
        for tree in range(loci):
            score += peak[tree] + log(total[tree]) if total[tree] else -INFINITY
    return score, parts.base

"""Gene trees with the time of each coalescence."""

from libc.math cimport INFINITY, log
from libc.stdlib cimport qsort

from phylonet_py._core.trees.forest cimport Forest, Tree

import numpy as np


def tree_shapes(trees):
    """Per tree: its longest and shortest path from root to tip, and its shortest edge.

    The last is NaN if some edge has no length.
    """
    cdef Forest forest = Forest(trees)
    cdef double[:, ::1] shapes = np.full((3, forest.count), np.nan)
    cdef double[::1] depth = np.zeros(forest.largest + 1)
    cdef double longest, shortest, least
    cdef Py_ssize_t index
    cdef Tree tree
    cdef int node
    for index in range(forest.count):
        tree = forest.tree(index)
        if tree.size == 1:
            shapes[:, index] = 0
        elif tree.length != NULL:
            longest, shortest, least = 0, INFINITY, INFINITY
            for node in range(1, tree.size):
                depth[node] = depth[tree.parent[node]] + tree.length[node]
                if least == least and not tree.length[node] >= least:
                    least = tree.length[node]
                if tree.taxon[node] >= 0:
                    longest, shortest = max(longest, depth[node]), min(shortest, depth[node])
            shapes[0, index], shapes[1, index], shapes[2, index] = longest, shortest, least
    return shapes.base


cdef class TimedTrees:
    def __cinit__(
        self,
        trees,
        const int[::1] species_of_taxon not None,
        int species_count,
        const int[::1] locus_sizes not None,
        const double[::1] locus_weights not None,
    ):
        """The trees come locus by locus, and their weights are their shares of it."""
        cdef Forest forest = Forest(trees)
        cdef const double[::1] shares = trees.weights
        cdef int index, locus
        cdef Tree tree
        if species_of_taxon.shape[0] != forest.taxon_count:
            raise ValueError("One species for each taxon is needed.")
        if locus_sizes.shape[0] != locus_weights.shape[0] or np.sum(locus_sizes) != forest.count:
            raise ValueError("The loci do not fit the trees.")
        self.arena = Arena()
        self.species_count, self.count = species_count, forest.count
        self.loci = locus_sizes.shape[0]
        self.locus_end = <int*> self.arena.take(self.loci * sizeof(int))
        self.weight = <double*> self.arena.take(self.loci * sizeof(double))
        for locus in range(self.loci):
            self.locus_end[locus] = locus_sizes[locus] + (self.locus_end[locus - 1] if locus else 0)
            self.weight[locus] = locus_weights[locus]

        first_slot = give_slots(self, forest, species_of_taxon)
        self.trees = <TimedTree*> self.arena.take(self.count * sizeof(TimedTree))
        for index in range(self.count):
            tree = forest.tree(index)
            read_tree(self, &tree, species_of_taxon, first_slot.copy(), &self.trees[index])
            self.trees[index].base = log(shares[index]) - pair_time(&self.trees[index])
        time_species_pairs(self, forest, species_of_taxon)

    def first_coalescences(self):
        """Per pair of species, the time of their first coalescence, or infinity, and its tree."""
        cdef int pair, size = self.species_count
        times = [self.earliest[pair] for pair in range(size * size)]
        trees = [self.earliest_in[pair] for pair in range(size * size)]
        return np.reshape(times, (size, size)), np.reshape(trees, (size, size))


cdef object give_slots(TimedTrees data, Forest forest, const int[::1] species_of_taxon):
    """Each species gets as many slots as it has tips in any one tree. Returns its first."""
    cdef int[::1] most = np.zeros(data.species_count, dtype=np.intc)
    cdef int[::1] seen = np.zeros(data.species_count, dtype=np.intc)
    cdef int index, node, species, slot
    cdef Tree tree
    for index in range(forest.count):
        tree = forest.tree(index)
        seen[:] = 0
        for node in range(tree.size):
            if tree.taxon[node] >= 0:
                species = species_of_taxon[tree.taxon[node]]
                if not 0 <= species < data.species_count:
                    raise ValueError("No such species.")
                seen[species] += 1
                most[species] = max(most[species], seen[species])
    first = np.concatenate([[0], np.cumsum(most)]).astype(np.intc)
    data.words = max(first[data.species_count] - 1, 0) // 64 + 1
    data.slots = <uint64_t*> data.arena.take(data.species_count * data.words * sizeof(uint64_t))
    for species in range(data.species_count):
        for slot in range(first[species], first[species + 1]):
            data.slots[species * data.words + (slot >> 6)] |= <uint64_t> 1 << (slot & 63)
    return first


cdef int earlier(const void* one, const void* other) noexcept nogil:
    cdef double gap = (<const Coalescence*> one).time - (<const Coalescence*> other).time
    return (gap > 0) - (gap < 0)


cdef int read_tree(
    TimedTrees data, const Tree* tree, const int[::1] species_of_taxon, int[::1] free_slot,
    TimedTree* timed,
) except -1:
    """A node lies as high as its longest path to a tip. Lineages keep the order of the nodes."""
    cdef uint64_t* sets = <uint64_t*> data.arena.take(tree.size * data.words * sizeof(uint64_t))
    cdef Lineage* lineages = <Lineage*> data.arena.take(tree.size * sizeof(Lineage))
    cdef Coalescence* events = <Coalescence*> data.arena.take(tree.size * sizeof(Coalescence))
    cdef Coalescence* above
    cdef int node, parent, word, slot, count = 0
    for node in range(tree.size):
        events[node] = Coalescence(0, -1, -1)
    for node in range(tree.size - 1, -1, -1):
        slot = events[node].left
        if tree.taxon[node] >= 0:
            slot = free_slot[species_of_taxon[tree.taxon[node]]]
            free_slot[species_of_taxon[tree.taxon[node]]] += 1
            sets[node * data.words + (slot >> 6)] = <uint64_t> 1 << (slot & 63)
        if node:
            parent, above = tree.parent[node], &events[tree.parent[node]]
            if above.right >= 0 or tree.length == NULL or not 0 <= tree.length[node] < INFINITY:
                raise ValueError("The gene trees must be binary, with lengths.")
            above.time = max(above.time, events[node].time + tree.length[node])
            above.left, above.right = slot, above.left
            for word in range(data.words):
                sets[parent * data.words + word] |= sets[node * data.words + word]
    for node in range(tree.size):
        lineages[node].born = -1 if tree.taxon[node] >= 0 else events[node].time
        lineages[node].dies = lineages[tree.parent[node]].born if node else INFINITY
        lineages[node].alleles = sets + node * data.words
        if tree.taxon[node] < 0:
            events[count] = events[node]
            count += 1
    qsort(events, count, sizeof(Coalescence), earlier)
    events[count].time = INFINITY
    timed.tips, timed.coalescences, timed.lineages = count + 1, events, lineages
    data.tallest = max(data.tallest, lineages[0].born)
    return 0


cdef double pair_time(const TimedTree* tree) noexcept:
    """The time for which pairs of lineages coexist, summed over the pairs."""
    cdef double total = 0
    cdef int index
    for index in range(tree.tips - 1):
        total += (tree.tips - 1 - index) * tree.coalescences[index].time
    return total


cdef int time_species_pairs(
    TimedTrees data, Forest forest, const int[::1] species_of_taxon
) except -1:
    cdef size_t pair, pairs = <size_t> data.species_count * data.species_count
    cdef double[::1] in_tree = np.empty(pairs), in_locus = np.empty(pairs)
    cdef int locus, index = 0
    cdef Tree tree
    data.earliest = <double*> data.arena.take(2 * pairs * sizeof(double))
    data.required = data.earliest + pairs
    data.earliest_in = <int*> data.arena.take(pairs * sizeof(int))
    for pair in range(2 * pairs):
        data.earliest[pair] = INFINITY
    for locus in range(data.loci):
        in_locus[:] = 0
        while index < data.locus_end[locus]:
            tree = forest.tree(index)
            in_tree[:] = INFINITY
            time_pairs(&tree, data.trees[index].lineages, species_of_taxon, data, &in_tree[0])
            for pair in range(pairs):
                if in_tree[pair] < data.earliest[pair]:
                    data.earliest[pair], data.earliest_in[pair] = in_tree[pair], index
                in_locus[pair] = max(in_locus[pair], in_tree[pair])
            index += 1
        for pair in range(pairs):
            data.required[pair] = min(data.required[pair], in_locus[pair])
    return 0


cdef void time_pairs(
    const Tree* tree, const Lineage* lineages, const int[::1] species_of_taxon, TimedTrees data,
    double* times,
) noexcept:
    cdef int one, other, ancestor, first, second, size = data.species_count
    for one in range(tree.size):
        if tree.taxon[one] < 0:
            continue
        first, ancestor = species_of_taxon[tree.taxon[one]], one
        for other in range(one + 1, tree.size):
            # In preorder, the least parent met since `one` is the last common ancestor.
            ancestor = min(ancestor, tree.parent[other])
            second = species_of_taxon[tree.taxon[other]] if tree.taxon[other] >= 0 else first
            if second != first and lineages[ancestor].born < times[first * size + second]:
                times[first * size + second] = lineages[ancestor].born
                times[second * size + first] = lineages[ancestor].born

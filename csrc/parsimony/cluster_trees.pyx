"""The cheapest tree made of given clusters, by dynamic programming (Than and Nakhleh 2009)."""

from libc.stdint cimport uint64_t

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.bits cimport bit_count
from phylonet_py._core.support.control cimport Control

import numpy as np

from phylonet_py.errors import LimitError
from phylonet_py.limits import MAX_SPECIES


cdef struct Value:
    int clusters  # more is better; 0 until known
    double cost   # then less is better


cdef class ClusterTable:
    """Clusters are named by their row. The rows ascend, so subsets come before their supersets."""

    cdef Arena arena
    cdef Control control
    cdef const uint64_t[:, ::1] rows
    cdef const double[::1] costs
    cdef const int[::1] sizes
    cdef int count
    cdef int words
    cdef bint complete   # every subset is there, so that row i holds the number i + 1
    cdef Value* best     # per cluster, of the best tree on it
    cdef uint64_t* rest  # one row of workspace

    def __cinit__(self, const uint64_t[:, ::1] rows not None, const double[::1] costs not None):
        """Every species needs its own row."""
        self.arena, self.control = Arena(), Control()
        self.rows, self.costs = rows, costs
        self.count, self.words = rows.shape[0], rows.shape[1]
        if not self.count or not self.words or costs.shape[0] != self.count:
            raise ValueError("One cost for each cluster is needed.")
        self.best = <Value*> self.arena.take(self.count * sizeof(Value))
        self.rest = <uint64_t*> self.arena.take(self.words * sizeof(uint64_t))
        self.sizes = np.array([self.size_of(row) for row in range(self.count)], dtype=np.int32)
        if np.max(self.sizes) > MAX_SPECIES:  # which bounds the recursion
            raise LimitError(f"A species tree is inferred for at most {MAX_SPECIES} species.")
        self.complete = self.words == 1 and np.array_equal(
            rows[:, 0], np.arange(1, 1 << int(rows.shape[0]).bit_length())
        )

    def cost(self, int cluster):
        """Of the best tree on the cluster, with the edge above it."""
        if not 0 <= cluster < self.count:
            raise IndexError(cluster)
        self.solve(cluster)
        return self.best[cluster].cost

    def divisions(self, int cluster, double slack):
        """The children that the cluster may have, within `slack` of the best, with that excess."""
        cdef list found = []
        self.cost(cluster)
        self.divide(cluster, slack, found)
        return found

    cdef inline int solve(self, int cluster) except -1:
        if self.best[cluster].clusters == 0:
            self.control.poll()
            self.divide(cluster, 0, None)
        return 0

    cdef int divide(self, int cluster, double slack, list found) except -1:
        """Sets `best[cluster]`; once that is known, lists the divisions in `found`."""
        cdef int[2] pair = [cluster, 0]
        cdef int[::1] parts
        cdef bint has_split = False
        if self.sizes[cluster] < 2:
            return self.consider(cluster, NULL, 0, slack, found)
        while self.next_split(cluster, pair):
            self.consider(cluster, pair, 2, slack, found)
            has_split = True
        if not has_split:
            parts = self.greedy_parts(cluster)
            self.consider(cluster, &parts[0], parts.shape[0], slack, found)
        return 0

    cdef int consider(
        self, int cluster, const int* parts, int count, double slack, list found
    ) except -1:
        cdef Value value = Value(1, self.costs[cluster])
        cdef Value* best = &self.best[cluster]
        cdef int place
        for place in range(count):
            self.solve(parts[place])
            value.clusters += self.best[parts[place]].clusters
            value.cost += self.best[parts[place]].cost
        if value.clusters > best.clusters:
            best[0] = value
        elif value.clusters == best.clusters:
            best.cost = min(best.cost, value.cost)
            if found is not None and value.cost - best.cost <= slack:
                found.append((value.cost - best.cost, [parts[place] for place in range(count)]))
        return 0

    cdef bint next_split(self, int cluster, int* pair) noexcept:
        """Steps `pair` down to the next two clusters that make up this one, the higher first."""
        if self.complete:
            pair[0] = (pair[0] & (cluster + 1)) - 1
            pair[1] = cluster - pair[0] - 1
            return pair[0] > pair[1]
        # The rows with the same highest species lie together, from that species' own row on.
        while pair[0] > 0 and self.sizes[pair[0]] > 1:
            pair[0] -= 1
            if self.lies_in(pair[0], cluster):
                pair[1] = self.find_rest(cluster, pair[0])
                if pair[1] >= 0:
                    return True
        return False

    cdef int find_rest(self, int cluster, int part) noexcept:
        """The cluster without `part`, by bisection; -1 if it has no row."""
        cdef int word, middle, low = 0, high = part
        for word in range(self.words):
            self.rest[word] = self.rows[cluster, word] ^ self.rows[part, word]
        while low < high:
            middle, word = (low + high) // 2, 0
            while word < self.words and self.rows[middle, word] == self.rest[word]:
                word += 1
            if word == self.words:
                return middle
            if self.rows[middle, word] < self.rest[word]:
                low = middle + 1
            else:
                high = middle
        return -1

    cdef object greedy_parts(self, int cluster):
        """The outermost of the compatible subsets, taken cheapest and then largest first."""
        cdef int row, other, place, kept = 0
        cdef int[::1] subsets = np.array(
            [row for row in range(cluster) if self.lies_in(row, cluster)], dtype=np.int32
        )
        order = np.lexsort((-np.take(self.sizes, subsets), np.take(self.costs, subsets)))
        subsets = np.take(subsets, order)
        for place in range(subsets.shape[0]):
            row = subsets[place]
            for other in range(kept):
                if not self.compatible(row, subsets[other]):
                    break
            else:
                subsets[kept] = row
                kept += 1
        parts = []
        for row in sorted(subsets[:kept], reverse=True):
            if not any([self.lies_in(row, other) for other in parts]):
                parts.append(row)
        if len(parts) < 2:
            raise ValueError("Every species needs its own row.")
        return np.array(parts, dtype=np.int32)

    cdef inline bint lies_in(self, int inner, int outer) noexcept:
        cdef int word
        for word in range(self.words):
            if self.rows[inner, word] & ~self.rows[outer, word]:
                return False
        return True

    cdef bint compatible(self, int first, int second) noexcept:
        cdef int word
        for word in range(self.words):
            if self.rows[first, word] & self.rows[second, word]:
                return self.lies_in(first, second) or self.lies_in(second, first)
        return True

    cdef int size_of(self, int cluster) noexcept:
        cdef int word, size = 0
        for word in range(self.words):
            size += bit_count(self.rows[cluster, word])
        return size

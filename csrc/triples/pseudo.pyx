"""The pseudo-likelihood of a network: triples fall into classes that share one probability."""

cimport cython

from phylonet_py._core.network.ancestry cimport Ancestry, Place, reaches
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.triples.block_sums cimport BlockSums, Span
from phylonet_py._core.support.control cimport Control
from phylonet_py._core.fitting.fitter cimport SmoothCriterion
from phylonet_py._core.fitting.logs cimport has_impossible, weighted_logs
from phylonet_py._core.network.net cimport NONE, Binary, Net
from phylonet_py._core.fitting.parameters cimport Parameters
from phylonet_py._core.triples.screening cimport Screen, credit_stretching
from phylonet_py._core.triples.triple_counts cimport pair_row
from phylonet_py._core.triples.triple_tape cimport CONSTANTS, TripleTape

import numpy as np

from phylonet_py.tuning import TUNING

cdef double BOXES_PER_TRIPLE = TUNING.boxes_per_triple


@cython.final
cdef class PseudoLikelihood(SmoothCriterion):
    """A class is every triple from the leaves that three unrelated nodes dominate."""

    cdef Arena arena
    cdef double max_length
    cdef BlockSums sums
    cdef Ancestry ancestry
    cdef TripleTape tape
    cdef Screen screener
    cdef Span* spans
    cdef int span_count
    cdef int* first_span  # per rank
    cdef long long extra_boxes  # summed since the last table, beyond one for each class

    def __init__(self, counts, double max_length, Control control not None):
        self.arena = Arena()
        self.control = control
        self.max_length = max_length
        self.sums = counts if isinstance(counts, BlockSums) else BlockSums(counts)
        self.species_count = self.sums.species
        self.parameters = Parameters(max_length)
        self.ancestry = Ancestry()
        self.tape = TripleTape(self.ancestry, self.parameters)
        self.screener = Screen()

    def twin(self):
        return PseudoLikelihood(self.sums, self.max_length, self.control)

    def probabilities(self):
        """The table of all triple probabilities, for the network compiled and last evaluated."""
        cdef int species = self.species_count
        cdef double[:, ::1] table = np.zeros((pair_row(species, 0), species))
        cdef int* rank = self.ancestry.rank
        cdef int[3] odd_one
        cdef int a, b, c, known
        for a in range(species if self.tape.count else 0):
            self.control.poll()
            for b in range(a):
                for c in range(b):
                    known = self.tape.count
                    self.tape.resolve(rank[a], rank[b], rank[c], odd_one)
                    self.tape.forward(known)
                    table[pair_row(b, c), a] = self.tape.values[odd_one[0]]
                    table[pair_row(a, c), b] = self.tape.values[odd_one[1]]
                    table[pair_row(a, b), c] = self.tape.values[odd_one[2]]
        return table.base

    def class_probabilities(self):
        """As last evaluated, the probability of each class of triples that has a count."""
        cdef const double* weights = self.tape.weights
        return np.array([self.tape.values[i] for i in range(self.tape.count) if weights[i] > 0])

    def estimated_gains(self, network, dict species_index not None):
        """What screening expects of a new edge, at [donor, recipient] in the order of the edges."""
        cdef Binary binary = Binary(network, species_index)
        if len(species_index) != self.species_count or binary.net.leaves != self.species_count:
            raise ValueError("The criterion is for other species.")
        if self.parameters.net != NULL or not binary.strictly_binary:
            raise ValueError("A fresh criterion and a binary network are needed.")
        cdef double[:, ::1] gain = np.zeros((2 * binary.net.size, 2 * binary.net.size))
        self.screen(&binary.net, &gain[0, 0])
        self.parameters.net, self.tape.count = NULL, 0
        edges = [binary.edge_of[index] for index in range(binary.edge_count)]
        return gain.base[np.ix_(edges, edges)]

    cdef int focus(self, const Net* net) except -1 nogil:
        # Moves cut the spans, which slows all later sums. Once that has cost as much as a new
        # table would, the species are put in order again.
        cdef double triples = pair_row(self.species_count, 0) * self.species_count / 3.0
        if self.sums.prefix == NULL or self.extra_boxes > BOXES_PER_TRIPLE * triples:
            self.ancestry.load(net, self.species_count)
            self.sums.arrange(self.ancestry)
            self.sums.tabulate()
            self.extra_boxes = 0
        return 0

    cdef int screen(self, const Net* net, double* gain) except -1 nogil:
        self.restart(net)
        self.screener.rank_edges(net, self.tape, self.sums, gain)
        self.compile(net)
        self.evaluate(True)
        credit_stretching(self.parameters, gain, 2 * net.size)
        return 1

    cdef double evaluate(self, bint with_slopes) except? 1 nogil:
        self.tape.forward(CONSTANTS)
        cdef double score = weighted_logs(
            self.tape.count, self.tape.weights, self.tape.values, self.tape.adjoints
        )
        if with_slopes:
            self.tape.backward()
        return score

    cdef bint impossible(self) noexcept nogil:
        return has_impossible(self.tape.count, self.tape.weights, self.tape.values)

    cdef int restart(self, const Net* net) except -1 nogil:
        self.ancestry.load(net, self.species_count)
        self.parameters.start(net)
        self.tape.restart()
        return 0

    cdef int compile(self, const Net* net) except -1 nogil:
        cdef int rank, u, v
        self.restart(net)
        if self.sums.prefix == NULL:
            self.sums.arrange(self.ancestry)
        self.find_spans()
        cdef const Place* places = self.ancestry.places
        for rank in range(net.size - 1, -1, -1):
            u = places[rank].first_dominated
            while u != NONE:
                v = places[u].next_dominated
                while v != NONE:
                    self.add_third_members(u, v)
                    v = places[v].next_dominated
                u = places[u].next_dominated
        return 0

    cdef int add_third_members(self, int u, int v) except -1 nogil:
        """Completes two nodes of one dominator with a later one, or with one from further up."""
        cdef const Place* places = self.ancestry.places
        cdef int w = places[v].next_dominated
        cdef int passed = v
        while True:
            while w != NONE:
                if w != passed:
                    self.add_classes(u, v, w)
                w = places[w].next_dominated
            passed = places[passed].dominator
            if places[passed].dominator == NONE:
                return 0
            w = places[places[passed].dominator].first_dominated

    cdef int add_classes(self, int u, int v, int w) except -1 nogil:
        """Splits a node that lies above another into the nodes that it dominates."""
        if reaches(self.ancestry, v, u) or reaches(self.ancestry, v, w):
            u, v = v, u
        elif reaches(self.ancestry, w, u) or reaches(self.ancestry, w, v):
            u, w = w, u
        elif not (reaches(self.ancestry, u, v) or reaches(self.ancestry, u, w)):
            return self.add_class(u, v, w)
        u = self.ancestry.places[u].first_dominated
        while u != NONE:
            self.add_classes(u, v, w)
            u = self.ancestry.places[u].next_dominated
        return 0

    cdef int add_class(self, int u, int v, int w) except -1 nogil:
        cdef double[3] counts = [0, 0, 0]
        cdef int[3] odd_one
        cdef int j, k, i = self.first_span[u]
        while i != NONE:
            j = self.first_span[v]
            while j != NONE:
                k = self.first_span[w]
                while k != NONE:
                    self.sums.add(&self.spans[i], &self.spans[j], &self.spans[k], counts)
                    self.extra_boxes += 1
                    k = self.spans[k].next
                j = self.spans[j].next
            i = self.spans[i].next
        self.extra_boxes -= 1
        self.tape.resolve(u, v, w, odd_one)
        cdef double* weights = self.tape.weights
        for i in range(3):
            weights[odd_one[i]] += counts[i]
        return 0

    cdef int find_spans(self) except -1 nogil:
        """For each node, the leaves that it dominates, as spans of the current order."""
        cdef int size = self.ancestry.size
        cdef int position, rank, newest
        self.arena.reserve(&self.first_span, size * sizeof(int))
        for rank in range(size):
            self.first_span[rank] = NONE
        self.span_count = 0
        for position in range(self.species_count):
            self.arena.reserve(&self.spans, (self.span_count + size) * sizeof(Span))
            rank = self.ancestry.rank[self.sums.species_at[position]]
            while rank != NONE:
                newest = self.first_span[rank]
                if newest != NONE and self.spans[newest].stop == position:
                    self.spans[newest].stop += 1
                else:
                    self.spans[self.span_count] = Span(position, position + 1, newest)
                    self.first_span[rank] = self.span_count
                    self.span_count += 1
                rank = self.ancestry.places[rank].dominator
        return 0

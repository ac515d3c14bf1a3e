"""The pseudo-likelihood of a network: triples fall into classes that share one probability."""

cimport cython

from phylonet_py._core.network.ancestry cimport Ancestry
from phylonet_py._core.triples.block_sums cimport BlockSums
from phylonet_py._core.triples.class_counts cimport ClassCounts
from phylonet_py._core.triples.classes cimport Classes
from phylonet_py._core.triples.pair_rows cimport PairRows
from phylonet_py._core.support.control cimport Control
from phylonet_py._core.fitting.fitter cimport SmoothCriterion
from phylonet_py._core.fitting.logs cimport has_impossible, weighted_logs
from phylonet_py._core.network.net cimport Binary, Net
from phylonet_py._core.fitting.parameters cimport Parameters
from phylonet_py._core.triples.screening cimport Screen, credit_stretching
from phylonet_py._core.triples.triple_counts cimport pair_row
from phylonet_py._core.triples.triple_tape cimport TripleTape

import numpy as np

from phylonet_py.tuning import TUNING

cdef double BOXES_PER_TRIPLE = TUNING.boxes_per_triple


@cython.final
cdef class PseudoLikelihood(SmoothCriterion):
    cdef double max_length
    cdef BlockSums sums
    cdef Ancestry ancestry
    cdef TripleTape tape
    cdef PairRows rows
    cdef ClassCounts counts
    cdef Classes classes
    cdef Screen screener
    cdef object once

    def __init__(self, counts, double max_length, Control control not None):
        self.control = control
        self.max_length = max_length
        self.sums = counts if isinstance(counts, BlockSums) else BlockSums(counts)
        self.species_count = self.sums.species
        self.parameters = Parameters(max_length)
        self.ancestry = Ancestry()
        self.tape = TripleTape(self.ancestry, self.parameters)
        self.rows = PairRows(self.tape)
        self.counts = ClassCounts(self.sums, self.ancestry)
        self.classes = Classes(self.counts, self.rows)
        self.screener = Screen(TripleTape(self.ancestry, self.parameters))

    def twin(self):
        return PseudoLikelihood(self.sums, self.max_length, self.control)

    def share(self, once):
        self.once = once

    def _ordered_sums(self):
        """New sums, tabulated in the order of the network in focus."""
        cdef BlockSums sums = BlockSums(self.sums.table)
        with nogil:
            sums.arrange(self.ancestry)
            sums.tabulate()
        return sums

    def probabilities(self):
        """The table of all triple probabilities, for the network compiled and last evaluated."""
        cdef int species = self.species_count
        cdef double[:, ::1] table = np.zeros((pair_row(species, 0), species))
        cdef int* rank = self.ancestry.rank
        cdef int[3] odd_one
        cdef int a, b, c
        for a in range(species if self.tape.count else 0):
            self.control.poll()
            for b in range(a):
                for c in range(b):
                    self.tape.resolve(rank[a], rank[b], rank[c], odd_one)
                    table[pair_row(b, c), a] = self.tape.values[odd_one[0]]
                    table[pair_row(a, c), b] = self.tape.values[odd_one[1]]
                    table[pair_row(a, b), c] = self.tape.values[odd_one[2]]
        return table.base

    def class_probabilities(self):
        """As last evaluated, the probability of each class of triples that has a count."""
        cdef TripleTape tape = self.tape
        cdef PairRows rows = self.rows
        on_tape = [tape.values[i] for i in range(tape.count) if tape.weights[i] > 0]
        in_rows = [rows.values[i] for i in range(rows.entries) if rows.weights[i] > 0]
        return np.array(on_tape + in_rows)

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
        if self.sums.prefix == NULL or self.counts.extra_boxes > BOXES_PER_TRIPLE * triples:
            self.ancestry.load(net, self.species_count)
            self.counts.extra_boxes = 0
            with gil:
                if self.sums.prefix == NULL and self.once is not None:
                    self.sums.borrow(self.once(self._ordered_sums))
                else:
                    self.sums.lender, self.sums.prefix = None, NULL
                    self.sums.borrow(self._ordered_sums())
        return 0

    cdef int screen(self, const Net* net, double* gain) except -1 nogil:
        self.restart(net)
        self.screener.rank_edges(net, self.sums, gain)
        self.compile(net)
        self.evaluate(True)
        credit_stretching(self.parameters, gain, 2 * net.size)
        return 1

    cdef double evaluate(self, bint with_slopes) except? 1 nogil:
        self.tape.forward()
        self.rows.forward()
        cdef double score = weighted_logs(
            self.tape.count, self.tape.weights, self.tape.values, self.tape.adjoints
        )
        score += weighted_logs(
            self.rows.count, self.rows.weights, self.rows.values, self.rows.adjoints
        )
        if with_slopes:
            self.parameters.clear_slopes()
            self.rows.backward()
            self.tape.backward()
        return score

    cdef bint impossible(self) noexcept nogil:
        if has_impossible(self.tape.count, self.tape.weights, self.tape.values):
            return True
        return has_impossible(self.rows.count, self.rows.weights, self.rows.values)

    cdef int restart(self, const Net* net) except -1 nogil:
        self.ancestry.load(net, self.species_count)
        self.parameters.start(net)
        self.tape.restart()
        return 0

    cdef int compile(self, const Net* net) except -1 nogil:
        self.restart(net)
        if self.sums.prefix == NULL:
            self.sums.arrange(self.ancestry)
        return self.classes.compile()

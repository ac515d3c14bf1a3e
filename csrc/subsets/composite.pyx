"""The refined score: quintets, and the triples of another criterion, with one set of parameters.

The subsets may also be quartets.
"""

cimport cython

from phylonet_py._core.fitting.fitter cimport SmoothCriterion
from phylonet_py._core.fitting.logs cimport has_impossible, weighted_logs
from phylonet_py._core.fitting.parameters cimport Parameters
from phylonet_py._core.network.net cimport Net
from phylonet_py._core.subsets.quintet_tape cimport QuintetTape
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.control cimport Control

import numpy as np


@cython.final
cdef class Composite(SmoothCriterion):
    cdef Arena arena
    cdef SmoothCriterion triples  # may be None
    cdef const int[:, ::1] subsets
    cdef const double[:, ::1] counts
    cdef double max_length
    cdef QuintetTape tape
    cdef int* value_of  # per subset and topology

    def __init__(
        self,
        SmoothCriterion triples,
        const int[:, ::1] subsets not None,
        const double[:, ::1] counts not None,
        int species,
        double max_length,
        Control control not None,
    ):
        shapes = subsets.shape[1], counts.shape[1], counts.shape[0] - subsets.shape[0]
        if shapes not in ((5, 15, 0), (4, 3, 0)) or not np.isin(subsets, range(species)).all():
            raise ValueError("Each subset needs 5 species and 15 counts, or 4 and 3.")
        self.arena = Arena()
        self.triples, self.subsets, self.counts = triples, subsets, counts
        self.species_count, self.max_length, self.control = species, max_length, control
        self.parameters = Parameters(max_length) if triples is None else triples.parameters
        self.tape = QuintetTape(self.parameters)
        self.value_of = <int*> self.arena.take(counts.shape[0] * counts.shape[1] * sizeof(int))

    def twin(self):
        triples = self.triples and self.triples.twin()
        return Composite(
            triples, self.subsets, self.counts, self.species_count, self.max_length, self.control
        )

    def share(self, once):
        if self.triples is not None:
            self.triples.share(once)

    def subset_probabilities(self):
        """Per subset and topology, for the network compiled and last evaluated."""
        cdef double[::1] table = np.zeros(self.subsets.shape[0] * self.counts.shape[1])
        cdef Py_ssize_t cell
        for cell in range(table.shape[0]):
            table[cell] = self.tape.values[self.value_of[cell]]
        return table.base.reshape(-1, self.counts.shape[1])

    cdef int focus(self, const Net* net) except -1 nogil:
        return 0 if self.triples is None else self.triples.focus(net)

    cdef int compile(self, const Net* net) except -1 nogil:
        cdef Py_ssize_t subset, topology
        cdef int* values
        cdef double* weights
        if self.triples is None:
            self.parameters.start(net)
        else:
            self.triples.compile(net)
        self.tape.restart(net, self.species_count)
        for subset in range(self.subsets.shape[0]):
            values = self.value_of + subset * self.counts.shape[1]
            self.tape.resolve(&self.subsets[subset, 0], self.subsets.shape[1], values)
            weights = self.tape.weights
            for topology in range(self.counts.shape[1]):
                weights[values[topology]] += self.counts[subset, topology]
        return 0

    cdef double evaluate(self, bint with_slopes) except? 1 nogil:
        cdef double score = 0
        if self.triples is None:
            self.parameters.clear_slopes()
        else:
            score = self.triples.evaluate(with_slopes)
        self.tape.forward()
        score += weighted_logs(
            self.tape.count, self.tape.weights, self.tape.values, self.tape.adjoints
        )
        if with_slopes:
            self.tape.backward()
        return score

    cdef bint impossible(self) noexcept nogil:
        if self.triples is not None and self.triples.impossible():
            return True
        return has_impossible(self.tape.count, self.tape.weights, self.tape.values)

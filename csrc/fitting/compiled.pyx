"""One user's network compiled under a smooth criterion, to be scored again and again."""

cimport cython
from libc.math cimport INFINITY, exp, expm1, isnan, log

from phylonet_py._core.fitting.criterion cimport converge
from phylonet_py._core.fitting.fitter cimport SmoothCriterion
from phylonet_py._core.network.net cimport NONE, Binary, Net, gamma_of
from phylonet_py._core.fitting.parameters cimport Variable, gamma_key, is_gamma, length_key

from threading import RLock

import numpy as np

from phylonet_py.errors import InputError, LimitError
from phylonet_py.limits import MAX_NETWORK_NODES


@cython.final
cdef class CompiledNetwork:
    """Lengths and gammas are arrays in the order of `network.edges`; None keeps the last ones.

    A gamma counts only on an edge into a reticulation. Threads that share an object take turns.
    """

    cdef SmoothCriterion criterion
    cdef Binary binary
    cdef readonly object network
    cdef Py_ssize_t edge_count
    cdef bint* pinned
    cdef object lock

    def __cinit__(self, SmoothCriterion criterion not None, network, dict species_index not None):
        self.criterion = criterion
        self.binary = Binary(network, species_index)
        self.network = network
        self.edge_count = min(len(network.edges), self.binary.edge_count)
        if len(species_index) != criterion.species_count or criterion.parameters is None:
            raise ValueError("The criterion is for other species.")
        if criterion.parameters.net != NULL:
            raise ValueError("The criterion already holds a network.")
        if self.binary.net.size > MAX_NETWORK_NODES:
            raise LimitError(f"A network may have at most {MAX_NETWORK_NODES:,} nodes.")
        self.lock = RLock()
        self.pinned = <bint*> self.binary.arena.take(2 * self.binary.net.size * sizeof(bint))
        criterion.parameters.net = &self.binary.net
        with nogil:
            criterion.compile(&self.binary.net)

    def score(self, lengths=None, gammas=None):
        with self.lock:
            return self.evaluate(lengths, gammas, False)

    def gradient(self, lengths=None, gammas=None):
        """The slopes of the score in each length and each gamma, as two arrays.

        When one gamma of a reticulation rises, the other falls with it.
        """
        with self.lock:
            self.evaluate(lengths, gammas, True)
            return self.slopes()

    def fit(self, lengths, gammas):
        """Fits from these values, to convergence. Returns the lengths, the gammas and the score."""
        with self.lock:
            return self.fitted(lengths, gammas)

    def informative(self):
        """Per edge, whether its length enters the score."""
        with self.lock:
            return [
                self.parameter(length_key(self.binary.edge_of[index])) != NULL
                for index in range(self.edge_count)
            ]

    cdef tuple slopes(self):
        cdef double[:, ::1] slopes = np.zeros((2, self.edge_count))
        cdef Variable* item
        cdef int index, edge
        for index in range(self.edge_count):
            edge = self.binary.edge_of[index]
            item = self.parameter(length_key(edge))
            if item != NULL:
                slopes[0, index] = -item.value * item.slope
            item = self.parameter(gamma_key(edge >> 1))
            if item != NULL:
                slopes[1, index] = -item.slope if edge & 1 else item.slope
        return slopes.base[0], slopes.base[1]

    cdef tuple fitted(self, lengths, gammas):
        cdef Net* net = &self.binary.net
        cdef int index, edge
        net.score = self.evaluate(lengths, gammas, False)
        self.criterion.parameters.store(net)
        # The edges that resolve a polytomy are not the user's, and stay at length 0.
        for index in range(self.edge_count, self.binary.edge_count):
            self.pinned[self.binary.edge_of[index]] = True
        self.criterion.parameters.pinned = self.pinned
        net.score = max(net.score, -1e9)
        with nogil:
            converge(self.criterion, net)
        edges = [self.binary.edge_of[index] for index in range(self.edge_count)]
        lengths = [0.0 - log(net.nodes[edge >> 1].apart[edge & 1]) for edge in edges]
        gammas = [gamma_of(net, edge) for edge in edges]
        return lengths, gammas, self.evaluate(lengths, gammas, False)

    cdef Variable* parameter(self, int key) noexcept:
        cdef int index = self.criterion.parameters.index_of[key]
        return NULL if index == NONE else &self.criterion.parameters.items[index]

    cdef double evaluate(self, lengths, gammas, bint with_slopes) except? 1:
        cdef Variable* item
        cdef int index, edge
        if lengths is not None:
            self.assign(lengths, self.binary.length)
        if gammas is not None:
            self.assign(gammas, self.binary.gamma)
        for index in range(self.criterion.parameters.count):
            item = &self.criterion.parameters.items[index]
            edge = item.key >> 1
            if is_gamma(item.key):
                item.value, item.complement = self.binary.gamma[edge], self.binary.gamma[edge + 1]
                if not (0 <= item.value <= 1 and 0 <= item.complement <= 1):
                    raise self.refusal(edge, "an inheritance probability from 0 to 1")
            elif self.binary.length[edge] >= 0:
                item.value = exp(-self.binary.length[edge])
                item.complement = 1 - item.value
                if item.complement < 0.01:
                    item.complement = -expm1(-self.binary.length[edge])
            elif isnan(self.binary.length[edge]):
                raise self.refusal(edge, "a branch length")
            else:
                raise self.refusal(edge, "a branch length that is not negative")
        cdef double score = self.criterion.evaluate(with_slopes)
        return -INFINITY if self.criterion.impossible() else score

    cdef int assign(self, values, double* per_edge) except -1:
        cdef const double[::1] given = np.ascontiguousarray(values, dtype=np.float64)
        cdef Py_ssize_t index
        if given.shape[0] != self.edge_count:
            raise InputError(f"Expected one number for each of the {self.edge_count} edges.")
        for index in range(self.edge_count):
            per_edge[self.binary.edge_of[index]] = given[index]
        return 0

    cdef object refusal(self, int edge, str needed):
        network = self.binary.network
        cdef int index = 0
        while self.binary.edge_of[index] != edge:
            index += 1
        described = network.describe_edge(network.edges[index])
        return InputError(f"The network's {described} needs {needed}.")

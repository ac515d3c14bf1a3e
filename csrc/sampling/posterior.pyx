"""The posterior density of networks: the prior times a smooth criterion."""

cimport cython
from libc.math cimport exp, log, log1p

from phylonet_py._core.fitting.parameters cimport is_gamma
from phylonet_py._core.network.net cimport Node, copy_net, reticulations, to_network
from phylonet_py._core.network.point cimport Point, point_of
from phylonet_py._core.sampling.prior cimport count_prior, length_prior, set_rates
from phylonet_py._core.sampling.state cimport is_canonical, make_room, renumber

import numpy as np

cdef enum:
    FEWEST_COMPILED = 4
    MOST_COMPILED = 2048  # looking one up must cost less than evaluating it


@cython.final
cdef class Posterior:
    """`allowance(count)` says how many topologies may stay compiled, when `count` are.

    `rescore` is for a likelihood that no kernel gives: a pair of the species and a function of a
    Network. The criterion then only names the variables and gives their slopes.
    """

    def __cinit__(
        self,
        SmoothCriterion criterion not None,
        int max_reticulations,
        double poisson_mean,
        allowance=None,
        rescore=None,
    ):
        self.arena = Arena()
        self.criterion, self.allowance, self.rescore = criterion, allowance, rescore
        self.twins = []
        self.leaves, self.max_reticulations = criterion.species_count, max_reticulations
        if self.leaves < 2 or not 0 <= max_reticulations <= 10_000:
            raise ValueError("No network has so many leaves and reticulations.")
        self.capacity = 2 * self.leaves - 1 + 2 * max_reticulations
        self.compiled = <Compiled*> self.arena.take(MOST_COMPILED * sizeof(Compiled))
        self.order = <int*> self.arena.take(2 * self.capacity * sizeof(int))
        self.words = <uint64_t*> self.arena.take(2 * self.capacity * sizeof(uint64_t))
        self.count_prior = <double*> self.arena.take((max_reticulations + 1) * sizeof(double))
        for count in range(max_reticulations + 1):
            self.count_prior[count] = count_prior(self.leaves, count, poisson_mean)
        make_room(&self.probe, self.arena, self.capacity)
        resize(self, FEWEST_COMPILED)

    def key(self, point):
        """Equal for equal topologies, and None for one with a symmetry."""
        self.receive(&self.probe, point)
        return self.probe.key if is_canonical(self.probe.key) else None

    def logits(self, point):
        """Of each exp(-length) and gamma that the likelihood depends on."""
        self.receive(&self.probe, point)
        with nogil:
            self.load(&self.probe)
        values = np.array([
            value_of(&self.probe.net, self.variables[index].key)[0]
            for index in range(self.variable_count)
        ]).clip(1e-9, 1 - 1e-9)
        return np.log(values / (1 - values))

    def densities(self, point, const double[:, ::1] logits not None):
        """At each row of logits on the point's topology, the log density and its gradient.

        The other lengths are integrated out.
        """
        cdef State* state = &self.probe
        cdef double[::1] heights = np.zeros(logits.shape[0])
        cdef double[:, ::1] slopes = np.zeros((logits.shape[0], logits.shape[1]))
        cdef Py_ssize_t row
        self.receive(state, point)
        with nogil:
            self.load(state)
            if logits.shape[1] != self.variable_count:
                raise ValueError("One logit for each variable is needed.")
            for row in range(logits.shape[0]):
                self.criterion.control.check()
                heights[row] = density(self, state, logits[row], slopes[row])
        return heights.base, slopes.base

    def at(self, point, const double[::1] logits not None):
        """The point's topology with these logits."""
        self.densities(point, np.array([logits]))
        return point_of(&self.probe.net)

    cdef bint adopt(self, State* state, const Net* net) noexcept nogil:
        if not renumber(state, net, self.order, self.words):
            return False
        self.weigh(state)
        return True

    cdef void weigh(self, State* state) noexcept nogil:
        set_rates(state, self.order)
        state.prior = self.count_prior[reticulations(&state.net)] + length_prior(state)

    cdef int load(self, const State* state) except -1 nogil:
        if self.compiled[self.active].key != state.key:
            self.active = find(self, state.key)
        if self.compiled[self.active].key != state.key:
            compile_anew(self, state)
        cdef void* criterion = self.compiled[self.active].criterion
        self.clock += 1
        self.compiled[self.active].last_used = self.clock
        self.variables = (<SmoothCriterion> criterion).parameters.items
        self.variable_count = (<SmoothCriterion> criterion).parameters.count
        self.index_of = (<SmoothCriterion> criterion).parameters.index_of
        return 0

    cdef int score(self, State* state, bint with_slopes) except -1 nogil:
        cdef Variable* variable
        cdef int index
        self.load(state)
        for index in range(self.variable_count):
            variable = &self.variables[index]
            variable.value = value_of(&state.net, variable.key)[0]
            variable.complement = 1 - variable.value
        cdef void* criterion = self.compiled[self.active].criterion
        state.net.score = (<SmoothCriterion> criterion).evaluate(with_slopes)
        if self.rescore is not None and not with_slopes:
            with gil:
                species, score = self.rescore
                state.net.score = score(to_network(&state.net, species))
        return 0

    cdef int receive(self, State* state, point) except -1:
        cdef const Net* net = &(<Point?> point).net
        if net.leaves != self.leaves or net.size > self.capacity or not self.adopt(state, net):
            raise ValueError("The network does not belong to this posterior.")
        return 0


cdef double density(
    Posterior self, State* state, const double[::1] logits, double[::1] slopes
) except? 1 nogil:
    # A variable v has the prior v ** (rate - 1), and its logit has the Jacobian v * (1 - v).
    cdef int index, key
    cdef double value, rate
    for index in range(self.variable_count):
        value_of(&state.net, self.variables[index].key)[0] = 1 / (1 + exp(-logits[index]))
    self.weigh(state)
    self.score(state, True)
    cdef double height = state.net.score + self.count_prior[reticulations(&state.net)]
    for index in range(2 * state.net.size):
        height -= log(state.rate[index])
    for index in range(self.variable_count):
        key, value = self.variables[index].key, self.variables[index].value
        rate = 1 if is_gamma(key) else state.rate[key >> 1]
        height += log(rate) + rate * log(value) + log1p(-value)
        slopes[index] = (self.variables[index].slope * value + rate) * (1 - value) - value
    return height


cdef int find(Posterior self, uint64_t key) noexcept nogil:
    """The place of that topology, or else of the one unused for longest."""
    cdef int place, oldest = 0
    for place in range(self.compiled_count):
        if self.compiled[place].key == key:
            return place
    for place in range(self.compiled_count):
        if self.compiled[place].last_used < self.compiled[oldest].last_used:
            oldest = place
    return oldest


cdef int compile_anew(Posterior self, const State* state) except -1 nogil:
    if self.allowance is not None:
        with gil:
            resize(self, min(self.allowance(self.compiled_count), self.compiled_count + 1))
        self.active = find(self, state.key)
    cdef Compiled* compiled = &self.compiled[self.active]
    compiled.key = 0  # in case compiling is stopped
    copy_net(&compiled.net, &state.net)
    (<SmoothCriterion> compiled.criterion).compile(&compiled.net)
    compiled.key = state.key
    return 0


cdef int resize(Posterior self, int count) except -1:
    cdef Compiled* compiled
    count = min(max(count, FEWEST_COMPILED), MOST_COMPILED)
    self.compiled_count, self.active = min(self.compiled_count, count), 0
    del self.twins[self.compiled_count:]
    while self.compiled_count < count:
        twin = <SmoothCriterion?> self.criterion.twin()
        compiled = &self.compiled[self.compiled_count]
        self.arena.reserve(&compiled.net.nodes, self.capacity * sizeof(Node))
        compiled.key, compiled.last_used, compiled.criterion = 0, 0, <void*> twin
        self.twins.append(twin)
        self.compiled_count += 1
    return 0

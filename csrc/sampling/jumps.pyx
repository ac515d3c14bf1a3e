"""Independence proposals from approximations to the posterior on its best topologies."""

from libc.math cimport exp, log, log1p, pow

from phylonet_py._core.fitting.parameters cimport is_gamma
from phylonet_py._core.network.net cimport Node, copy_net, is_edge
from phylonet_py._core.sampling.posterior cimport value_of
from phylonet_py._core.sampling.prior cimport length_prior
from phylonet_py._core.sampling.state cimport apart_of, is_canonical, length_of
from phylonet_py._core.support.rng cimport uniform


cdef class Jumps:
    def __cinit__(self, Posterior posterior not None, list modes not None):
        """Each mode is a Point, its centre, its factor and its share; the shares sum to 1."""
        cdef const double[::1] centre
        cdef const double[:, ::1] factor
        cdef State* state = &posterior.probe
        cdef Mode* mode
        cdef double share, total = 0
        cdef int row, column, count
        self.arena = Arena()
        self.modes = <Mode*> self.arena.take(len(modes) * sizeof(Mode))
        for point, centre, factor, share in modes:
            posterior.receive(state, point)
            posterior.load(state)
            count = posterior.variable_count
            if not count == centre.shape[0] == factor.shape[0] == factor.shape[1]:
                raise ValueError("One logit for each variable is needed.")
            if self.find(state.key) != NULL or not is_canonical(state.key):
                raise ValueError("A network must have one way to be drawn.")
            total += share
            mode = &self.modes[self.count]
            mode.key, mode.count = state.key, count
            mode.log_scale, mode.shares_so_far = log(share), total
            mode.net.nodes = <Node*> self.arena.take(state.net.size * sizeof(Node))
            copy_net(&mode.net, &state.net)
            mode.variables = <int*> self.arena.take(count * sizeof(int))
            mode.centre = <double*> self.arena.take(count * (count + 1) * sizeof(double))
            mode.factor = mode.centre + count
            for row in range(count):
                mode.variables[row], mode.centre[row] = posterior.variables[row].key, centre[row]
                mode.log_scale += log(factor[row, row])
                for column in range(row, count):
                    mode.factor[row * count + column] = factor[row, column]
            self.count += 1

    cdef const Mode* find(self, uint64_t key) noexcept nogil:
        cdef int index
        for index in range(self.count):
            if self.modes[index].key == key:
                return &self.modes[index]
        return NULL

    cdef const Mode* draw(
        self, State* state, Posterior posterior, double* work, uint64_t* random
    ) noexcept nogil:
        cdef const Mode* mode = self.modes
        cdef double entry, chosen = uniform(random)
        cdef int row, column, edge
        while mode.shares_so_far < chosen and mode < self.modes + self.count - 1:
            mode += 1
        for row in range(mode.count - 1, -1, -1):
            entry = log(1 / uniform(random) - 1)
            for column in range(row + 1, mode.count):
                entry -= mode.factor[row * mode.count + column] * work[column]
            work[row] = entry / mode.factor[row * mode.count + row]

        # The gammas come first, since they decide the rates of the lengths.
        state.key = mode.key
        copy_net(&state.net, &mode.net)
        for row in range(state.net.leaves, state.net.size):
            state.net.nodes[row].gamma = uniform(random)
        set_variables(mode, &state.net, work)
        posterior.weigh(state)
        for edge in range(2 * state.net.size):
            if is_edge(&state.net, edge):
                entry = uniform(random)
                if state.rate[edge] > 1:
                    entry = pow(entry, 1 / state.rate[edge])
                apart_of(&state.net, edge)[0] = entry
        set_variables(mode, &state.net, work)
        posterior.weigh(state)
        return mode


cdef double log_chance(const Mode* mode, State* state, double* work) noexcept nogil:
    cdef double value, entry, rate
    cdef double total = mode.log_scale + length_prior(state)
    cdef int row, column, key
    total -= length_of(&state.net, 2 * state.net.root)
    for row in range(2 * state.net.size):
        if state.rate[row] > 1:
            total += log(state.rate[row])
    for row in range(mode.count - 1, -1, -1):
        key = mode.variables[row]
        value = value_of(&state.net, key)[0]
        work[row] = log(value / (1 - value)) - mode.centre[row]
        # Takes back the prior that was counted for a length, and changes variable from the logit.
        rate = 1 if is_gamma(key) else state.rate[key >> 1]
        total -= log(rate * (1 - value)) + rate * log(value)
        entry = 0
        for column in range(row, mode.count):
            entry += mode.factor[row * mode.count + column] * work[column]
        total -= abs(entry) + 2 * log1p(exp(-abs(entry)))
    return total


cdef void set_variables(const Mode* mode, Net* net, const double* offsets) noexcept nogil:
    cdef int row
    for row in range(mode.count):
        value_of(net, mode.variables[row])[0] = 1 / (1 + exp(-mode.centre[row] - offsets[row]))

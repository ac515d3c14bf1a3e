"""The recursion over where three lineages are. docs/search.md derives it."""

from libc.string cimport memset

from phylonet_py._core.network.ancestry cimport Place, advanced
from phylonet_py._core.network.net cimport NONE
from phylonet_py._core.fitting.parameters cimport Variable, gamma_key, is_gamma, length_key, use
from phylonet_py._core.support.dispatch cimport flattened


cdef class TripleTape:
    def __cinit__(self, Ancestry ancestry not None, Parameters parameters not None):
        self.arena = Arena()
        self.ancestry = ancestry
        self.parameters = parameters
        grow_tape(self)
        grow_states(self)
        self.values[THIRD] = 1.0 / 3

    cdef int restart(self) except -1 nogil:
        self.count, self.blend_count = CONSTANTS, 0
        self.arena.reserve(&self.stage_sizes, 3 * self.ancestry.size * sizeof(int))
        memset(self.stage_sizes, 0, 3 * self.ancestry.size * sizeof(int))
        memset(self.weights, 0, CONSTANTS * sizeof(double))
        self.state_count = 0
        self.stamp = self.stamp % 2000000000 + 1
        if self.stamp == 1:
            memset(self.states, 0, self.state_slots * sizeof(State))
        return 0

    cdef int resolve(self, int u, int v, int w, int* odd_one) except -1 nogil:
        return resolve(self, u, v, w, odd_one)

    cdef int finish(self) except -1 nogil:
        cdef int* starts = self.stage_sizes
        cdef int stage, size, index, stop = 0
        self.arena.reserve(&self.sorted, self.blend_count * sizeof(Blend))
        self.arena.reserve(&self.stages, self.parameters.count * sizeof(Stage))
        self.stage_count = 0
        for stage in range(3 * self.ancestry.size - 1, -1, -1):
            if starts[stage]:
                size, starts[stage] = starts[stage], stop
                stop += size
                self.stages[self.stage_count] = Stage(parameter_of(self, stage), stop)
                self.stage_count += 1
        for index in range(self.blend_count):
            stage = self.blends[index].stage
            self.sorted[starts[stage]] = self.blends[index]
            starts[stage] += 1
        return 0

    cdef void forward(self) noexcept nogil:
        run_forward(self)

    cdef void backward(self) noexcept nogil:
        run_backward(self)


cdef inline void choose(double* values, Blend blend, Variable gamma) noexcept nogil:
    values[blend.result] = (
        gamma.value * values[blend.first] + gamma.complement * values[blend.second]
    )


cdef inline void cross(double* values, Blend blend, Variable apart) noexcept nogil:
    values[blend.result] = apart.value * values[blend.first]
    values[blend.result + 1] = apart.value * values[blend.second] + apart.complement


cdef flattened run_forward(TripleTape tape) noexcept nogil:
    cdef double* values = tape.values
    cdef const Blend* blends = tape.sorted
    cdef Variable item
    cdef Py_ssize_t stage, index, start, stop = 0
    for stage in range(tape.stage_count):
        item = tape.parameters.items[tape.stages[stage].parameter]
        start, stop = stop, tape.stages[stage].stop
        if is_gamma(item.key):
            for index in range(start, stop):
                choose(values, blends[index], item)
        else:
            for index in range(start, stop):
                cross(values, blends[index], item)
    return 0


cdef flattened run_backward(TripleTape tape) noexcept nogil:
    cdef double* adjoints = tape.adjoints
    cdef const double* values = tape.values
    cdef const Blend* blends = tape.sorted
    cdef Variable* item
    cdef Blend blend
    cdef double value, complement, adjoint, of_major, slope, at_zero
    cdef Py_ssize_t stage, index, start
    for stage in range(tape.stage_count - 1, -1, -1):
        item = &tape.parameters.items[tape.stages[stage].parameter]
        value, complement, slope, at_zero = item.value, item.complement, 0, 0
        start = tape.stages[stage - 1].stop if stage else 0
        if is_gamma(item.key):
            for index in range(tape.stages[stage].stop - 1, start - 1, -1):
                blend = blends[index]
                adjoint = adjoints[blend.result]
                slope += adjoint * (values[blend.first] - values[blend.second])
                at_zero += adjoint * values[blend.second]
                adjoints[blend.first] += adjoint * value
                adjoints[blend.second] += adjoint * complement
        else:
            for index in range(start, tape.stages[stage].stop):
                blend = blends[index]
                adjoint, of_major = adjoints[blend.result], adjoints[blend.result + 1]
                slope += adjoint * values[blend.first] + of_major * (values[blend.second] - 1)
                at_zero += of_major
                adjoints[blend.first] += adjoint * value
                adjoints[blend.second] += of_major * value
        item.slope += slope
        item.usage += at_zero + value * slope
    return 0


cdef int resolve(TripleTape tape, int u, int v, int w, int* odd_one) except -1 nogil:
    u, v, w = beside(tape, u, v, w), beside(tape, v, u, w), beside(tape, w, u, v)
    cdef int at_u = (u > v) + (u > w)
    cdef int at_v = (v >= u) + (v > w)
    cdef int low = min(u, v, w), high = max(u, v, w)
    cdef int[3] found
    resolve_in_order(tape, low, u + v + w - low - high, high, found)
    odd_one[0] = found[at_u]
    odd_one[1] = found[at_v]
    odd_one[2] = found[3 - at_u - at_v]
    return 0


cdef inline int resolve_pair(TripleTape tape, int pair, int w, int* odd_one) except -1 nogil:
    """As `resolve`, for two lineages at one node. They wait there, which saves most of the work."""
    w = advanced(tape.ancestry, w, &pair, 1)
    if w >= pair:
        return resolve_in_order(tape, pair, pair, w, odd_one)
    resolve_in_order(tape, w, pair, pair, odd_one)
    odd_one[0], odd_one[2] = odd_one[2], odd_one[0]
    return 0


cdef inline int resolve_in_order(
    TripleTape tape, int low, int middle, int high, int* odd_one
) except -1 nogil:
    if low == high:
        odd_one[0] = odd_one[1] = odd_one[2] = THIRD
        return 0
    cdef uint64_t key = <uint64_t> low << 42 | <uint64_t> middle << 21 | high
    cdef State* state = slot_of(tape, key)
    if state.stamp == tape.stamp:
        odd_one[0], odd_one[1], odd_one[2] = state.odd_one[0], state.odd_one[1], state.odd_one[2]
        return 0
    if low == middle:
        move_pair(tape, low, high, odd_one)
    else:
        move_one(tape, low, middle, high, odd_one)
    if 6 * tape.state_count > tape.state_slots:
        grow_states(tape)
    tape.state_count += 1
    slot_of(tape, key)[0] = State(key, tape.stamp, [odd_one[0], odd_one[1], odd_one[2]])
    return 0


cdef inline int beside(TripleTape tape, int rank, int second, int third) noexcept nogil:
    cdef int[2] others = [second, third]
    return advanced(tape.ancestry, rank, others, 2)


cdef int move_one(TripleTape tape, int hybrid, int v, int w, int* odd_one) except -1 nogil:
    cdef const Place* place = &tape.ancestry.places[hybrid]
    cdef int[3] first, second
    resolve(tape, place.parent[0], v, w, first)
    resolve(tape, place.parent[1], v, w, second)
    return blend_states(tape, hybrid, first, second, odd_one)


cdef int move_pair(TripleTape tape, int rank, int w, int* odd_one) except -1 nogil:
    cdef const Place* place = &tape.ancestry.places[rank]
    if place.parent[1] == NONE:
        return share_edge(tape, rank, 0, w, odd_one)
    cdef int[3] both_first, both_second, parted, given_first, given_second
    share_edge(tape, rank, 0, w, both_first)
    share_edge(tape, rank, 1, w, both_second)
    resolve(tape, place.parent[0], place.parent[1], w, parted)
    blend_states(tape, rank, both_first, parted, given_first)
    parted[0], parted[1] = parted[1], parted[0]
    blend_states(tape, rank, parted, both_second, given_second)
    # The two lineages are alike, so they share one value.
    odd_one[0] = odd_one[1] = blend(tape, rank, given_first[0], given_second[0])
    odd_one[2] = blend(tape, rank, given_first[2], given_second[2])
    return 0


cdef int share_edge(TripleTape tape, int rank, int side, int w, int* odd_one) except -1 nogil:
    """Two lineages take one edge. If they coalesce on it, the third is the odd one out."""
    cdef int[3] apart
    resolve_pair(tape, tape.ancestry.places[rank].parent[side], w, apart)
    if tape.count + 2 > tape.capacity:
        grow_tape(tape)
    cdef Blend made = add_blend(tape, 3 * rank + 1 + side, apart[0], apart[2], 2)
    cross(tape.values, made, tape.parameters.items[parameter_of(tape, made.stage)])
    odd_one[0] = odd_one[1] = made.result
    odd_one[2] = made.result + 1
    return 0


cdef int blend_states(
    TripleTape tape, int rank, const int* first, const int* second, int* odd_one
) except -1 nogil:
    odd_one[0] = blend(tape, rank, first[0], second[0])
    odd_one[1] = blend(tape, rank, first[1], second[1])
    if first[2] == first[1] and second[2] == second[1]:
        odd_one[2] = odd_one[1]
    else:
        odd_one[2] = blend(tape, rank, first[2], second[2])
    return 0


cdef inline int blend(TripleTape tape, int rank, int first, int second) except -1 nogil:
    if first == second:
        return first
    if tape.count + 2 > tape.capacity:
        grow_tape(tape)
    cdef Blend made = add_blend(tape, 3 * rank, first, second, 1)
    choose(tape.values, made, tape.parameters.items[parameter_of(tape, made.stage)])
    return made.result


cdef inline Blend add_blend(
    TripleTape tape, int stage, int first, int second, int results
) noexcept nogil:
    cdef Blend made = Blend(tape.count, first, second, stage)
    tape.blends[tape.blend_count] = made
    tape.blend_count += 1
    tape.stage_sizes[stage] += 1
    tape.weights[made.result] = tape.weights[made.result + 1] = 0
    tape.count += results
    return made


cdef inline int parameter_of(TripleTape tape, unsigned stage) noexcept nogil:
    cdef int node = tape.ancestry.places[stage // 3].node, side = stage % 3 - 1
    return use(tape.parameters, gamma_key(node) if side < 0 else length_key(2 * node + side))


cdef inline State* slot_of(TripleTape tape, uint64_t key) noexcept nogil:
    cdef size_t slot = (key * 0x9E3779B97F4A7C15ULL) >> 36
    cdef State* state
    while True:
        state = &tape.states[slot & (tape.state_slots - 1)]
        if state.stamp != tape.stamp or state.key == key:
            return state
        slot += 1


cdef int grow_tape(TripleTape tape) except -1 nogil:
    cdef size_t capacity = tape.arena.grown(tape.capacity)
    tape.arena.reserve(&tape.blends, capacity * sizeof(Blend))
    tape.arena.reserve(&tape.values, capacity * sizeof(double))
    tape.arena.reserve(&tape.weights, capacity * sizeof(double))
    tape.arena.reserve(&tape.adjoints, capacity * sizeof(double))
    tape.capacity = capacity
    return 0


cdef int grow_states(TripleTape tape) except -1 nogil:
    cdef State* old = tape.states
    cdef int slot, old_slots = tape.state_slots
    cdef int slots = max(256, 4 * old_slots)
    tape.states = <State*> tape.arena.take(slots * sizeof(State))
    tape.state_slots = slots
    for slot in range(old_slots):
        if old[slot].stamp == tape.stamp:
            slot_of(tape, old[slot].key)[0] = old[slot]
    tape.arena.release(old)
    return 0

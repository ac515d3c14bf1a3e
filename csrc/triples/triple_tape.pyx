"""The recursion over where three lineages are. docs/search.md derives it."""

from libc.string cimport memset

from phylonet_py._core.network.ancestry cimport Place, reaches
from phylonet_py._core.network.net cimport NONE
from phylonet_py._core.fitting.parameters cimport Variable, gamma_key, length_key, use


cdef class TripleTape:
    def __cinit__(self, Ancestry ancestry not None, Parameters parameters not None):
        self.arena = Arena()
        self.ancestry = ancestry
        self.parameters = parameters
        grow_tape(self)
        grow_states(self)
        self.values[ZERO], self.values[ONE], self.values[THIRD] = 0, 1, 1.0 / 3

    cdef void restart(self) noexcept nogil:
        self.count = CONSTANTS
        memset(self.weights, 0, CONSTANTS * sizeof(double))
        self.state_count = 0
        self.stamp = self.stamp % 2000000000 + 1
        if self.stamp == 1:
            memset(self.states, 0, self.state_slots * sizeof(State))

    cdef int resolve(self, int u, int v, int w, int* odd_one) except -1 nogil:
        return resolve(self, u, v, w, odd_one)

    cdef void forward(self, int start) noexcept nogil:
        cdef const Variable* items = self.parameters.items
        cdef double* values = self.values
        cdef Blend blend
        cdef int index
        for index in range(start, self.count):
            blend = self.blends[index]
            values[index] = (
                items[blend.parameter].value * values[blend.first]
                + items[blend.parameter].complement * values[blend.second]
            )

    cdef void backward(self) noexcept nogil:
        cdef Variable* items = self.parameters.items
        cdef double* adjoints = self.adjoints
        cdef const double* values = self.values
        cdef const Blend* blends = self.blends
        cdef Variable* item
        cdef Blend blend
        cdef double adjoint, slope, usage, to_first, to_second
        cdef Py_ssize_t index
        for index in range(self.parameters.count):
            items[index].slope = items[index].usage = 0
        for index in range(self.count - 1, CONSTANTS - 1, -1):
            blend = blends[index]
            adjoint = adjoints[index]
            item = &items[blend.parameter]
            # All reads come first, so that none waits for a write.
            slope = item.slope + adjoint * (values[blend.first] - values[blend.second])
            usage = item.usage + adjoint * values[index]
            to_first = adjoints[blend.first] + adjoint * item.value
            to_second = adjoints[blend.second] + adjoint * item.complement
            item.slope, item.usage = slope, usage
            adjoints[blend.first] = to_first
            adjoints[blend.second] = to_second


cdef int resolve(TripleTape tape, int u, int v, int w, int* odd_one) except -1 nogil:
    u = advanced(tape.ancestry, u, v, w)
    v = advanced(tape.ancestry, v, u, w)
    w = advanced(tape.ancestry, w, u, v)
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
    w = advanced(tape.ancestry, w, pair, pair)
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


cdef inline int advanced(Ancestry ancestry, int rank, int second, int third) noexcept nogil:
    """Moves a lineage up until it must wait for another one, or choose a parent that matters."""
    cdef const Place* place
    while not (reaches(ancestry, rank, second) or reaches(ancestry, rank, third)):
        place = &ancestry.places[rank]
        if place.parent[1] != NONE:
            if reaches(ancestry, place.dominator, second):
                break
            if reaches(ancestry, place.dominator, third):
                break
        rank = place.dominator
    return rank


cdef int move_one(TripleTape tape, int hybrid, int v, int w, int* odd_one) except -1 nogil:
    cdef const Place* place = &tape.ancestry.places[hybrid]
    cdef int[3] first, second
    resolve(tape, place.parent[0], v, w, first)
    resolve(tape, place.parent[1], v, w, second)
    return blend_states(tape, gamma_key(place.node), first, second, odd_one)


cdef int move_pair(TripleTape tape, int rank, int w, int* odd_one) except -1 nogil:
    cdef const Place* place = &tape.ancestry.places[rank]
    if place.parent[1] == NONE:
        return share_edge(tape, place, 0, w, odd_one)
    cdef int key = gamma_key(place.node)
    cdef int[3] both_first, both_second, parted, given_first, given_second
    share_edge(tape, place, 0, w, both_first)
    share_edge(tape, place, 1, w, both_second)
    resolve(tape, place.parent[0], place.parent[1], w, parted)
    blend_states(tape, key, both_first, parted, given_first)
    parted[0], parted[1] = parted[1], parted[0]
    blend_states(tape, key, parted, both_second, given_second)
    # The two lineages are alike, so they share one value.
    odd_one[0] = odd_one[1] = blend(tape, key, given_first[0], given_second[0])
    odd_one[2] = blend(tape, key, given_first[2], given_second[2])
    return 0


cdef int share_edge(
    TripleTape tape, const Place* place, int side, int w, int* odd_one
) except -1 nogil:
    """Two lineages take one edge. If they coalesce on it, the third is the odd one out."""
    cdef int key = length_key(2 * place.node + side)
    cdef int[3] apart
    resolve_pair(tape, place.parent[side], w, apart)
    odd_one[0] = odd_one[1] = blend(tape, key, apart[0], ZERO)
    odd_one[2] = blend(tape, key, apart[2], ONE)
    return 0


cdef int blend_states(
    TripleTape tape, int key, const int* first, const int* second, int* odd_one
) except -1 nogil:
    odd_one[0] = blend(tape, key, first[0], second[0])
    odd_one[1] = blend(tape, key, first[1], second[1])
    if first[2] == first[1] and second[2] == second[1]:
        odd_one[2] = odd_one[1]
    else:
        odd_one[2] = blend(tape, key, first[2], second[2])
    return 0


cdef inline int blend(TripleTape tape, int key, int first, int second) except -1 nogil:
    if first == second:
        return first
    if tape.count == tape.capacity:
        grow_tape(tape)
    tape.blends[tape.count] = Blend(use(tape.parameters, key), first, second)
    tape.weights[tape.count] = 0
    tape.count += 1
    return tape.count - 1


cdef inline State* slot_of(TripleTape tape, uint64_t key) noexcept nogil:
    cdef size_t slot = (key * 0x9E3779B97F4A7C15ULL) >> 36
    cdef State* state
    while True:
        state = &tape.states[slot & (tape.state_slots - 1)]
        if state.stamp != tape.stamp or state.key == key:
            return state
        slot += 1


cdef int grow_tape(TripleTape tape) except -1 nogil:
    cdef size_t capacity = min(256 + 2 * <size_t> tape.capacity, 1 << 30)
    if capacity == <size_t> tape.capacity:
        with gil:
            raise MemoryError()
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

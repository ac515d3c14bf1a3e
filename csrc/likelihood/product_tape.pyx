"""Sums of products with their gradient, for the full likelihood."""

from libc.math cimport NAN, log, log1p
from libc.string cimport memcpy, memset

from phylonet_py._core.network.net cimport NONE, is_hybrid
from phylonet_py._core.fitting.parameters cimport Variable, gamma_key, length_key, use
from phylonet_py._core.likelihood.transitions cimport fill_transitions, pairs
from phylonet_py._core.support.wide cimport Number, assign, narrowed, plus, scaled, times

from phylonet_py.errors import LimitError
from phylonet_py.limits import ALWAYS_AFFORDABLE, available_memory

cdef size_t SMALL = ALWAYS_AFFORDABLE
cdef size_t LARGEST = (<size_t> 6) << 30  # keeps every index within an int


cdef int refuse_growth(size_t size, size_t used) except -1 with gil:
    # Several arrays grow at about the same time, and other threads may be growing theirs.
    if size > LARGEST or 4 * size > available_memory():
        raise LimitError(
            f"The full likelihood has taken {used / 1e9:.1f} GB and would run out of memory. Its "
            "cost grows exponentially with tips, polytomies and lineages below reticulations; "
            "use fewer of those, or the pseudo-likelihood."
        )
    return 0


cdef int grow_affordably(Arena arena, void* slot, size_t size) except -1 nogil:
    if size > SMALL:
        refuse_growth(size, arena.used)
    return arena.reserve(slot, size)


cdef class ProductTape:
    def __cinit__(self, Arena arena not None, Parameters parameters not None):
        self.arena = arena
        self.parameters = parameters

    cdef int restart(self) except -1 nogil:
        cdef int edge
        self.value_count = self.product_count = self.crossing_count = 0
        self.constant(0)
        self.constant(1)
        self.edge_count = 2 * self.parameters.net.size
        self.arena.reserve(&self.edges, self.edge_count * sizeof(EdgeCrossings))
        for edge in range(self.edge_count):
            if edge >= self.edge_room:
                self.edges[edge].value = NULL
            self.edges[edge].last, self.edges[edge].most = NONE, 0
            self.edges[edge].filled_for[0] = NAN
        self.edge_room = max(self.edge_room, self.edge_count)
        return 0

    cdef int constant(self, double value) except -1 nogil:
        return new_value(self, value)

    cdef int crossing(self, int edge, int entering, int leaving) except -1 nogil:
        cdef EdgeCrossings* here = &self.edges[edge]
        cdef int held = here.most * (here.most + 1) // 2, needed = entering * (entering + 1) // 2
        if needed > held:
            self.arena.reserve(&here.value, needed * sizeof(int))
            memset(here.value + held, 0, (needed - held) * sizeof(int))
            here.most = entering
        cdef int* value = &here.value[needed - entering + leaving - 1]
        if value[0] == ZERO:
            value[0] = new_crossing(self, edge, entering, leaving)
        return value[0]

    cdef int add_product(self, int total, int left, int right) except -1 nogil:
        if left == ZERO or right == ZERO:
            return total
        if total == ZERO:
            total = new_value(self, 0)
        reserve_affordably(self.arena, &self.products, (self.product_count + 1) * sizeof(Product))
        self.products[self.product_count] = Product(total, left, right)
        self.product_count += 1
        return total

    cdef int forward(self, bint clear_adjoints=True) except -1 nogil:
        cdef size_t size = self.value_count * sizeof(double)
        cdef int edge
        for edge in range(self.edge_count):
            if self.edges[edge].last != NONE and has_changed(self, edge):
                fill_crossings(self, edge, self.initial)
        reserve_affordably(self.arena, &self.values, size)
        multiply(self, <double*> memcpy(self.values, self.initial, size))
        return clear(self, &self.adjoints) if clear_adjoints else 0

    cdef void backward(self) noexcept nogil:
        run_backward(self, self.values, self.adjoints)

    cdef int forward_wide(self) except -1 nogil:
        cdef int index
        reserve_affordably(self.arena, &self.wide_values, self.value_count * sizeof(Wide))
        for index in range(self.value_count):
            assign(&self.wide_values[index], self.initial[index])
        for index in range(self.edge_count):
            if self.edges[index].last != NONE:
                fill_crossings(self, index, self.wide_values)
        multiply(self, self.wide_values)
        return clear(self, &self.wide_adjoints)

    cdef void backward_wide(self) noexcept nogil:
        run_backward(self, self.wide_values, self.wide_adjoints)


cdef int new_crossing(ProductTape tape, int edge, int entering, int leaving) except -1 nogil:
    cdef bint hybrid = is_hybrid(tape.parameters.net, edge >> 1)
    if entering == 1 and not hybrid:
        return ONE
    if hybrid:
        use(tape.parameters, gamma_key(edge >> 1))
    if entering > 1:
        use(tape.parameters, length_key(edge))
    cdef int value = new_value(tape, 0)
    new_value(tape, 0)
    new_value(tape, 0)
    tape.arena.reserve(&tape.crossings, (tape.crossing_count + 1) * sizeof(Crossing))
    cdef EdgeCrossings* here = &tape.edges[edge]
    tape.crossings[tape.crossing_count] = Crossing(value, edge, entering, leaving, here.last)
    here.last, here.filled_for[0] = tape.crossing_count, NAN
    tape.crossing_count += 1
    return value


cdef bint has_changed(ProductTape tape, int edge) noexcept nogil:
    """Whether the edge's parameters differ from those of the last call."""
    cdef double* known = tape.edges[edge].filled_for
    cdef const Variable* item
    cdef double value, complement
    cdef bint changed = False
    cdef int kind
    for kind in range(2):
        item = parameter(tape, gamma_key(edge >> 1) if kind else length_key(edge))
        value = 0.0 if item == NULL else item.value
        complement = 0.0 if item == NULL else item.complement
        changed |= known[2 * kind] != value or known[2 * kind + 1] != complement
        known[2 * kind], known[2 * kind + 1] = value, complement
    return changed


cdef int clear(ProductTape tape, Number** adjoints) except -1 nogil:
    reserve_affordably(tape.arena, adjoints, tape.value_count * sizeof(Number))
    memset(adjoints[0], 0, tape.value_count * sizeof(Number))
    return 0


cdef void multiply(ProductTape tape, Number* values) noexcept nogil:
    cdef Product product
    cdef int index
    for index in range(tape.product_count):
        product = tape.products[index]
        values[product.total] = plus(
            values[product.total], times(values[product.left], values[product.right])
        )


cdef void run_backward(ProductTape tape, Number* values, Number* adjoints) noexcept nogil:
    cdef Variable* item
    cdef Crossing* crossing
    cdef Product product
    cdef Number adjoint
    cdef double expected
    cdef int index
    for index in range(tape.product_count - 1, -1, -1):
        product = tape.products[index]
        adjoint = adjoints[product.total]
        adjoints[product.left] = plus(adjoints[product.left], times(adjoint, values[product.right]))
        if product.right != ONE:
            adjoints[product.right] = plus(
                adjoints[product.right], times(adjoint, values[product.left])
            )
    tape.parameters.clear_slopes()
    for index in range(tape.crossing_count):
        crossing = &tape.crossings[index]
        adjoint = adjoints[crossing.value]
        expected = narrowed(times(adjoint, values[crossing.value]))
        item = parameter(tape, length_key(crossing.edge))
        if item != NULL:
            item.slope += bounded(narrowed(times(adjoint, values[crossing.value + 1])))
            item.usage += expected * (
                pairs(crossing.leaving) + crossing.entering - crossing.leaving
            )
        item = parameter(tape, gamma_key(crossing.edge >> 1))
        if item != NULL:
            item.slope += bounded(narrowed(times(adjoint, values[crossing.value + 2])))
            item.usage += expected * crossing.entering


cdef inline double bounded(double slope) noexcept nogil:
    """At a gamma of 0, the closed edge can explain a locus better by more than a double holds."""
    return min(max(slope, -1e150), 1e150)


cdef inline int new_value(ProductTape tape, double initial) except -1 nogil:
    reserve_affordably(tape.arena, &tape.initial, (tape.value_count + 1) * sizeof(double))
    tape.initial[tape.value_count] = initial
    tape.value_count += 1
    return tape.value_count - 1


cdef inline Variable* parameter(ProductTape tape, int key) noexcept nogil:
    cdef int index = tape.parameters.index_of[key]
    if index == NONE:
        return NULL
    return &tape.parameters.items[index]


cdef int fill_crossings(ProductTape tape, int edge, Number* values) except -1 nogil:
    cdef const Variable* apart = parameter(tape, length_key(edge))
    cdef const Variable* choice = parameter(tape, gamma_key(edge >> 1))
    cdef Crossing* crossing
    cdef double length = 0, gamma = 1, per_apart = 0
    cdef Number others, by_length
    cdef int lineages, most = tape.edges[edge].most, index = tape.edges[edge].last
    if apart != NULL:
        length = -log(apart.value) if apart.value < 0.5 else -log1p(-apart.complement)
        per_apart = 1 / max(apart.value, 1e-300)
    if choice != NULL:
        gamma = choice.complement if edge & 1 else choice.value
    cdef int size = (most + 1) * (most + 1) + 1
    tape.arena.reserve(&tape.table, 2 * size * sizeof(Number))
    cdef Number* table = <Number*> tape.table
    fill_transitions(most, length, table, table + size)

    cdef Number* cell
    cdef Number* value
    while index != NONE:
        crossing = &tape.crossings[index]
        cell = table + crossing.entering * (most + 1) + crossing.leaving
        by_length = scaled(cell[0], pairs(crossing.leaving))
        if crossing.leaving < crossing.entering:
            by_length = plus(by_length, scaled(cell[1], -pairs(crossing.leaving + 1)))
        assign(&others, 1)
        for _ in range(crossing.entering - 1 if choice != NULL else 0):
            others = scaled(others, gamma)
        for lineages in range(crossing.leaving + 1, crossing.entering + 1):
            others = scaled(others, 1 / pairs(lineages))
        value = values + crossing.value
        value[0] = scaled(times(others, cell[0]), gamma)
        value[1] = scaled(times(others, by_length), gamma * per_apart)
        value[2] = scaled(times(others, cell[0]), (-1 if edge & 1 else 1) * crossing.entering)
        index = crossing.next
    return 0

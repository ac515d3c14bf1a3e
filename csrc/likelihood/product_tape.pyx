"""Sums of products with their gradient, for the full likelihood."""

from libc.math cimport log, log1p
from libc.string cimport memset

from phylonet_py._core.support.arena cimport capacity_of
from phylonet_py._core.network.net cimport NONE, is_hybrid
from phylonet_py._core.fitting.parameters cimport Variable, gamma_key, length_key, use
from phylonet_py._core.likelihood.transitions cimport fill_transitions, pairs
from phylonet_py._core.support.wide cimport Number, assign, narrowed, plus, scaled, times

from phylonet_py.errors import LimitError
from phylonet_py.limits import available_memory

cdef size_t SMALL = 16 << 20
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


cdef int reserve_affordably(Arena arena, void* slot, size_t size) except -1 nogil:
    if size <= capacity_of((<void**> slot)[0]):
        return 0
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
        self.arena.reserve(&self.last_crossing, self.edge_count * sizeof(int))
        for edge in range(self.edge_count):
            self.last_crossing[edge] = NONE
        return 0

    cdef int constant(self, double value) except -1 nogil:
        return new_value(self, value)

    cdef int crossing(self, int edge, int entering, int leaving) except -1 nogil:
        cdef bint hybrid = is_hybrid(self.parameters.net, edge >> 1)
        if entering == 1 and not hybrid:
            return ONE
        cdef int index = self.last_crossing[edge]
        while index != NONE:
            if self.crossings[index].entering == entering:
                if self.crossings[index].leaving == leaving:
                    return self.crossings[index].value
            index = self.crossings[index].next
        if hybrid:
            use(self.parameters, gamma_key(edge >> 1))
        if entering > 1:
            use(self.parameters, length_key(edge))
        index = self.crossing_count
        self.crossing_count += 1
        self.arena.reserve(&self.crossings, self.crossing_count * sizeof(Crossing))
        self.crossings[index] = Crossing(
            new_value(self, 0), edge, entering, leaving, self.last_crossing[edge]
        )
        new_value(self, 0)
        new_value(self, 0)
        self.last_crossing[edge] = index
        return self.crossings[index].value

    cdef int add_product(self, int total, int left, int right) except -1 nogil:
        if left == ZERO or right == ZERO:
            return total
        if total == ZERO:
            total = new_value(self, 0)
        reserve_affordably(self.arena, &self.products, (self.product_count + 1) * sizeof(Product))
        self.products[self.product_count] = Product(total, left, right)
        self.product_count += 1
        return total

    cdef int forward(self) except -1 nogil:
        return run_forward(self, &self.values, &self.adjoints)

    cdef void backward(self) noexcept nogil:
        run_backward(self, self.values, self.adjoints)

    cdef int forward_wide(self) except -1 nogil:
        return run_forward(self, &self.wide_values, &self.wide_adjoints)

    cdef void backward_wide(self) noexcept nogil:
        run_backward(self, self.wide_values, self.wide_adjoints)


cdef int run_forward(ProductTape tape, Number** value_slot, Number** adjoint_slot) except -1 nogil:
    cdef size_t size = tape.value_count * sizeof(Number)
    reserve_affordably(tape.arena, value_slot, size)
    reserve_affordably(tape.arena, adjoint_slot, size)
    cdef Number* values = value_slot[0]
    cdef Product product
    cdef int index
    memset(adjoint_slot[0], 0, size)
    for index in range(tape.value_count):
        assign(&values[index], tape.initial[index])
    for index in range(tape.edge_count):
        if tape.last_crossing[index] != NONE:
            fill_crossings(tape, index, values)
    for index in range(tape.product_count):
        product = tape.products[index]
        values[product.total] = plus(
            values[product.total], times(values[product.left], values[product.right])
        )
    return 0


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
        adjoints[product.right] = plus(
            adjoints[product.right], times(adjoint, values[product.left])
        )
    for index in range(tape.parameters.count):
        item = &tape.parameters.items[index]
        item.slope = item.usage = 0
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
    cdef int most = 1, index = tape.last_crossing[edge]
    while index != NONE:
        most = max(most, tape.crossings[index].entering)
        index = tape.crossings[index].next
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
    index = tape.last_crossing[edge]
    while index != NONE:
        crossing = &tape.crossings[index]
        cell = table + crossing.entering * (most + 1) + crossing.leaving
        by_length = scaled(cell[0], pairs(crossing.leaving))
        if crossing.leaving < crossing.entering:
            by_length = plus(by_length, scaled(cell[1], -pairs(crossing.leaving + 1)))
        assign(&others, 1)
        for _ in range(crossing.entering - 1 if choice != NULL else 0):
            others = scaled(others, gamma)
        value = values + crossing.value
        value[0] = scaled(times(others, cell[0]), gamma)
        value[1] = scaled(times(others, by_length), gamma * per_apart)
        value[2] = scaled(times(others, cell[0]), (-1 if edge & 1 else 1) * crossing.entering)
        index = crossing.next
    return 0

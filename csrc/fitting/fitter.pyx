"""Projected L-BFGS, preconditioned by the step that EM would take."""

from libc.math cimport INFINITY

from phylonet_py._core.fitting.parameters cimport Variable, is_gamma

# How many times its predicted gain a fit is still credited with when set against a rival.
cdef double OPTIMISM = 12
# A fit this many times its predicted gain above the rival needs no more digits.
cdef double DECISIVE = 300
cdef int HALVINGS = 20


cdef struct Climb:
    double* origin     # the point that the step starts from
    double* slope      # there
    double* scale      # 0 for a parameter held at its bound
    double* direction


cdef class SmoothCriterion(Criterion):
    def __cinit__(self):
        self.workspace = Arena()

    cdef int compile(self, const Net* net) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef double evaluate(self, bint with_slopes) except? 1 nogil:
        with gil:
            raise NotImplementedError

    cdef bint impossible(self) noexcept nogil:
        return False

    cdef int fit(self, Net* net, const FitLimits* limits) except -1 nogil:
        self.compile(net)
        cdef int size = self.parameters.count
        self.workspace.reserve(&self.vectors, (4 + 2 * MEMORY) * size * sizeof(double))
        cdef double* free = self.vectors
        cdef Climb climb = Climb(free, free + size, free + 2 * size, free + 3 * size)
        cdef History history
        history.size = size
        history.count = history.newest = 0
        history.stretch = 1
        history.steps = free + 4 * size
        history.drops = history.steps + MEMORY * size

        cdef double score = self.evaluate(limits.rounds > 0)
        cdef double predicted, reached, gained = 0, outlook
        cdef bint abandoned = False
        for _ in range(limits.rounds):
            self.control.check()
            start_step(self.parameters, &climb)
            predicted = choose_direction(&history, &climb)
            outlook = max(predicted, 0.3 * gained)
            if outlook < limits.tolerance:
                break
            if limits.rival > -INFINITY and DECISIVE * outlook < score - limits.rival:
                break
            if score + OPTIMISM * outlook < limits.rival:
                abandoned = True
                break
            reached = line_search(self, &climb, score)
            if reached == -INFINITY:
                if history.count == 0:
                    break
                history.count, history.stretch = 0, 1
                self.evaluate(True)
                continue
            gained, score = reached - score, reached
            remember(&history, self.parameters, &climb)
        self.parameters.store(net)
        net.score = score
        return abandoned


cdef void start_step(Parameters parameters, Climb* climb) noexcept nogil:
    cdef Variable* item
    cdef double spread
    cdef int index
    for index in range(parameters.count):
        item = &parameters.items[index]
        climb.origin[index] = item.value
        climb.slope[index] = item.slope
        # EM's step vanishes at a bound; the floors let a parameter leave one.
        if is_gamma(item.key):
            spread = max(item.value * item.complement, 0.002)
        else:
            spread = max(item.value, 1e-4) * max(item.complement, 0.3)
        climb.scale[index] = spread / (item.usage + 1e-30)
        if item.slope >= 0 and item.value >= 1:
            climb.scale[index] = 0
        if item.slope <= 0 and item.value <= item.least:
            climb.scale[index] = 0
        if item.usage <= 0:
            climb.scale[index] = 0
        elif climb.scale[index] * abs(item.slope) > 1:
            climb.scale[index] = 1 / abs(item.slope)


cdef inline double dot(int size, const double* left, const double* right) noexcept nogil:
    cdef double even = 0, odd = 0
    cdef int pair
    for pair in range(size >> 1):
        even += left[2 * pair] * right[2 * pair]
        odd += left[2 * pair + 1] * right[2 * pair + 1]
    return even + odd + (left[size - 1] * right[size - 1] if size & 1 else 0.0)


cdef inline void add_scaled(int size, double* total, double by, const double* term) noexcept nogil:
    cdef int index
    for index in range(size):
        total[index] += by * term[index]


cdef double choose_direction(History* history, Climb* climb) noexcept nogil:
    """The two-loop recursion. Returns the gain that a whole step would give on a straight slope."""
    cdef int size = history.size
    cdef double* direction = climb.direction
    cdef double[MEMORY] shares
    cdef double share
    cdef int index, age, slot
    for index in range(size):
        direction[index] = climb.slope[index] if climb.scale[index] else 0.0
    for age in range(history.count):
        slot = (history.newest + MEMORY - age) % MEMORY
        share = history.inverse_product[slot] * dot(size, history.steps + slot * size, direction)
        shares[age] = share
        add_scaled(size, direction, -share, history.drops + slot * size)
    for index in range(size):
        direction[index] *= history.stretch * climb.scale[index]
    for age in range(history.count - 1, -1, -1):
        slot = (history.newest + MEMORY - age) % MEMORY
        share = history.inverse_product[slot] * dot(size, history.drops + slot * size, direction)
        add_scaled(size, direction, shares[age] - share, history.steps + slot * size)
    for index in range(size):
        if not climb.scale[index]:
            direction[index] = 0
    return dot(size, direction, climb.slope)


cdef double line_search(SmoothCriterion criterion, Climb* climb, double score) except? 1 nogil:
    """Backtracks along the projected direction. On failure: minus infinity, at the origin."""
    cdef double length = 1, promised, reached
    for _ in range(HALVINGS):
        promised = move_along(criterion.parameters, climb, length)
        if promised <= 0:
            length *= 0.3
            continue
        reached = criterion.evaluate(True)
        if reached > score + 1e-4 * promised:
            return reached
        if promised < 1e-15 * abs(score):
            break
        length *= min(max(0.5 * promised / (promised - (reached - score)), 0.1), 0.5)
    move_along(criterion.parameters, climb, 0)
    return -INFINITY


cdef double move_along(Parameters parameters, const Climb* climb, double length) noexcept nogil:
    cdef double value, promised = 0
    cdef int index
    for index in range(parameters.count):
        value = climb.origin[index] + length * climb.direction[index]
        # The score can fall like a logarithm towards 0, so a bound there is approached in steps.
        if not is_gamma(parameters.items[index].key):
            value = max(value, 0.02 * climb.origin[index])
        value = min(max(value, parameters.items[index].least), 1.0)
        parameters.items[index].value = value
        parameters.items[index].complement = 1 - value
        promised += (value - climb.origin[index]) * climb.slope[index]
    return promised


cdef void remember(History* history, Parameters parameters, Climb* climb) noexcept nogil:
    cdef int size = history.size
    cdef int index, slot = (history.newest + 1) % MEMORY
    cdef double* step = history.steps + slot * size
    cdef double* drop = history.drops + slot * size
    cdef double product, curvature = 0
    for index in range(size):
        step[index] = parameters.items[index].value - climb.origin[index]
        drop[index] = climb.slope[index] - parameters.items[index].slope if step[index] else 0.0
        curvature += drop[index] * drop[index] * climb.scale[index]
    product = dot(size, step, drop)
    if product <= 0 or curvature <= 0:
        # Not concave here, so there is no curvature to learn; take longer steps instead.
        history.count = min(history.count, MEMORY - 1)
        history.stretch = min(history.stretch * 3, 1e6)
        return
    history.newest = slot
    history.count = min(history.count + 1, MEMORY)
    history.inverse_product[slot] = 1 / product
    history.stretch = product / curvature

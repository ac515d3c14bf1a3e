"""Projected L-BFGS, preconditioned by the step that EM would take."""

from libc.math cimport INFINITY

from phylonet_py._core.fitting.parameters cimport Variable, is_gamma
from phylonet_py._core.support.dispatch cimport flattened
from phylonet_py._core.support.lanes cimport LANES, ZEROS, Lanes, total_of

from phylonet_py.tuning import TUNING

cdef double OPTIMISM = TUNING.optimism
cdef double DECISIVE_LEAD = TUNING.decisive_lead
cdef double MOMENTUM = TUNING.momentum
cdef double SUFFICIENT_GAIN = TUNING.sufficient_gain
cdef double DEEPEST_CUT = TUNING.step_cuts[0]
cdef double MILDEST_CUT = TUNING.step_cuts[1]
cdef int MOST_STEP_CUTS = TUNING.most_step_cuts
cdef double STEP_GROWTH = TUNING.step_growth
cdef double MOST_STEP_GROWTH = TUNING.most_step_growth
cdef double LEAST_GAMMA_SPREAD = TUNING.least_gamma_spread
cdef double LEAST_APART_SPREAD = TUNING.least_apart_spread
cdef double LEAST_COALESCED_SPREAD = TUNING.least_coalesced_spread
cdef double LEAST_APART_KEPT = TUNING.least_apart_kept


cdef struct Step:
    double* origin     # the point that the step starts from
    double* slope      # there
    double* scale      # 0 for a parameter held at its bound
    double* direction
    double predicted   # the gain of a whole step on a straight slope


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
        # Vectors are padded with zeros to whole lanes.
        cdef int size = (self.parameters.count // LANES + 1) * LANES
        self.workspace.reserve(&self.vectors, (4 + 2 * MEMORY) * size * sizeof(double))
        cdef double* free = self.vectors
        cdef int vector
        for vector in range(4 + 2 * MEMORY):
            (<Lanes*> (free + (vector + 1) * size))[-1] = ZEROS
        cdef Step step = Step(free, free + size, free + 2 * size, free + 3 * size, 0)
        cdef History history
        history.size = size
        history.count = history.newest = 0
        history.stretch = 1
        history.steps = free + 4 * size
        history.drops = history.steps + MEMORY * size

        cdef double score = self.evaluate(limits.rounds > 0)
        cdef double reached, gained = 0, outlook
        cdef bint abandoned = False
        for _ in range(limits.rounds):
            self.control.check()
            start_step(self.parameters, &step)
            choose_direction(&history, &step)
            outlook = max(step.predicted, MOMENTUM * gained)
            if outlook < limits.tolerance:
                break
            if limits.rival > -INFINITY and DECISIVE_LEAD * outlook < score - limits.rival:
                break
            if score + OPTIMISM * outlook < limits.rival:
                abandoned = True
                break
            reached = line_search(self, &step, score)
            if reached == -INFINITY:
                if history.count == 0:
                    break
                history.count, history.stretch = 0, 1
                self.evaluate(True)
                continue
            gained, score = reached - score, reached
            remember(&history, self.parameters, &step)
        self.parameters.store(net)
        net.score = score
        return abandoned


cdef flattened start_step(Parameters parameters, Step* step) noexcept nogil:
    cdef Variable item
    cdef double spread
    cdef bint held
    cdef int index
    for index in range(parameters.count):
        item = parameters.items[index]
        step.origin[index] = item.value
        step.slope[index] = item.slope
        if is_gamma(item.key):
            spread = max(item.value * item.complement, LEAST_GAMMA_SPREAD)
        else:
            spread = max(item.value, LEAST_APART_SPREAD)
            spread *= max(item.complement, LEAST_COALESCED_SPREAD)
        held = (item.slope >= 0) & (item.value >= 1) | (item.usage <= 0)
        held |= (item.slope <= 0) & (item.value <= item.least)
        # No step is longer than the whole range.
        step.scale[index] = spread * (not held) / max(item.usage, spread * abs(item.slope), 1e-200)
    return 0


cdef inline double dot(int size, const double* left, const double* right) noexcept nogil:
    cdef Lanes products = ZEROS
    cdef Py_ssize_t block
    for block in range(size // LANES):
        products += (<const Lanes*> left)[block] * (<const Lanes*> right)[block]
    return total_of(&products)


cdef inline void add_scaled(int size, double* total, double by, const double* term) noexcept nogil:
    cdef Py_ssize_t block
    for block in range(size // LANES):
        (<Lanes*> total)[block] += by * (<const Lanes*> term)[block]


cdef flattened choose_direction(History* history, Step* step) noexcept nogil:
    """The two-loop recursion."""
    cdef int size = history.size
    cdef double* direction = step.direction
    cdef const double* slope = step.slope
    cdef const double* scale = step.scale
    cdef double[MEMORY] shares
    cdef double share, stretch = history.stretch
    cdef Py_ssize_t index, age, slot
    for index in range(size):
        direction[index] = slope[index] * (scale[index] != 0)
    for age in range(history.count):
        slot = (history.newest + MEMORY - age) % MEMORY
        share = history.inverse_product[slot] * dot(size, history.steps + slot * size, direction)
        shares[age] = share
        add_scaled(size, direction, -share, history.drops + slot * size)
    for index in range(size):
        direction[index] *= stretch * scale[index]
    for age in range(history.count - 1, -1, -1):
        slot = (history.newest + MEMORY - age) % MEMORY
        share = history.inverse_product[slot] * dot(size, history.drops + slot * size, direction)
        add_scaled(size, direction, shares[age] - share, history.steps + slot * size)
    for index in range(size):
        direction[index] *= scale[index] != 0
    step.predicted = dot(size, direction, slope)
    return 0


cdef double line_search(SmoothCriterion criterion, Step* step, double score) except? 1 nogil:
    """Backtracks along the projected direction. On failure: minus infinity, at the origin."""
    cdef double length = 1, promised, reached, vertex
    for _ in range(MOST_STEP_CUTS):
        promised = move_along(criterion.parameters, step, length)
        if promised <= 0:
            length *= 0.5 * (DEEPEST_CUT + MILDEST_CUT)
            continue
        reached = criterion.evaluate(True)
        if reached > score + SUFFICIENT_GAIN * promised:
            return reached
        if promised < 1e-15 * abs(score):
            break
        vertex = 0.5 * promised / (promised - (reached - score))
        length *= min(max(vertex, DEEPEST_CUT), MILDEST_CUT)
    move_along(criterion.parameters, step, 0)
    return -INFINITY


cdef double move_along(Parameters parameters, const Step* step, double length) noexcept nogil:
    cdef double value, promised = 0
    cdef int index
    for index in range(parameters.count):
        value = step.origin[index] + length * step.direction[index]
        if not is_gamma(parameters.items[index].key):
            value = max(value, LEAST_APART_KEPT * step.origin[index])
        value = min(max(value, parameters.items[index].least), 1.0)
        parameters.items[index].value = value
        parameters.items[index].complement = 1 - value
        promised += (value - step.origin[index]) * step.slope[index]
    return promised


cdef flattened remember(History* history, Parameters parameters, Step* step) noexcept nogil:
    cdef int size = history.size
    cdef int index, slot = (history.newest + 1) % MEMORY
    cdef double* taken = history.steps + slot * size
    cdef double* drop = history.drops + slot * size
    cdef double product, curvature = 0
    for index in range(parameters.count):
        taken[index] = parameters.items[index].value - step.origin[index]
        drop[index] = step.slope[index] - parameters.items[index].slope if taken[index] else 0.0
        curvature += drop[index] * drop[index] * step.scale[index]
    product = dot(size, taken, drop)
    if product <= 0 or curvature <= 0:
        history.count = min(history.count, MEMORY - 1)
        history.stretch = min(history.stretch * STEP_GROWTH, MOST_STEP_GROWTH)
        return 0
    history.newest = slot
    history.count = min(history.count + 1, MEMORY)
    history.inverse_product[slot] = 1 / product
    history.stretch = product / curvature
    return 0

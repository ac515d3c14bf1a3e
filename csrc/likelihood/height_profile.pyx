"""The best height and gamma of one node, the rest of the network being fixed."""

cimport cython
from libc.math cimport INFINITY, exp, log, log1p
from libc.stdlib cimport qsort

from phylonet_py._core.likelihood.log_sums cimport NEGLIGIBLE, LogSum, add_log, empty_sum, log_of
from phylonet_py._core.likelihood.timed_trees cimport holds
from phylonet_py._core.support.rng cimport mix

cdef enum:
    LOOK_BACK = 16  # how many of a tree's last terms a new one may be merged with
    GAMMA_STEPS = 50

# A reticulation lies this far above a coalescence, for each unit of the tallest tree's height.
cdef double CLEARANCE = 1e-10


cdef struct Slopes:
    # Of the log likelihood in gamma.
    double first
    double second
    double share  # of the lineages that go left, which is where EM would step to


@cython.final
cdef class HeightProfile:
    def __cinit__(self, TimedTrees data not None):
        self.arena, self.data = Arena(), data
        self.tree_end = <int*> self.arena.take(data.count * sizeof(int))
        self.offset = <double*> self.arena.take(data.count * sizeof(double))

    cdef void begin(self, bint hybrid, double low, double high) noexcept nogil:
        self.hybrid, self.low, self.high = hybrid, low, high
        self.term_count = self.tree_start = self.step_count = 0

    cdef int add(self, const Parting* parting, double log_weight) except -1 nogil:
        cdef uint64_t key = 0
        cdef LogSum merged
        cdef int index
        if log_weight == -INFINITY:
            return 0
        for index in range(self.data.words):
            key = mix(mix(key + parting.left[index] + 1) + parting.right[index])
        for index in range(max(self.tree_start, self.term_count - LOOK_BACK), self.term_count):
            if self.terms[index].key == key:
                merged = LogSum(self.terms[index].log_weight, 1)
                add_log(&merged, log_weight)
                self.terms[index].log_weight = log_of(&merged)
                return 0
        self.arena.reserve(&self.terms, (self.term_count + 1) * sizeof(Term))
        self.arena.reserve(
            &self.steps, (self.step_count + parting.on_left + parting.on_right) * sizeof(Step)
        )
        cdef Term* term = &self.terms[self.term_count]
        term[0] = Term(
            key, log_weight, INFINITY, parting.on_left, parting.on_right, self.step_count, 0
        )
        cdef const Coalescence* event = parting.next
        cdef bint is_left
        while event.time < self.high:
            is_left = holds(parting.left, event.left)
            if is_left != holds(parting.left, event.right):
                term.ceiling = event.time
                break
            if is_left or holds(parting.right, event.left):
                self.steps[self.step_count] = Step(event.time, is_left)
                self.step_count += 1
            event += 1
        term.step_end = self.step_count
        self.term_count += 1
        return 0

    cdef void end_tree(self, int tree) noexcept nogil:
        self.tree_start = self.tree_end[tree] = self.term_count

    cdef double maximise(self, double tolerance) except? -1 nogil:
        cdef double start = bound(self, self.height, self.height)
        cdef int place = 0, count = list_heights(self)
        self.value = start
        if self.hybrid:
            fit_gamma(self, tolerance)
        else:
            # Up to the next candidate a tree node can only gain.
            while place < count - 1 and self.heights[place] < self.height:
                place += 1
            if self.heights[place] != self.height:
                self.height = self.heights[place]
                self.value = bound(self, self.height, self.height)
        cdef double most, height = self.height
        if count > 1 or self.heights[0] != height:
            most = bound(self, self.heights[0], self.heights[count - 1])
            narrow(self, 0, count - 1, most, tolerance)
        if self.hybrid and self.height != height:
            fit_gamma(self, tolerance)
        return self.value - start if self.value > start else 0.0

    cdef void factors_at_best(self, double* factors) noexcept nogil:
        cdef double[2] log_gamma = [log(self.gamma), log1p(-self.gamma)]
        cdef LogSum total
        cdef int tree, index = 0
        for tree in range(self.data.count):
            total = empty_sum()
            while index < self.tree_end[tree]:
                add_log(&total, term_bound(self, index, self.height, self.height, log_gamma))
                index += 1
            factors[tree] = log_of(&total)


cdef struct Raised:
    # A term with the node at some height.
    double shared_time  # since `low`
    int on_left
    int on_right


cdef inline Raised raised(HeightProfile profile, const Term* term, double height) noexcept nogil:
    cdef Raised state = Raised(0, term.on_left, term.on_right)
    cdef const Step* step = profile.steps + term.first_step
    while step < profile.steps + term.step_end and step.time < height:
        state.shared_time += (step.time - profile.low) * (
            state.on_right if step.on_left else state.on_left
        )
        state.on_left -= step.on_left
        state.on_right -= 1 - step.on_left
        step += 1
    state.shared_time += (height - profile.low) * state.on_left * state.on_right
    return state


cdef inline double term_bound(
    HeightProfile profile, int index, double lower, double upper, const double* log_gamma
) noexcept nogil:
    """Each factor of the term is taken at the end of the range that favours it."""
    cdef const Term* term = &profile.terms[index]
    if term.ceiling < lower:
        return -INFINITY
    cdef Raised state = raised(profile, term, min(upper, term.ceiling))
    if not profile.hybrid:
        return term.log_weight + state.shared_time
    if lower != upper and state.shared_time:
        state.shared_time = raised(profile, term, lower).shared_time
    return (
        term.log_weight - state.shared_time
        + state.on_left * log_gamma[0] + state.on_right * log_gamma[1]
    )


cdef double bound(HeightProfile profile, double lower, double upper) noexcept nogil:
    """No height in this range scores more. For a single height it is the score, less a constant."""
    cdef double[2] log_gamma = [log(profile.gamma), log1p(-profile.gamma)]
    cdef double term, value = 0
    cdef LogSum total
    cdef int locus, tree = 0, index = 0
    for locus in range(profile.data.loci):
        total = empty_sum()
        while tree < profile.data.locus_end[locus]:
            while index < profile.tree_end[tree]:
                term = term_bound(profile, index, lower, upper, log_gamma)
                add_log(&total, profile.offset[tree] + term)
                index += 1
            tree += 1
        if total.peak == -INFINITY:
            return -INFINITY
        value += profile.data.weight[locus] * log_of(&total)
    return value


cdef int lower_first(const void* one, const void* other) noexcept nogil:
    cdef double gap = (<const double*> one)[0] - (<const double*> other)[0]
    return (gap > 0) - (gap < 0)


cdef int list_heights(HeightProfile profile) except -1 nogil:
    cdef int index, count = 1, distinct = 1
    cdef double clearance = CLEARANCE * (1 + profile.data.tallest)
    profile.arena.reserve(
        &profile.heights, (1 + profile.term_count + profile.step_count) * sizeof(double)
    )
    cdef double* heights = profile.heights
    heights[0] = profile.low if profile.hybrid else highest_possible(profile)
    if profile.hybrid:
        for index in range(profile.step_count):
            heights[count] = min(profile.steps[index].time + clearance, profile.high)
            count += 1
    else:
        for index in range(profile.term_count):
            if profile.terms[index].ceiling < heights[0]:
                heights[count] = profile.terms[index].ceiling
                count += 1
    qsort(heights, count, sizeof(double), lower_first)
    for index in range(1, count):
        if heights[index] != heights[distinct - 1]:
            heights[distinct] = heights[index]
            distinct += 1
    return distinct


cdef double highest_possible(HeightProfile profile) noexcept nogil:
    """Above this height some locus has no routing left."""
    cdef double height = profile.high, of_locus
    cdef int locus, index = 0
    for locus in range(profile.data.loci):
        of_locus = profile.low
        while index < profile.tree_end[profile.data.locus_end[locus] - 1]:
            of_locus = max(of_locus, profile.terms[index].ceiling)
            index += 1
        height = min(height, of_locus)
    return height


cdef void narrow(
    HeightProfile profile, int first, int last, double most, double tolerance
) noexcept nogil:
    """Searches these candidates, none of which scores above `most`, the more hopeful half first."""
    if not most > profile.value + tolerance:
        return
    if first == last:
        profile.height, profile.value = profile.heights[first], most
        return
    cdef int middle = (first + last) // 2
    cdef double below = bound(profile, profile.heights[first], profile.heights[middle])
    cdef double above = bound(profile, profile.heights[middle + 1], profile.heights[last])
    if above > below:
        narrow(profile, middle + 1, last, above, tolerance)
    narrow(profile, first, middle, below, tolerance)
    if not above > below:
        narrow(profile, middle + 1, last, above, tolerance)


cdef void fit_gamma(HeightProfile profile, double tolerance) noexcept nogil:
    """Newton's method inside a bracket that the slopes close."""
    cdef double start = profile.gamma, lower = 0, upper = 1, gamma = start, step, value
    cdef Slopes slopes
    for _ in range(GAMMA_STEPS if profile.value > -INFINITY else 0):
        slopes = gamma_slopes(profile, gamma)
        if slopes.first > 0:
            lower = gamma
        else:
            upper = gamma
        # Where the curve is not concave, the end of the bracket is the best guess.
        step = 1.0 if lower == gamma else -1.0
        if slopes.second < 0:
            step = -slopes.first / slopes.second
        step = min(max(step, 0.98 * (lower - gamma)), 0.98 * (upper - gamma))
        # Newton's step crawls away from a bound that the data refute; EM's does not.
        if abs(slopes.share - gamma) > abs(step) and lower < slopes.share < upper:
            step = slopes.share - gamma
        step = usable_gamma(gamma + step) - gamma
        gamma += step
        if not step * slopes.first > tolerance:
            break
    profile.gamma = gamma
    value = bound(profile, profile.height, profile.height)
    if value > profile.value:
        profile.value = value
    else:
        profile.gamma = start


cdef Slopes gamma_slopes(HeightProfile profile, double gamma) noexcept nogil:
    cdef double[2] log_gamma = [log(gamma), log1p(-gamma)]
    cdef double per_left = 1 / gamma, per_right = 1 / (1 - gamma)
    cdef double first = 0, second = 0, went_left = 0, went_right = 0
    cdef double peak, term, mass, left, right, square, chance, slope, weight
    cdef int locus, tree = 0, index = 0
    cdef Raised state
    for locus in range(profile.data.loci):
        peak, mass, left, right, square = -INFINITY, 0, 0, 0, 0
        while tree < profile.data.locus_end[locus]:
            while index < profile.tree_end[tree]:
                state = raised(profile, &profile.terms[index], profile.height)
                term = profile.offset[tree] + profile.terms[index].log_weight - state.shared_time
                term += state.on_left * log_gamma[0] + state.on_right * log_gamma[1]
                index += 1
                if not term > peak - NEGLIGIBLE:
                    continue
                chance = exp(-abs(term - peak)) if mass else 0.0
                if term > peak:
                    mass, left, right = mass * chance, left * chance, right * chance
                    square, peak, chance = square * chance, term, 1
                slope = state.on_left * per_left - state.on_right * per_right
                mass += chance
                left += chance * state.on_left
                right += chance * state.on_right
                square += chance * slope * slope
            tree += 1
        weight = profile.data.weight[locus] / mass
        slope = left * per_left - right * per_right
        first += weight * slope
        second += weight * (square - left * per_left**2 - right * per_right**2 - slope**2 / mass)
        went_left += weight * left
        went_right += weight * right
    return Slopes(first, second, went_left / (went_left + went_right))

"""The recursion over where five lineages are. docs/method.md derives it.

The first coalescence gives a cherry and the second a quartet, which together fix the unrooted
topology. A lineage's place is 3 * rank at a node, and one or two more once it has chosen the first
or second edge above a reticulation.
"""

from libc.string cimport memset

from phylonet_py._core.fitting.parameters cimport Variable, gamma_key, length_key, use
from phylonet_py._core.network.ancestry cimport Place, advanced, reaches
from phylonet_py._core.network.net cimport NONE
from phylonet_py._core.subsets.quintets cimport (
    TIPS,
    TOPOLOGIES,
    Quintet,
    quartet_with,
    quintet_of,
    topology_with,
)
from phylonet_py._core.support.rng cimport mix

from itertools import permutations


cdef struct Mergers:
    # How one topology arises when the first few lineages share a path.
    int[2] quartets  # per cherry among them, the quartet that must follow it; else UNUSED
    double settled   # its chance, given two coalescences among them

cdef enum:
    UNUSED = 3

cdef Quintet[15] QUINTETS
cdef Mergers[5][15] MERGERS
# What each topology becomes when the first four tips get these numbers.
cdef unsigned char[5][5][5][5][15] RENAMED


cdef void list_mergers() noexcept:
    cdef int topology, group, side, one, other, first, second
    cdef const int* cherries
    cdef Mergers* mergers
    for topology in range(TOPOLOGIES):
        QUINTETS[topology] = quintet_of(topology)
        cherries = QUINTETS[topology].cherries
        for group in range(2, TIPS):
            mergers = &MERGERS[group][topology]
            for side in range(2):
                one, other = cherries[2 * side], cherries[2 * side + 1]
                mergers.quartets[side] = UNUSED
                if max(one, other) >= group:
                    continue
                # The group's lineages are alike, so any of their places will do for those left.
                first, second = cherries[2 - 2 * side], cherries[3 - 2 * side]
                mergers.quartets[side] = quartet_with(
                    first - (first > max(one, other)), second - (second > max(one, other))
                )
                if group > 2:
                    mergers.settled += (
                        (QUINTETS[topology].middle < group) + (max(first, second) < group)
                    ) / (pairs(group) * pairs(group - 1))


cdef inline double pairs(int lineages) noexcept nogil:
    return 0.5 * lineages * (lineages - 1)


cdef list_renamings():
    cdef const Quintet* quintet
    cdef int[TIPS] at
    cdef int topology
    for order in permutations(range(TIPS)):
        at[:] = order
        for topology in range(TOPOLOGIES):
            quintet = &QUINTETS[topology]
            RENAMED[at[0]][at[1]][at[2]][at[3]][topology] = topology_with(
                at[quintet.middle], at[quintet.cherries[0]], at[quintet.cherries[1]]
            )


list_mergers()
list_renamings()


cdef class QuintetTape:
    def __cinit__(self, Parameters parameters not None):
        self.arena = Arena()
        self.ancestry = Ancestry()
        self.parameters = parameters
        grow_tape(self)
        grow_states(self)
        for copy in range(0, CONSTANTS, KINDS_OF_CONSTANT):
            self.values[copy + ZERO], self.values[copy + ONE] = 0, 1
            self.values[copy + THIRD], self.values[copy + FIFTEENTH] = 1.0 / 3, 1.0 / 15

    cdef int restart(self, const Net* net, int species) except -1 nogil:
        cdef int key
        self.ancestry.load(net, species)
        self.arena.reserve(&self.first_path, 4 * net.size * sizeof(int))
        for key in range(4 * net.size):
            self.first_path[key] = NONE
        self.count = CONSTANTS
        memset(self.weights, 0, CONSTANTS * sizeof(double))
        self.state_count = self.outcome_count = self.path_count = self.chances_count = 0
        self.batch_count = 0
        self.stamp = self.stamp % 2000000000 + 1
        if self.stamp == 1:
            memset(self.states, 0, self.state_slots * sizeof(State))
        return 0

    cdef int resolve(self, const int* leaves, int count, int* topologies) except -1 nogil:
        cdef int[TIPS] places
        cdef int tip
        for tip in range(count):
            places[tip] = 3 * self.ancestry.rank[leaves[tip]]
        return resolve(self, places, count, topologies)

    cdef void forward(self) noexcept nogil:
        cdef double* values = self.values
        cdef Chances chances
        cdef Step step
        cdef Path* path
        cdef int batch, index
        for index in range(self.path_count):
            path = &self.paths[index]
            path.value = self.parameters.items[path.variable].value
            if path.shorter != NONE:
                path.value *= self.paths[path.shorter].value
            path.slope = path.usage = 0
        for index in range(self.chances_count):
            fill_chances(&self.chances[index], self.paths[self.chances[index].path].value)
        for batch in range(self.batch_count):
            chances = self.chances[self.batches[batch].chances]
            for index in range(self.batches[batch].start, self.batches[batch].stop):
                step = self.steps[index]
                values[index] = (
                    chances.value[0] * values[step.apart]
                    + chances.value[1] * (values[step.merged[0]] + values[step.merged[1]])
                    + chances.value[2] * step.settled
                )

    cdef void backward(self) noexcept nogil:
        cdef double* adjoints = self.adjoints
        cdef const double* values = self.values
        cdef Chances chances
        cdef Step step
        cdef Variable* item
        cdef Path* path
        cdef double adjoint, before, apart, merged, settled
        cdef int batch, index
        for batch in range(self.batch_count - 1, -1, -1):
            chances = self.chances[self.batches[batch].chances]
            apart = merged = settled = 0
            for index in range(self.batches[batch].start, self.batches[batch].stop):
                step, adjoint = self.steps[index], adjoints[index]
                apart += adjoint * values[step.apart]
                merged += adjoint * (values[step.merged[0]] + values[step.merged[1]])
                settled += adjoint * step.settled
                adjoints[step.apart] += adjoint * chances.value[0]
                adjoints[step.merged[0]] += adjoint * chances.value[1]
                adjoints[step.merged[1]] += adjoint * chances.value[1]
            path = &self.paths[chances.path]
            path.slope += (
                chances.slope[0] * apart + chances.slope[1] * merged + chances.slope[2] * settled
            )
            path.usage += (
                chances.value[0] * apart + chances.value[1] * merged + chances.value[2] * settled
            )
        for index in range(self.path_count - 1, -1, -1):
            path = &self.paths[index]
            item = &self.parameters.items[path.variable]
            before = 1.0 if path.shorter == NONE else self.paths[path.shorter].value
            item.slope += path.slope * before
            item.usage += path.usage * before
            if path.shorter != NONE:
                self.paths[path.shorter].slope += path.slope * item.value
                self.paths[path.shorter].usage += path.usage * item.value


cdef void fill_chances(Chances* chances, double x) noexcept nogil:
    """With x = exp(-length), m lineages stay apart with chance x^C(m, 2). Slopes are in x."""
    cdef double cube = x * x * x
    if chances.lineages == 2:
        chances.value, chances.slope = [x, 1 - x, 0], [1, -1, 0]
    elif chances.lineages == 3:
        chances.value = [cube, (x - cube) / 2, (1 - x) * (1 - x) * (1 + x / 2)]
        chances.slope = [3 * x * x, (1 - 3 * x * x) / 2, 1.5 * (x * x - 1)]
    else:
        chances.value = [cube * cube, cube * (1 - cube) / 3, (1 - cube) * (1 - cube)]
        chances.slope = [6 * x * x * cube, x * x * (1 - 2 * cube), 6 * x * x * (cube - 1)]


cdef int resolve(QuintetTape tape, const int* given, int count, int* found) except -1 nogil:
    """Gives the values of the 15 topologies of five lineages, or of the 3 quartets of four."""
    # Each number of lineages gets its own compiled loops.
    if count == TIPS:
        return resolve_so_many(tape, given, TIPS, found)
    return resolve_so_many(tape, given, 4, found)


cdef inline int resolve_so_many(
    QuintetTape tape, const int* given, int count, int* found
) except -1 nogil:
    cdef int[TIPS] places, ordered, at
    cdef int tip, other, outcome, outcomes = TOPOLOGIES if count == TIPS else 3
    cdef uint64_t key = count
    advance_all(tape.ancestry, given, count, places)
    for tip in range(count):
        at[tip] = 0
        for other in range(count):
            at[tip] += places[other] < places[tip] + (other < tip)
        ordered[at[tip]] = places[tip]
    # Lineages at one place are alike. All five, or three of four, leave nothing to tell.
    if ordered[0] == ordered[4 if count == TIPS else 2] or count == 4 and ordered[1] == ordered[3]:
        for outcome in range(outcomes):
            found[outcome] = FIFTEENTH if count == TIPS else THIRD
        return 0
    for tip in range(count):
        key = key * 0x9E3779B97F4A7C15ULL + ordered[tip]
    cdef const int* known = recall(tape, mix(key), ordered, count)
    cdef const unsigned char* renamed = RENAMED[at[0]][at[1]][at[2]][at[3]]
    for outcome in range(outcomes):
        if count == TIPS:
            found[outcome] = known[renamed[outcome]]
        else:
            found[outcome] = known[quartet_with(at[0], at[outcome + 1])]
    return 0


cdef const int* recall(QuintetTape tape, uint64_t key, int* places, int count) except NULL nogil:
    """The outcomes of lineages in ascending order of place, until the tape next grows."""
    cdef State* state = slot_of(tape, key)
    cdef int[TOPOLOGIES] found
    cdef int outcome, outcomes = TOPOLOGIES if count == TIPS else 3
    if state.stamp == tape.stamp:
        return tape.outcomes + state.values
    if places[0] % 3 == 0 and tape.ancestry.places[places[0] // 3].parent[1] != NONE:
        choose_parent(tape, places, count, found)
    else:
        share_path(tape, places, count, found)
    if 3 * tape.state_count > tape.state_slots:
        grow_states(tape)
    tape.state_count += 1
    slot_of(tape, key)[0] = State(key, tape.stamp, tape.outcome_count)
    tape.arena.reserve(&tape.outcomes, (tape.outcome_count + outcomes) * sizeof(int))
    for outcome in range(outcomes):
        tape.outcomes[tape.outcome_count + outcome] = found[outcome]
    tape.outcome_count += outcomes
    return tape.outcomes + tape.outcome_count - outcomes


cdef inline bint is_above_any(
    Ancestry ancestry, int rank, const int* others, int count
) noexcept nogil:
    cdef bint found = False
    cdef int other
    for other in range(count):
        found |= reaches(ancestry, rank, others[other])
    return found


cdef inline int advance_all(
    Ancestry ancestry, const int* given, int count, int* places
) noexcept nogil:
    cdef int[2 * TIPS] ranks  # twice over, so that the others follow each one
    cdef int tip, side, rank
    for tip in range(count):
        ranks[tip] = ranks[count + tip] = <unsigned> given[tip] // 3
    for tip in range(count):
        places[tip], rank = given[tip], ranks[tip]
        side = given[tip] - 3 * rank
        if side:
            if is_above_any(ancestry, rank, ranks + tip + 1, count - 1):
                continue
            rank = ancestry.places[rank].parent[side - 1]
        ranks[count + tip] = advanced(ancestry, rank, ranks + tip + 1, count - 1)
        places[tip] = 3 * ranks[count + tip]
    return 0


cdef int choose_parent(QuintetTape tape, int* places, int count, int* found) except -1 nogil:
    """The first lineage, at a reticulation, takes one edge or the other."""
    cdef int[TOPOLOGIES] first, second
    cdef Step[TOPOLOGIES] steps
    cdef Step step
    cdef int outcome, made = 0
    cdef int node = tape.ancestry.places[places[0] // 3].node
    places[0] += 1
    resolve(tape, places, count, first)
    places[0] += 1
    resolve(tape, places, count, second)
    for outcome in range(TOPOLOGIES if count == TIPS else 3):
        found[outcome] = first[outcome]
        if first[outcome] != second[outcome]:
            step = Step(first[outcome], [second[outcome], ZERO], 0)
            found[outcome] = tape.count + place_among(steps, &made, step)
    if made:
        add_batch(tape, chances_on(tape, first_path(tape, gamma_key(node)), 2), steps, made)
    return 0


cdef int share_path(QuintetTape tape, int* places, int count, int* found) except -1 nogil:
    """The lineages at the lowest place go up until they meet another, or a reticulation."""
    cdef int group = 1, tip, outcome
    while places[group] == places[0]:
        group += 1
    cdef int side = max(places[0] % 3 - 1, 0)
    cdef const Place* place = &tape.ancestry.places[places[0] // 3]
    cdef int path = NONE, top = place.parent[side]
    cdef int[TIPS] others
    if group > 1:
        for tip in range(group, count):
            others[tip - group] = places[tip] // 3
        path = first_path(tape, length_key(2 * place.node + side))
        while tape.ancestry.places[top].parent[1] == NONE:
            if is_above_any(tape.ancestry, top, others, count - group):
                break
            path = longer_path(tape, path, length_key(2 * tape.ancestry.places[top].node))
            top = tape.ancestry.places[top].parent[0]
    for tip in range(group):
        places[tip] = 3 * top
    if group == 1:
        return resolve(tape, places, count, found)

    cdef int[TOPOLOGIES] apart
    cdef int[4] merged = [ONE, ZERO, ZERO, ZERO]
    cdef int chances = chances_on(tape, path, group)
    cdef const Mergers* mergers
    cdef Step[TOPOLOGIES] steps
    cdef Step step
    cdef int made = 0
    resolve(tape, places, count, apart)
    if count == TIPS:
        resolve(tape, places + 1, 4, merged)
    for outcome in range(TOPOLOGIES if count == TIPS else 3):
        step = Step(apart[outcome], [merged[outcome & 3], ZERO], 0)
        if count == TIPS:
            mergers = &MERGERS[group][outcome]
            step.merged[0] = max(merged[mergers.quartets[0]], merged[mergers.quartets[1]])
            step.merged[1] = min(merged[mergers.quartets[0]], merged[mergers.quartets[1]])
            step.settled = mergers.settled
        found[outcome] = tape.count + place_among(steps, &made, step)
    return add_batch(tape, chances, steps, made)


cdef inline int place_among(Step* steps, int* count, Step step) noexcept nogil:
    """Lists the step, unless by symmetry it is one of those listed."""
    cdef int place = 0
    steps[count[0]] = step
    while (
        steps[place].apart != step.apart
        or steps[place].merged[0] != step.merged[0]
        or steps[place].merged[1] != step.merged[1]
        or steps[place].settled != step.settled
    ):
        place += 1
    count[0] += place == count[0]
    return place


cdef int add_batch(QuintetTape tape, int chances, const Step* steps, int count) except -1 nogil:
    cdef int index, start = tape.count
    if start + count > tape.capacity:
        grow_tape(tape)
    for index in range(count):
        tape.steps[start + index] = Step(
            spread(steps[index].apart, index),
            [spread(steps[index].merged[0], index + 5), spread(steps[index].merged[1], index + 10)],
            steps[index].settled,
        )
        tape.weights[start + index] = 0
    tape.count += count
    tape.batches[tape.batch_count] = Batch(chances, start, tape.count)
    tape.batch_count += 1
    return 0


cdef inline int spread(int value, int turn) noexcept nogil:
    """Steps take a constant's copies in turn, or each would wait to add to the same adjoint."""
    return value + (value < KINDS_OF_CONSTANT) * (turn * KINDS_OF_CONSTANT & (CONSTANTS - 1))


cdef int first_path(QuintetTape tape, int key) except -1 nogil:
    if tape.first_path[key] == NONE:
        tape.first_path[key] = new_path(tape, NONE, key)
    return tape.first_path[key]


cdef inline int longer_path(QuintetTape tape, int path, int key) except -1 nogil:
    cdef int longer = tape.paths[path].longer
    if longer == NONE:
        longer = new_path(tape, path, key)
        tape.paths[path].longer = longer
    return longer


cdef int new_path(QuintetTape tape, int shorter, int key) except -1 nogil:
    tape.arena.reserve(&tape.paths, (tape.path_count + 1) * sizeof(Path))
    tape.paths[tape.path_count] = Path(
        use(tape.parameters, key), shorter, NONE, [NONE, NONE, NONE], 0, 0, 0
    )
    tape.path_count += 1
    return tape.path_count - 1


cdef int chances_on(QuintetTape tape, int path, int lineages) except -1 nogil:
    if tape.paths[path].chances[lineages - 2] == NONE:
        tape.arena.reserve(&tape.chances, (tape.chances_count + 1) * sizeof(Chances))
        tape.chances[tape.chances_count].path = path
        tape.chances[tape.chances_count].lineages = lineages
        tape.paths[path].chances[lineages - 2] = tape.chances_count
        tape.chances_count += 1
    return tape.paths[path].chances[lineages - 2]


cdef inline State* slot_of(QuintetTape tape, uint64_t key) noexcept nogil:
    cdef size_t slot = key & (tape.state_slots - 1)
    while tape.states[slot].stamp == tape.stamp and tape.states[slot].key != key:
        slot = (slot + 1) & (tape.state_slots - 1)
    return &tape.states[slot]


cdef int grow_tape(QuintetTape tape) except -1 nogil:
    cdef size_t capacity = tape.arena.grown(tape.capacity)
    tape.arena.reserve(&tape.batches, capacity * sizeof(Batch))
    tape.arena.reserve(&tape.steps, capacity * sizeof(Step))
    tape.arena.reserve(&tape.values, 2 * capacity * sizeof(double))
    tape.arena.reserve(&tape.weights, capacity * sizeof(double))
    tape.adjoints = tape.values + capacity
    tape.capacity = capacity
    return 0


cdef int grow_states(QuintetTape tape) except -1 nogil:
    cdef State* old = tape.states
    cdef int slot, old_slots = tape.state_slots
    tape.state_slots = max(1024, 4 * old_slots)
    tape.states = <State*> tape.arena.take(tape.state_slots * sizeof(State))
    for slot in range(old_slots):
        if old[slot].stamp == tape.stamp:
            slot_of(tape, old[slot].key)[0] = old[slot]
    tape.arena.release(old)
    return 0

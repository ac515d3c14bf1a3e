"""Most classes of triples, a vector at a time. docs/search.md derives it.

A step takes two lineages up with a chance `apart` that they do not coalesce. It multiplies the
minor triples by that, so their logarithms are summed step by step, and a row holds only the majors.
"""

from libc.string cimport memcpy

from phylonet_py._core.fitting.parameters cimport Variable
from phylonet_py._core.network.net cimport NONE
from phylonet_py._core.support.dispatch cimport flattened
from phylonet_py._core.support.lanes cimport LANES, ZEROS, Lanes, total_of
from phylonet_py._core.triples.class_counts cimport counts_of
from phylonet_py._core.triples.triple_tape cimport THIRD

# From place LANES - k on, it keeps the first k lanes.
cdef double[2 * LANES] MASKS = [1, 1, 1, 1, 0, 0, 0, 0]


cdef class PairRows:
    def __cinit__(self, TripleTape tape not None):
        self.arena = Arena()
        self.tape = tape

    cdef int restart(self) except -1 nogil:
        self.arena.reserve(&self.rows, sizeof(Row))
        self.rows[0] = Row(Step(NONE, THIRD, THIRD), 0, 0, 0, 0, 0)
        self.row_count, self.seed_count, self.entries, self.count = 1, 0, 0, 0
        return 0

    cdef int extend(self, int above) except -1 nogil:
        cdef Row row = self.rows[above]
        cdef int block
        row = Row(row.step, row.start, row.length, self.entries, row.length, self.seed_count)
        for block in range(blocks(row.length)):
            add_block(self)
            memcpy(
                self.thirds + row.start + block * LANES,
                self.thirds + row.above + block * LANES,
                LANES * sizeof(int),
            )
        self.arena.reserve(&self.rows, (self.row_count + 1) * sizeof(Row))
        self.rows[self.row_count] = row
        self.row_count += 1
        return self.row_count - 1

    cdef int seed(self, int third, int minor, int major) except -1 nogil:
        cdef Row* row = &self.rows[self.row_count - 1]
        if row.length % LANES == 0:
            add_block(self)
        self.thirds[row.start + row.length] = third
        row.length += 1
        self.arena.reserve(&self.seeds, (self.seed_count + 1) * sizeof(Seed))
        self.seeds[self.seed_count] = Seed(minor, major)
        self.seed_count += 1
        return 0

    cdef int weigh(self, int row, int u, int v, ClassCounts counts) except -1 nogil:
        """Until `finish`, the adjoints hold the counts of the minor triples."""
        cdef const double* found
        cdef int entry, start = self.rows[row].start
        for entry in range(start, start + self.rows[row].length):
            found = counts_of(counts, u, v, self.thirds[entry])
            self.adjoints[entry] += found[0] + found[1]
            self.weights[entry] += found[2]
        return 0

    cdef int finish(self) except -1 nogil:
        self.count = self.entries + self.row_count + self.seed_count
        make_room(self, self.count)
        return gather_minors(self)

    cdef void forward(self) noexcept nogil:
        run_forward(self)

    cdef void backward(self) noexcept nogil:
        run_backward(self)


cdef inline int blocks(int length) noexcept nogil:
    return <unsigned> (length + LANES - 1) // LANES


cdef inline Lanes* lanes_at(const double* entries, Py_ssize_t start) noexcept nogil:
    return <Lanes*> (entries + start)


cdef inline const Lanes* inherited_in(const Row* row, int block) noexcept nogil:
    """1 in the lanes whose thirds come from the row above, and 0 in the others."""
    return lanes_at(MASKS, LANES - min(row.inherited - block * LANES, LANES))


cdef inline int add_block(PairRows self) except -1 nogil:
    make_room(self, self.entries + LANES)
    lanes_at(self.values, self.entries)[0] = ZEROS + 1
    lanes_at(self.weights, self.entries)[0] = ZEROS
    lanes_at(self.adjoints, self.entries)[0] = ZEROS
    self.entries += LANES
    return 0


cdef inline int make_room(PairRows self, size_t needed) except -1 nogil:
    if needed <= <size_t> self.capacity:
        return 0
    self.capacity = self.arena.grown(needed)
    self.arena.reserve(&self.values, self.capacity * sizeof(double))
    self.arena.reserve(&self.weights, self.capacity * sizeof(double))
    self.arena.reserve(&self.adjoints, self.capacity * sizeof(double))
    return self.arena.reserve(&self.thirds, self.capacity * sizeof(int))


cdef flattened gather_minors(PairRows self) noexcept nogil:
    """Weighs each factor by the minor triples whose pair passes it."""
    cdef double* minors = self.adjoints
    cdef double* of_row = self.weights + self.entries
    cdef double* of_seed = of_row + self.row_count
    cdef Lanes passing, totals
    cdef double seeded
    cdef const Row* row
    cdef Py_ssize_t index, block, at
    for index in range(self.row_count - 1, -1, -1):
        row, seeded, totals = &self.rows[index], 0, ZEROS
        for at in range(row.length - row.inherited):
            of_seed[row.first_seed + at] = minors[row.start + row.inherited + at]
            seeded += of_seed[row.first_seed + at]
        for block in range(blocks(row.inherited)):
            passing = inherited_in(row, block)[0] * lanes_at(minors, row.start)[block]
            totals += passing
            lanes_at(minors, row.above)[block] += passing
        of_row[index] = seeded + total_of(&totals)
    return 0


cdef flattened run_forward(PairRows self) noexcept nogil:
    cdef const Variable* items = self.tape.parameters.items
    cdef const double* tape = self.tape.values
    cdef const Seed* seeds = self.seeds
    cdef double* values = self.values
    cdef double* of_row = values + self.entries
    cdef double* of_seed = of_row + self.row_count
    cdef double apart, joined
    cdef Row row
    cdef Py_ssize_t index, block, at
    for index in range(self.row_count):
        row = self.rows[index]
        if row.step.parameter == NONE:
            apart, joined = 3 * tape[row.step.minor], tape[row.step.major] - tape[row.step.minor]
        else:
            apart, joined = items[row.step.parameter].value, items[row.step.parameter].complement
        of_row[index] = apart
        for block in range(blocks(row.inherited)):
            lanes_at(values, row.start)[block] = joined + apart * lanes_at(values, row.above)[block]
        for at in range(row.length - row.inherited):
            values[row.start + row.inherited + at] = (
                joined + apart * tape[seeds[row.first_seed + at].major]
            )
    for index in range(self.seed_count):
        of_seed[index] = tape[seeds[index].minor]
    return 0


cdef flattened run_backward(PairRows self) noexcept nogil:
    cdef Variable* items = self.tape.parameters.items
    cdef const double* tape = self.tape.values
    cdef double* to_tape = self.tape.adjoints
    cdef const double* values = self.values
    cdef double* adjoints = self.adjoints
    cdef Py_ssize_t of_row = self.entries, of_seed = of_row + self.row_count
    cdef Lanes passing, totals, slopes
    cdef double apart, adjoint, total, slope
    cdef Row row
    cdef Seed seed
    cdef Py_ssize_t index, block, at
    for index in range(self.row_count - 1, 0, -1):
        row, apart = self.rows[index], values[of_row + index]
        total, slope, totals, slopes = 0, adjoints[of_row + index], ZEROS, ZEROS
        for at in range(row.length - row.inherited):
            seed = self.seeds[row.first_seed + at]
            adjoint = adjoints[row.start + row.inherited + at]
            total += adjoint
            slope += adjoint * (tape[seed.major] - 1)
            if seed.major != THIRD:
                to_tape[seed.major] += apart * adjoint
                to_tape[seed.minor] += adjoints[of_seed + row.first_seed + at]
        for block in range(blocks(row.inherited)):
            passing = inherited_in(&row, block)[0] * lanes_at(adjoints, row.start)[block]
            totals += passing
            slopes += passing * (lanes_at(values, row.above)[block] - 1)
            lanes_at(adjoints, row.above)[block] += apart * passing
        total += total_of(&totals)
        slope += total_of(&slopes)
        if row.step.parameter == NONE:
            to_tape[row.step.major] += total
            to_tape[row.step.minor] += 3 * slope + 2 * total
        else:
            items[row.step.parameter].slope += slope
            items[row.step.parameter].usage += total + apart * slope
    return 0

"""A class is every triple from the leaves that three unrelated nodes dominate."""

from phylonet_py._core.fitting.parameters cimport length_key, use
from phylonet_py._core.network.ancestry cimport Place, reaches
from phylonet_py._core.network.net cimport NONE
from phylonet_py._core.triples.class_counts cimport counts_of
from phylonet_py._core.triples.pair_rows cimport Step
from phylonet_py._core.triples.triple_tape cimport THIRD


cdef class Classes:
    def __cinit__(self, ClassCounts counts not None, PairRows rows not None):
        self.arena = Arena()
        self.ancestry, self.counts = counts.ancestry, counts
        self.tape, self.rows = rows.tape, rows

    cdef int compile(self) except -1 nogil:
        cdef const Place* places = self.ancestry.places
        cdef const Visit* visit
        cdef int u, v, done = 0
        self.counts.restart()
        self.rows.restart()
        self.arena.reserve(&self.visits, self.ancestry.size * sizeof(Visit))
        self.visits[0] = Visit(self.ancestry.size - 1, 0, 0, 0)
        self.visit_count, self.shared_count = 1, 0
        # Breadth first, so that a row seldom waits for the one before it.
        while done < self.visit_count:
            visit = &self.visits[done]
            done += 1
            u = places[visit.rank].first_dominated
            while u != NONE:
                v = places[u].next_dominated
                while v != NONE:
                    add_pair(self, visit, u, v)
                    v = places[v].next_dominated
                if self.counts.clades[u].size > 1:
                    descend(self, visit, u)
                u = places[u].next_dominated
        self.tape.finish()
        return self.rows.finish()


cdef int add_pair(Classes self, const Visit* visit, int u, int v) except -1 nogil:
    """Completes two nodes of one dominator with a later one, or with any from further up."""
    cdef int index, w = self.ancestry.places[v].next_dominated
    while w != NONE:
        add_to_tape(self, u, v, w)
        w = self.ancestry.places[w].next_dominated
    for index in range(visit.first_shared, visit.last_shared):
        add_to_tape(self, u, v, self.shared[index])
    return add_to_rows(self, visit, u, v) if self.rows.rows[visit.row].length else 0


cdef int add_to_tape(Classes self, int u, int v, int w) except -1 nogil:
    """Splits a node that lies above another into the nodes that it dominates."""
    if reaches(self.ancestry, v, u) | reaches(self.ancestry, v, w):
        u, v = v, u
    elif reaches(self.ancestry, w, u) | reaches(self.ancestry, w, v):
        u, w = w, u
    elif not (reaches(self.ancestry, u, v) | reaches(self.ancestry, u, w)):
        return add_class(self, u, v, w)
    u = self.ancestry.places[u].first_dominated
    while u != NONE:
        add_to_tape(self, u, v, w)
        u = self.ancestry.places[u].next_dominated
    return 0


cdef inline int add_class(Classes self, int u, int v, int w) except -1 nogil:
    cdef const double* counts = counts_of(self.counts, u, v, w)
    cdef int[3] odd_one
    cdef int member
    self.tape.resolve(u, v, w, odd_one)
    cdef double* weights = self.tape.weights
    for member in range(3):
        weights[odd_one[member]] += counts[member]
    return 0


cdef int add_to_rows(Classes self, const Visit* visit, int u, int v) except -1 nogil:
    if reaches(self.ancestry, v, u):
        u, v = v, u
    elif not reaches(self.ancestry, u, v):
        return self.rows.weigh(row_of_pair(self, visit, u, v), u, v, self.counts)
    u = self.ancestry.places[u].first_dominated
    while u != NONE:
        add_to_rows(self, visit, u, v)
        u = self.ancestry.places[u].next_dominated
    return 0


cdef inline bint is_plain_child(Classes self, int rank, int parent) noexcept nogil:
    cdef const Place* place = &self.ancestry.places[rank]
    return (place.parent[0] == parent) & (place.parent[1] == NONE)


cdef int row_of_pair(Classes self, const Visit* visit, int u, int v) except -1 nogil:
    """The row of lineages that start at u and v, both of which the visited node dominates."""
    cdef int[3] odd_one
    if is_plain_child(self, u, visit.rank) & is_plain_child(self, v, visit.rank):
        return visit.row
    self.tape.resolve(u, v, visit.rank, odd_one)
    if odd_one[0] == THIRD:
        return visit.row
    cdef int row = self.rows.extend(visit.row)
    self.rows.rows[row].step = Step(NONE, odd_one[0], odd_one[2])
    return row


cdef int descend(Classes self, const Visit* above, int rank) except -1 nogil:
    """Makes the node's row from its dominator's, and the thirds that only the dominator reaches."""
    cdef const Place* place = &self.ancestry.places[rank]
    cdef bint hybrid = place.parent[1] != NONE
    cdef int index, w, row = above.row, first_shared = self.shared_count
    # Those thirds can meet two lineages that part at a reticulation, so it takes its step first.
    cdef int meeting = rank if hybrid else above.rank
    if hybrid and self.rows.rows[row].length:
        row = row_of_pair(self, above, rank, rank)
    row = self.rows.extend(row)
    w = self.ancestry.places[above.rank].first_dominated
    while w != NONE:
        if w != rank:
            sort_third(self, rank, meeting, w)
        w = self.ancestry.places[w].next_dominated
    for index in range(above.first_shared, above.last_shared):
        sort_third(self, rank, meeting, self.shared[index])
    cdef Step step = Step(NONE, THIRD, THIRD)
    if not hybrid and self.rows.rows[row].length:
        step.parameter = use(self.tape.parameters, length_key(2 * place.node))
    self.rows.rows[row].step = step
    self.visits[self.visit_count] = Visit(rank, row, first_shared, self.shared_count)
    self.visit_count += 1
    return 0


cdef inline int sort_third(Classes self, int rank, int meeting, int w) except -1 nogil:
    if not reaches(self.ancestry, rank, w):
        return add_seeds(self, meeting, w)
    self.arena.reserve(&self.shared, (self.shared_count + 1) * sizeof(int))
    self.shared[self.shared_count] = w
    self.shared_count += 1
    return 0


cdef int add_seeds(Classes self, int meeting, int w) except -1 nogil:
    cdef int[3] odd_one
    if is_plain_child(self, w, meeting):
        return self.rows.seed(w, THIRD, THIRD)
    if not reaches(self.ancestry, w, meeting):
        self.tape.resolve(meeting, meeting, w, odd_one)
        return self.rows.seed(w, odd_one[0], odd_one[2])
    w = self.ancestry.places[w].first_dominated
    while w != NONE:
        add_seeds(self, meeting, w)
        w = self.ancestry.places[w].next_dominated
    return 0

"""How many triples fall in each class of a network."""

from phylonet_py._core.network.net cimport NONE
from phylonet_py._core.support.rng cimport mix

cdef enum:
    BUCKETS_PER_CLASS = 4
    MOST_BUCKETS = 1 << 20


cdef class ClassCounts:
    def __cinit__(self, BlockSums sums not None, Ancestry ancestry not None):
        self.arena = Arena()
        self.sums = sums
        self.ancestry = ancestry

    cdef int restart(self) except -1 nogil:
        cdef Clade* clade
        cdef Clade* above
        cdef int rank, node, position
        if self.buckets < min(BUCKETS_PER_CLASS * self.asked + 1, MOST_BUCKETS):
            grow(self)
        self.asked = self.span_count = 0
        self.arena.reserve(&self.clades, self.ancestry.size * sizeof(Clade))
        for rank in range(self.ancestry.size):
            self.clades[rank] = Clade(0, 0, Span(self.sums.species, 0), NONE, 0)
        for node in range(self.sums.species):
            clade, position = &self.clades[self.ancestry.rank[node]], self.sums.position_of[node]
            clade.word, clade.size, clade.hull = mix(node + 1), 1, Span(position, position + 1)
        for rank in range(self.ancestry.size - 1):
            clade, above = &self.clades[rank], &self.clades[self.ancestry.places[rank].dominator]
            above.word += clade.word
            above.size += clade.size
            above.hull.start = min(above.hull.start, clade.hull.start)
            above.hull.stop = max(above.hull.stop, clade.hull.stop)
            clade.word = mix(clade.word)
        return 0

    cdef int count(self, int u, int v, int w, double* counts) except -1 nogil:
        cdef const Clade* first = with_spans(self, u)
        cdef const Clade* second = with_spans(self, v)
        cdef const Clade* third = with_spans(self, w)
        cdef int i, j, k
        counts[0] = counts[1] = counts[2] = 0
        for i in range(first.first_span, first.first_span + first.span_count):
            for j in range(second.first_span, second.first_span + second.span_count):
                for k in range(third.first_span, third.first_span + third.span_count):
                    self.sums.add(&self.spans[i], &self.spans[j], &self.spans[k], counts)
        self.extra_boxes += <long long> first.span_count * second.span_count * third.span_count - 1
        return 0


cdef int grow(ClassCounts self) except -1 nogil:
    cdef size_t buckets = 1
    while buckets < min(2 * BUCKETS_PER_CLASS * self.asked, MOST_BUCKETS):
        buckets *= 2
    cdef Counted* known = <Counted*> self.arena.take(2 * buckets * sizeof(Counted))
    self.arena.release(self.known)
    self.known, self.buckets = known, buckets
    return 0


cdef inline const Clade* with_spans(ClassCounts self, int rank) except NULL nogil:
    if self.clades[rank].first_span == NONE:
        find_spans(self, rank)
    return &self.clades[rank]


cdef int find_spans(ClassCounts self, int rank) except -1 nogil:
    """The runs of positions that the clade fills."""
    cdef Clade* clade = &self.clades[rank]
    cdef bint whole = clade.hull.stop - clade.hull.start == clade.size
    cdef int child = NONE if whole else self.ancestry.places[rank].first_dominated
    cdef int start, stop
    while child != NONE:
        with_spans(self, child)
        child = self.ancestry.places[child].next_dominated
    self.arena.reserve(&self.spans, (self.span_count + clade.size) * sizeof(Span))
    start = stop = self.span_count
    if whole:
        self.spans[stop] = clade.hull
        stop += 1
    else:
        child = self.ancestry.places[rank].first_dominated
        while child != NONE:
            stop = merge(self.spans, start, stop, &self.clades[child])
            child = self.ancestry.places[child].next_dominated
    clade.first_span, clade.span_count, self.span_count = start, stop - start, stop
    return 0


cdef int merge(Span* spans, int start, int stop, const Clade* clade) noexcept nogil:
    """Adds the clade's spans to the ordered spans[start:stop], and gives their new stop."""
    cdef int ours = stop - 1, theirs = clade.first_span + clade.span_count - 1
    cdef int end = stop + clade.span_count, place = end - 1
    while theirs >= clade.first_span:
        if ours >= start and spans[ours].start > spans[theirs].start:
            spans[place] = spans[ours]
            ours -= 1
        else:
            spans[place] = spans[theirs]
            theirs -= 1
        place -= 1
    stop = start + 1
    for place in range(start + 1, end):
        if spans[place].start == spans[stop - 1].stop:
            spans[stop - 1].stop = spans[place].stop
        else:
            spans[stop] = spans[place]
            stop += 1
    return stop

"""Extra lineages of gene trees on a network's multi-labelled tree (Yan et al. 2022)."""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memset

from phylonet_py._core.fitting.criterion cimport Criterion, FitLimits
from phylonet_py._core.network.net cimport Binary, Net
from phylonet_py._core.parsimony.clade_schedule cimport CladeSchedule
from phylonet_py._core.parsimony.free_edges cimport marked_edges
from phylonet_py._core.parsimony.gene_clades cimport Clade
from phylonet_py._core.parsimony.placements cimport Placer, Span
from phylonet_py._core.parsimony.unfolding cimport Unfolding
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.bits cimport lowest_bit
from phylonet_py._core.support.control cimport Control

# A candidate is given up once the trees counted so far, at least so many, put it this many
# standard errors behind its rival. Every score that is reported is a full count.
cdef int FEWEST_TREES = 20
cdef double STANDARD_ERRORS = 2.5


cdef struct Focus:
    # The network whose neighbours are tried. They differ from it in few trees.
    double total
    int* cost  # per clade that is a tree


@cython.final
cdef class AllopolyploidParsimony(Criterion):
    """A search adds up to `tie_break` to the count, the more the larger the unfolded tree."""

    cdef Arena arena
    cdef CladeSchedule schedule
    cdef double tie_break
    cdef Unfolding tree
    cdef Placer placer
    cdef Span* spans       # the placements of each species and of each clade
    cdef uint64_t* shared
    cdef Focus* in_focus   # twins share the original's
    cdef Arena focus_owner

    def __cinit__(
        self, CladeSchedule schedule not None, double tie_break, Control control not None
    ):
        cdef int clades = schedule.data.end.clade_end
        self.arena, self.schedule, self.tie_break = Arena(), schedule, tie_break
        self.control, self.species_count = control, schedule.data.species_count
        self.tree = Unfolding()
        self.placer = Placer(self.tree, control)
        self.spans = <Span*> self.arena.take((self.species_count + clades) * sizeof(Span))
        self.in_focus = <Focus*> self.arena.take(sizeof(Focus))
        self.in_focus.cost = <int*> self.arena.take(clades * sizeof(int))

    def twin(self):
        cdef AllopolyploidParsimony twin = type(self)(self.schedule, self.tie_break, self.control)
        twin.in_focus, twin.focus_owner = self.in_focus, self.arena
        return twin

    def count(self, Binary network not None, free_edges):
        """The extra lineages. `free_edges`, as places in `network.network.edges`, cost nothing."""
        cdef bint* free = marked_edges(network, self.species_count, free_edges)
        cdef double total
        with nogil:
            self.add_up(&network.net, free, INFINITY, &total)
        return total

    cdef int focus(self, const Net* net) except -1 nogil:
        cdef int place
        self.add_up(net, NULL, INFINITY, &self.in_focus.total)
        for place in range(self.schedule.data.end.clade_end):
            self.in_focus.cost[place] = self.placer.least_cost(
                self.spans[self.species_count + place]
            )
        return 0

    cdef int fit(self, Net* net, const FitLimits* limits) except -1 nogil:
        cdef double total
        self.control.check()
        cdef bint abandoned = self.add_up(net, NULL, -limits.rival, &total)
        net.score = -total - self.tie_break * (1 - <double> self.species_count / self.tree.leaves)
        return abandoned

    cdef bint add_up(
        self, const Net* net, const bint* free, double rival, double* total
    ) except -1 nogil:
        """True if it gave up on the rival's count. `total` is then an estimate."""
        cdef double weight, change, changes = 0, squares = 0, seen = 0, share
        cdef int index, place, cost, trees = 0
        self.tree.load(net, self.species_count, free)
        self.arena.reserve(&self.shared, self.tree.words * sizeof(uint64_t))
        self.placer.restart(self.spans, self.species_count)
        total[0] = 0
        for index in range(self.schedule.data.end.clade_end):
            place = self.schedule.order[index]
            self.place(&self.schedule.data.clades[place], &self.spans[self.species_count + place])
            weight = self.schedule.data.clades[place].weight
            if not weight:
                continue
            cost = self.placer.least_cost(self.spans[self.species_count + place])
            total[0] += weight * cost
            change = weight * (cost - self.in_focus.cost[place])
            changes, squares = changes + change, squares + change * change
            seen, trees = seen + weight, trees + 1
            share = seen / self.schedule.weight
            if trees >= FEWEST_TREES and share < 1 and squares and (
                changes - STANDARD_ERRORS * sqrt(squares * (1 - share))
                > share * (rival - self.in_focus.total)
            ):
                total[0] = self.in_focus.total + changes / share
                return True
        return False

    cdef inline int place(self, const Clade* clade, Span* span) except -1 nogil:
        cdef const int* children = self.schedule.data.children
        cdef int entry, last = clade.first + clade.count - 1
        cdef Span child
        span[0] = self.spans[children[clade.first]]
        for entry in range(clade.first + 1, last + 1):
            child = self.spans[children[entry]]
            if span.count > 1 or child.count > 1:
                self.find_shared(self.schedule.later + entry * self.schedule.words)
            self.placer.join(span[0], child, self.shared, entry == last, span)
        return 0

    cdef inline void find_shared(self, const uint64_t* later) noexcept nogil:
        """The edges above these species."""
        cdef int part, word, species, words = self.tree.words
        cdef uint64_t waiting
        memset(self.shared, 0, words * sizeof(uint64_t))
        for part in range(self.schedule.words):
            waiting = later[part]
            while waiting:
                species = 64 * part + lowest_bit(waiting)
                waiting &= waiting - 1
                for word in range(words):
                    self.shared[word] |= self.tree.reach[species * words + word]

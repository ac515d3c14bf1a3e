"""Extra lineages of gene trees on a network (Yu, Barnett and Nakhleh 2013)."""

from libc.string cimport memcpy

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.control cimport Control
from phylonet_py._core.fitting.criterion cimport Criterion, FitLimits
from phylonet_py._core.parsimony.free_edges cimport marked_edges
from phylonet_py._core.parsimony.gene_clades cimport Clade, GeneClades, Sample
from phylonet_py._core.network.net cimport NONE, Binary, Net, is_hybrid
from phylonet_py._core.parsimony.routing cimport STEP, Router, Span


cdef struct Descent:
    # One step of a path down a gene tree.
    const Clade* clade
    int child  # the place among its children where the path goes on


cdef class Parsimony(Criterion):
    cdef Arena arena
    cdef GeneClades data
    cdef Router router
    cdef const Clade* clades  # of the sample in hand
    cdef Span* spans          # the routes of each species, of each of `clades`, and a spare
    cdef int spare
    cdef Descent* path
    cdef int* children

    def __cinit__(self, GeneClades data not None, Control control not None):
        cdef int species
        self.arena, self.router = Arena(), Router(control)
        self.data, self.control, self.species_count = data, control, data.species_count
        self.spare = data.species_count + data.end.clade_end
        self.spans = <Span*> self.arena.take((self.spare + 1) * sizeof(Span))
        for species in range(data.species_count):
            self.spans[species] = Span(species, 1)

    def twin(self):
        return Parsimony(self.data, self.control)

    def count(self, Binary network not None, free_edges, bint trace):
        """The extra lineages, and per edge the lineages that `trace` finds bound to it.

        A lineage is bound to a reticulation edge if every best routing sends it there. Edges are
        places in `network.network.edges`; `free_edges` cost nothing.
        """
        cdef Arena arena = Arena()
        cdef bint* free = marked_edges(network, self.species_count, free_edges)
        cdef double* bound = <double*> arena.take(2 * network.net.size * sizeof(double))
        cdef double total
        with nogil:
            self.router.load(&network.net, free)
            total = self.add_up(bound if trace else NULL)
        return total, [bound[network.edge_of[edge]] for edge in range(network.edge_count)]

    cdef int fit(self, Net* net, const FitLimits* limits) except -1 nogil:
        # A partial sum passes the rival only near its end, and the runners-up need their scores.
        self.control.check()
        self.router.load(net, NULL)
        net.score = -self.add_up(NULL)
        return 0

    cdef double add_up(self, double* bound) except -1 nogil:
        cdef Sample start = Sample(0, 0)
        cdef Sample end
        cdef const Clade* clade
        cdef Span* span
        cdef int sample, index
        cdef double total = 0
        for sample in range(self.data.sample_count):
            end = self.data.samples[sample]
            self.clades = self.data.clades + start.clade_end
            self.router.begin_sample(
                self.data.species + start.species_end, end.species_end - start.species_end
            )
            for index in range(end.clade_end - start.clade_end):
                clade, span = &self.clades[index], &self.spans[self.species_count + index]
                self.router.join(self.spans, self.data.children + clade.first, clade.count, span)
                if clade.weight:
                    total += clade.weight * (self.router.least_toll(span[0]) // STEP)
                    if bound:
                        self.trace(clade, bound)
            start = end
        return total

    cdef int trace(self, const Clade* root, double* bound) except -1 nogil:
        """Adds the bound lineages of one gene tree."""
        cdef int edge
        for edge in range(2 * self.router.net.size):
            if is_hybrid(self.router.net, edge >> 1):
                bound[edge] += root.weight * self.count_bound(root, edge)
        return 0

    cdef int count_bound(self, const Clade* root, int edge) except -1 nogil:
        """A gene-tree node has at most one lineage on an edge, since its children merge there."""
        cdef int child, depth = 0, count = 0
        cdef Descent* step
        self.arena.reserve(&self.path, sizeof(Descent))
        self.path[0] = Descent(root, -1)
        while depth >= 0:
            step = &self.path[depth]
            if step.child < 0:
                count += self.is_bound(depth, edge)
            step.child += 1
            if step.child == step.clade.count:
                depth -= 1
                continue
            child = self.data.children[step.clade.first + step.child]
            if self.router.may_take(self.spans[child], edge):
                depth += 1
                self.arena.reserve(&self.path, (depth + 1) * sizeof(Descent))
                self.path[depth] = Descent(&self.clades[child - self.species_count], -1)
        return count

    cdef bint is_bound(self, int depth, int edge) except -1 nogil:
        """Whether the tree pays a trifle that is asked of the node at `depth` alone on the edge."""
        cdef int route_count = self.router.route_count
        cdef Span* joined = &self.spans[self.spare]
        cdef const Clade* clade
        cdef int level
        cdef bint pays = True
        for level in range(depth, -1, -1):
            clade = self.path[level].clade
            self.arena.reserve(&self.children, clade.count * sizeof(int))
            memcpy(self.children, self.data.children + clade.first, clade.count * sizeof(int))
            if level < depth:
                self.children[self.path[level].child] = self.spare
            pays = self.router.join_with_trifle(
                self.spans, self.children, clade.count, edge if level == depth else NONE, joined
            )
            if not pays:
                break
        pays = pays and self.router.least_toll(joined[0]) % STEP
        self.router.route_count = route_count
        return pays

"""The density of timed gene trees, as a product over the blobs of a network."""

cimport cython
from libc.math cimport exp

from phylonet_py._core.likelihood.log_sums cimport LogSum, add_log, empty_sum, log_of
from phylonet_py._core.likelihood.timed_routings cimport set_gamma
from phylonet_py._core.network.net cimport NONE
from phylonet_py._core.support.control cimport Control


@cython.final
cdef class BlobProduct:
    def __cinit__(self, TimedTrees data not None, Control control not None):
        self.arena, self.data, self.routings = Arena(), data, TimedRoutings(data, control)
        self.by_tree = <double*> self.arena.take(data.count * sizeof(double))

    cdef int load(self, const Net* net) except -1 nogil:
        cdef size_t inner = net.size - net.leaves
        self.routings.load(net)
        self.net, self.sites = net, self.routings.sites
        return self.arena.reserve(&self.factors, inner * self.data.count * sizeof(double))

    cdef double evaluate(self) except? 1 nogil:
        cdef int node
        for node in range(self.net.leaves, self.net.size):
            if self.sites[node].blob == node:
                self.routings.sum_blob(node, factors_of(self, node))
        return self.total()

    cdef double total(self) noexcept nogil:
        cdef double score = 0
        cdef int locus
        add_factors(self, NONE, self.by_tree)
        for locus in range(self.data.loci):
            score += self.data.weight[locus] * self.of_locus(locus)
        return score

    cdef double of_locus(self, int locus) noexcept nogil:
        cdef LogSum total = empty_sum()
        cdef int tree, first = self.data.locus_end[locus - 1] if locus else 0
        for tree in range(first, self.data.locus_end[locus]):
            add_log(&total, self.by_tree[tree])
        return log_of(&total)

    cdef double move(self, int node, double low, double high, double tolerance) except? -1 nogil:
        cdef Site* site = &self.sites[node]
        cdef double height = site.height
        self.routings.trace(node, low, high)
        if self.data.loci < self.data.count:
            add_factors(self, site.blob, self.routings.profile.offset)
        self.routings.profile.height = height
        self.routings.profile.gamma = exp(site.log_gamma[0])
        cdef double gain = self.routings.profile.maximise(tolerance)
        site.height = self.routings.profile.height
        set_gamma(site, self.routings.profile.gamma)
        if gain or site.height != height:
            self.routings.profile.factors_at_best(factors_of(self, site.blob))
        return gain


cdef inline double* factors_of(BlobProduct product, int blob) noexcept nogil:
    return product.factors + <size_t> (blob - product.net.leaves) * product.data.count


cdef void add_factors(BlobProduct product, int left_out, double* sums) noexcept nogil:
    cdef const double* factors
    cdef int node, tree
    for tree in range(product.data.count):
        sums[tree] = product.data.trees[tree].base
    for node in range(product.net.leaves, product.net.size):
        if product.sites[node].blob == node and node != left_out:
            factors = factors_of(product, node)
            for tree in range(product.data.count):
                sums[tree] += factors[tree]

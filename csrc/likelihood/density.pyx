"""The likelihood of gene trees with branch lengths (Yu et al. 2014), and its fit."""

cimport cython
from libc.math cimport INFINITY, exp, log
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from phylonet_py._core.fitting.criterion cimport Criterion, FitLimits
from phylonet_py._core.likelihood.blob_product cimport BlobProduct
from phylonet_py._core.likelihood.height_limits cimport HeightLimits, Limits
from phylonet_py._core.likelihood.timed_routings cimport Site, set_gamma
from phylonet_py._core.likelihood.timed_trees cimport TimedTrees
from phylonet_py._core.network.net cimport NONE, Binary, Net, gamma_of, is_hybrid, tail_of
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.bits cimport bit_count
from phylonet_py._core.support.control cimport Control
from phylonet_py._core.support.rng cimport below, uniform

import numpy as np

from phylonet_py.errors import Cancelled

# A fit is given up once it trails its rival by this share of its score. The first round finds
# nearly all that there is to gain.
cdef double HOPELESS = 0.003
# The longest edge that exp(-length) is trusted with. Taller trees are stored scaled down.
cdef double LONGEST = 500
# How far the rounding of stored lengths can move a height, for each unit of the tallest tree's.
cdef double ROUNDING = 1e-13
cdef FitLimits FINAL = FitLimits(-INFINITY, 1e-9, 500)


@cython.final
cdef class GeneTreeDensity(Criterion):
    """The parameters are the heights of nodes and the gammas. A fitted network is ultrametric."""

    cdef Arena arena
    cdef TimedTrees data
    cdef BlobProduct product
    cdef HeightLimits limits
    cdef readonly double unit  # the length that a stored length of 1 stands for
    cdef const Net* net
    cdef const int* order      # children first
    cdef Site* sites           # those of `product`
    cdef char* settled         # per node: nothing has changed since it was at its best
    cdef Site* best
    cdef double best_score

    def __cinit__(self, TimedTrees data not None, Control control not None):
        self.arena, self.data, self.control = Arena(), data, control
        self.species_count = data.species_count
        self.product, self.limits = BlobProduct(data, control), HeightLimits(data)
        self.unit = max(data.tallest / LONGEST, 1.0)

    def twin(self):
        return GeneTreeDensity(self.data, self.control)

    def log_densities(self, Binary network not None, list spans not None):
        """Per locus. `spans` has the heights of the two ends of each of the user's edges."""
        cdef int place, edge
        if len(spans) > network.edge_count:
            raise ValueError("There are more spans than edges.")
        self.take(network)
        for place, (top, bottom) in enumerate(spans):
            edge = network.edge_of[place]
            self.sites[tail_of(self.net, edge)].height, self.sites[edge >> 1].height = top, bottom
            self.sites[edge >> 1].log_gamma[edge & 1] = log(network.gamma[edge])
        with nogil:
            self.product.evaluate()
        return np.array([self.product.of_locus(locus) for locus in range(self.data.loci)])

    def fitted(self, Binary network not None, int kicks, uint64_t seed):
        """For each edge of `network.network`: the best heights of its two ends, and its gamma.

        Lengths are given in `unit`. Cancelled among the kicks, it gives the best so far.
        """
        cdef int place, edge
        self.take(network)
        with nogil:
            self.fit(&network.net, &FINAL)
        try:
            with nogil:
                for _ in range(kicks if self.net.size > self.net.leaves else 0):
                    self.kick(&seed)
        except Cancelled:
            pass
        self.store(&network.net)
        memcpy(self.sites, self.best, self.net.size * sizeof(Site))
        self.centre_lone_hybrids()
        found = []
        for place in range(network.edge_count):
            edge = network.edge_of[place]
            top, bottom = self.sites[tail_of(self.net, edge)].height, self.sites[edge >> 1].height
            found.append((top, bottom, gamma_of(self.net, edge)))
        return found

    cdef int take(self, Binary network) except -1:
        if network.net.leaves < self.species_count:
            raise ValueError("The network lacks some species.")
        return self.load(&network.net)

    cdef int load(self, const Net* net) except -1 nogil:
        self.product.load(net)
        self.net, self.sites, self.order = net, self.product.sites, self.product.routings.order
        self.arena.reserve(&self.settled, net.size)
        return self.arena.reserve(&self.best, net.size * sizeof(Site))

    cdef int fit(self, Net* net, const FitLimits* limits) except -1 nogil:
        """Climbs from the given heights, and from the highest that pairs of species allow."""
        cdef bint abandoned = True, own_fit = False
        self.load(net)
        self.limits.load(net, self.order)
        self.best_score = -INFINITY
        if self.start_as_given() and self.product.evaluate() > -INFINITY:
            own_fit = abs(self.product.total() - net.score) < 1e-9 * abs(net.score)
            abandoned = self.climb(limits)
        if not own_fit:
            self.start_high(False)
            if self.product.evaluate() == -INFINITY:
                self.start_high(True)
                self.product.evaluate()
            abandoned &= self.climb(limits)
        self.store(net)
        return abandoned

    cdef void store(self, Net* net) noexcept nogil:
        cdef int node, side, parent
        for node in range(net.size):
            net.nodes[node].gamma = exp(self.best[node].log_gamma[0])
            for side in range(2):
                parent = net.nodes[node].parent[side]
                if parent != NONE:
                    net.nodes[node].apart[side] = exp(
                        (self.best[node].height - self.best[parent].height) / self.unit
                    )
        net.score = self.best_score

    cdef double lowest(self, int node) noexcept nogil:
        cdef double height = 0
        cdef int side, edge
        for side in range(2):
            edge = self.net.nodes[node].below[side]
            if edge != NONE:
                height = max(height, self.sites[edge >> 1].height)
        return height

    cdef double highest(self, int node) noexcept nogil:
        cdef double height = self.limits.of_node[node].ceiling
        cdef int side, parent
        for side in range(2):
            parent = self.net.nodes[node].parent[side]
            if parent != NONE:
                height = min(height, self.sites[parent].height)
        return height

    cdef void start_high(self, bint safe) noexcept nogil:
        """A node that no pair limits starts low instead, where every routing through it is open."""
        cdef const Limits* limit
        cdef int rank, node
        for rank in range(self.net.size - 1, -1, -1):
            node = self.order[rank]
            limit = &self.limits.of_node[node]
            self.sites[node].height = min(limit.safe if safe else limit.hopeful, self.highest(node))
            set_gamma(&self.sites[node], 0.5)
        for rank in range(self.net.size):
            node = self.order[rank]
            if self.limits.of_node[node].hopeful == INFINITY:
                self.sites[node].height = self.lowest(node)

    cdef bint start_as_given(self) noexcept nogil:
        """False unless the lengths are ultrametric, which they are not after most moves."""
        cdef double rounding = ROUNDING * (1 + self.data.tallest), height
        cdef int rank, node, side, edge
        for rank in range(self.net.size):
            node = self.order[rank]
            self.sites[node].height = 0
            for side in range(2):
                edge = self.net.nodes[node].below[side]
                if edge == NONE:
                    continue
                height = self.sites[edge >> 1].height
                height -= self.unit * log(self.net.nodes[edge >> 1].apart[edge & 1])
                if side and not abs(height - self.sites[node].height) < rounding:
                    return False
                self.sites[node].height = height
            set_gamma(&self.sites[node], self.net.nodes[node].gamma)
        # A node that sat on a coalescence must not come back above it.
        for rank in range(self.net.size - 1, -1, -1):
            node = self.order[rank]
            height = min(self.sites[node].height - rounding, self.highest(node))
            self.sites[node].height = max(height, 0.0)
        return True

    cdef int kick(self, uint64_t* random) except -1 nogil:
        """Climbs again after pushing a node down, with all below it, which loses no routing."""
        cdef int rank, node = self.net.root
        memcpy(self.sites, self.best, self.net.size * sizeof(Site))
        for _ in range(self.net.size):
            node = self.net.leaves + below(random, self.net.size - self.net.leaves)
            if self.sites[node].on_cycle:
                break
        self.sites[node].height *= uniform(random)
        for rank in range(self.net.size - 1, -1, -1):
            node = self.order[rank]
            self.sites[node].height = min(self.sites[node].height, self.highest(node))
            set_gamma(&self.sites[node], uniform(random))
        self.product.evaluate()
        return self.climb(&FINAL)

    cdef bint climb(self, const FitLimits* limits) except -1 nogil:
        """From an evaluated start. True if it gave up on the rival."""
        if self.sweep(limits):
            return True
        if limits.rounds and self.lift() and self.product.evaluate() > -INFINITY:
            self.sweep(limits)
        return False

    cdef bint sweep(self, const FitLimits* limits) except -1 nogil:
        """Moves one node at a time, and keeps the outcome if it is the best."""
        cdef double before, score = self.product.total()
        cdef bint abandoned = False
        cdef int round, rank, node, hybrids
        memset(self.settled, 0, self.net.size)
        for round in range(limits.rounds):
            self.control.check()
            # Gammas come last: one that fell to 0 would leave its edge's tail no reason to move.
            for hybrids in range(2):
                for rank in range(self.net.size - 1, -1, -1):
                    node = self.order[rank]
                    if node >= self.net.leaves and is_hybrid(self.net, node) == hybrids:
                        self.move(node, round == 0, limits.tolerance)
            score, before = self.product.total(), score
            abandoned = score + HOPELESS * abs(score) < limits.rival
            if abandoned or round and score - before <= limits.tolerance:
                break
        if score > self.best_score or self.best_score == -INFINITY:
            self.best_score = score
            memcpy(self.best, self.sites, self.net.size * sizeof(Site))
        return abandoned

    cdef int move(self, int node, bint hasty, double tolerance) except -1 nogil:
        cdef const Site* site = &self.sites[node]
        cdef double low = self.lowest(node), high = self.highest(node), height = site.height
        # Among the candidate trees of a locus, the blobs are no longer independent.
        cdef bint coupled = self.data.loci < self.data.count
        cdef int other
        if self.settled[node]:
            return 0
        if height == high and not is_hybrid(self.net, node):
            if low == high or not (site.on_cycle or coupled):
                return 0
            # A node that a pair of species holds at its ceiling seldom gains by moving.
            if hasty and height == self.limits.of_node[node].ceiling:
                return 0
        tolerance = 0.1 * tolerance + 1e-12
        if self.product.move(node, low, high, tolerance) > tolerance or site.height != height:
            for other in range(self.net.size):
                if coupled or self.sites[other].blob == site.blob or self.adjacent(node, other):
                    self.settled[other] = False
        self.settled[node] = not is_hybrid(self.net, node) or site.height == height
        return 0

    cdef bint adjacent(self, int one, int other) noexcept nogil:
        return self.net.nodes[other].parent[0] == one or self.net.nodes[one].parent[0] == other

    cdef bint lift(self) noexcept nogil:
        """Raises the nodes that only a reticulation right above them keeps low. False if none."""
        cdef int rank, node, child
        cdef bint raised = False
        cdef double height
        for rank in range(self.net.size - 1, -1, -1):
            node = self.order[rank]
            if not is_hybrid(self.net, node):
                continue
            child, height = self.net.nodes[node].below[0] >> 1, self.sites[node].height
            if child >= self.net.leaves and self.sites[child].height == height:
                self.sites[node].height = self.highest(node)
                self.sites[node].height = self.sites[child].height = max(
                    min(self.highest(child), self.limits.of_node[child].hopeful), height
                )
                raised |= self.sites[child].height > height
        return raised

    cdef void centre_lone_hybrids(self) noexcept:
        """Above a single allele, the data say nothing of a reticulation's height."""
        cdef int rank, node, word, alleles, words = self.data.words
        for rank in range(self.net.size - 1, -1, -1):
            node, alleles = self.order[rank], 0
            for word in range(words):
                alleles += bit_count(self.product.routings.under[node * words + word])
            if is_hybrid(self.net, node) and alleles <= 1:
                self.sites[node].height = (self.lowest(node) + self.highest(node)) / 2

"""The coalescent run backwards through a network, one waiting time at a time."""

from libc.math cimport INFINITY, NAN, log
from libc.stdint cimport uint64_t

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.trees.forest cimport ForestBuilder, Tree
from phylonet_py._core.support.rng cimport below, mix, uniform

from phylonet_py.model.network import Network

cdef enum:
    NONE = -1


cdef struct Branch:
    # An edge of the network. Those above one node are consecutive, and lower nodes come first.
    int child
    int parent      # NONE above the root
    double length
    double chance   # that a lineage takes it, having taken none of the node's earlier edges


cdef struct Gene:
    # A node of the gene tree. The alleles come first.
    int[2] children
    int next        # in the list of lineages that wait at one node of the network
    int place       # in preorder
    int size        # of its clade, in nodes
    double length


def simulate(network, list leaves not None, Py_ssize_t count, uint64_t seed, bint keep_lengths):
    """The arrays of `count` trees, whose taxon i is an allele sampled at node `leaves[i]`."""
    # The loops below trust its shape, so it is checked afresh.
    network = Network(network.labels, network.edges)
    if not leaves or not set(leaves) <= set(network.leaves):
        raise ValueError("Alleles are sampled at leaves.")
    cdef Genealogy genealogy = Genealogy(network, leaves, seed)
    cdef ForestBuilder builder = ForestBuilder()
    for _ in range(count):
        genealogy.draw()
        builder.start_draft(genealogy.size)
        genealogy.write(&builder.draft, keep_lengths)
        builder.keep_draft()
    return builder.finish()


cdef class Genealogy:
    cdef Arena arena
    cdef uint64_t state
    cdef Branch* branches
    cdef int branch_count
    cdef int* leaf_of    # per allele
    cdef int alleles
    cdef Gene* genes
    cdef int size
    cdef int* waiting    # per node of the network, its first lineage
    cdef int* lineages   # those on the branch at hand

    def __cinit__(self, network, list leaves, uint64_t seed):
        self.arena = Arena()
        self.state = mix(seed)
        self.alleles = len(leaves)
        self.leaf_of = <int*> self.arena.take(self.alleles * sizeof(int))
        self.lineages = <int*> self.arena.take(self.alleles * sizeof(int))
        self.genes = <Gene*> self.arena.take(2 * self.alleles * sizeof(Gene))
        self.waiting = <int*> self.arena.take(len(network.labels) * sizeof(int))
        self.branches = <Branch*> self.arena.take((len(network.edges) + 1) * sizeof(Branch))
        for allele, leaf in enumerate(leaves):
            self.leaf_of[allele] = leaf
        for edges in reversed(network.edges_above):
            gammas = [edge.gamma or 0.0 for edge in edges]
            for place, edge in enumerate(edges):
                later = sum(gammas[place + 1:])
                chance = gammas[place] / (gammas[place] + later) if later else 1.0
                self.add(Branch(edge.child, edge.parent, edge.length or 0.0, chance))
        self.add(Branch(0, NONE, INFINITY, 1.0))

    cdef void add(self, Branch branch) noexcept:
        if not branch.chance < 1:
            branch.chance = 1
        self.branches[self.branch_count] = branch
        self.branch_count += 1
        self.waiting[branch.child] = NONE

    cdef void draw(self) noexcept:
        cdef int gene, index, place, count
        cdef Branch* branch
        for gene in range(self.alleles):
            self.genes[gene].length = 0
            self.genes[gene].size = 1
            self.wait_at(self.leaf_of[gene], gene)
        self.size = self.alleles
        for index in range(self.branch_count):
            branch = &self.branches[index]
            count = self.coalesce(self.enter(branch), branch.length)
            for place in range(count if branch.parent != NONE else 0):
                self.genes[self.lineages[place]].length += branch.length
                self.wait_at(branch.parent, self.lineages[place])

    cdef void wait_at(self, int node, int gene) noexcept:
        self.genes[gene].next = self.waiting[node]
        self.waiting[node] = gene

    cdef int enter(self, const Branch* branch) noexcept:
        """Moves the lineages that choose this branch into `lineages`, and counts them."""
        cdef int gene, count = 0, following = self.waiting[branch.child]
        self.waiting[branch.child] = NONE
        while following != NONE:
            gene, following = following, self.genes[following].next
            if branch.chance == 1 or uniform(&self.state) < branch.chance:
                self.lineages[count] = gene
                count += 1
            else:
                self.wait_at(branch.child, gene)
        return count

    cdef int coalesce(self, int count, double length) noexcept:
        """Merges random pairs until the branch ends, and gives the number of lineages left."""
        cdef double time = 0
        cdef Gene* merged
        cdef int side, place, child
        while count > 1:
            time -= log(uniform(&self.state)) * 2 / (count * (count - 1.0))
            if time >= length:
                break
            # Lengths are counted from the foot of the branch until a lineage leaves it.
            merged = &self.genes[self.size]
            merged.length = -time
            merged.size = 1
            for side in range(2):
                place = below(&self.state, count)
                child = merged.children[side] = self.lineages[place]
                count -= 1
                self.lineages[place] = self.lineages[count]
                self.genes[child].length += time
                merged.size += self.genes[child].size
            self.lineages[count] = self.size
            self.size += 1
            count += 1
        return count

    cdef void write(self, Tree* tree, bint keep_lengths) noexcept:
        cdef int index, side, place
        cdef Gene* gene
        self.genes[self.size - 1].place = 0
        tree.parent[0] = NONE
        for index in range(self.size - 1, -1, -1):
            gene = &self.genes[index]
            tree.taxon[gene.place] = index if index < self.alleles else NONE
            tree.length[gene.place] = gene.length if keep_lengths else NAN
            tree.support[gene.place] = NAN
            place = gene.place + 1
            for side in range(0 if index < self.alleles else 2):
                self.genes[gene.children[side]].place = place
                tree.parent[place] = gene.place
                place += self.genes[gene.children[side]].size

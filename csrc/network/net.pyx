"""The kernels' binary network, and its conversion from and to the public one."""

from libc.math cimport NAN, exp, isnan, log
from libc.string cimport memcpy

from phylonet_py._core.support.rng cimport mix

from phylonet_py.errors import InputError
from phylonet_py.model.editing import resolved
from phylonet_py.model.network import Edge, Network
from phylonet_py.model.taxon_map import require_species


cdef void copy_net(Net* target, const Net* source) noexcept nogil:
    cdef Node* nodes = target.nodes
    target[0] = source[0]
    target.nodes = <Node*> memcpy(nodes, source.nodes, source.size * sizeof(Node))


cdef bint children_first(const Net* net, int* order) noexcept nogil:
    # A depth-first order from the root, written backwards; the stack shares its array.
    cdef int* arrived = order + net.size
    cdef int node, side, child, height = 1, place = net.size
    for node in range(net.size):
        arrived[node] = 0
    order[0] = net.root
    while height:
        height -= 1
        node = order[height]
        place -= 1
        order[place] = node
        for side in range(2):
            if net.nodes[node].below[side] != NONE:
                child = net.nodes[node].below[side] >> 1
                arrived[child] += 1
                if arrived[child] == 1 + is_hybrid(net, child):
                    order[height] = child
                    height += 1
    return place == 0


cdef uint64_t topology_hash(const Net* net, const int* order, uint64_t* work) noexcept nogil:
    # What lies below each node, then what lies above: sums make the order of edges irrelevant.
    cdef uint64_t* under = work
    cdef uint64_t* over = work + net.size
    cdef uint64_t word, total = 0
    cdef int place, node, side
    for place in range(net.size):
        node = order[place]
        word = node + 2 if node < net.leaves else 1
        for side in range(2):
            if net.nodes[node].below[side] != NONE:
                word += under[net.nodes[node].below[side] >> 1]
        under[node] = mix(word)
    for place in range(net.size - 1, -1, -1):
        node = order[place]
        word = under[node]
        for side in range(2):
            if net.nodes[node].parent[side] != NONE:
                word += 3 * over[net.nodes[node].parent[side]]
        over[node] = mix(word)
        total += over[node]
    return total


cdef object to_network(const Net* net, species):
    cdef int node, side, edge
    edges = []
    for node in range(net.leaves, net.size):
        for side in range(2):
            edge = net.nodes[node].below[side]
            if edge != NONE:
                length = 0.0 - log(net.nodes[edge >> 1].apart[edge & 1])
                gamma = gamma_of(net, edge) if is_hybrid(net, edge >> 1) else None
                edges.append(Edge(node, edge >> 1, length, None, gamma))
    return Network([*species, *[""] * (net.size - net.leaves)], edges)


cdef class Binary:
    def __cinit__(self, network, dict species_index not None):
        """`species_index` numbers the sampled species, all of which the network must hold."""
        self.arena = Arena()
        if not isinstance(network, Network):
            raise TypeError(f"Expected a Network, found {type(network).__name__}.")
        if not self.load(network, species_index):
            if not self.load(resolved(network), species_index):
                raise InputError("The network is malformed.")

    cdef bint load(self, network, dict species_index) except -1:
        """False if some node has too many children or parents."""
        cdef tuple labels = network.labels
        cdef tuple edges = network.edges
        cdef tuple row
        cdef int size = len(labels)
        cdef Net* net = &self.net
        cdef int* number = <int*> self.arena.take(2 * size * sizeof(int))
        cdef int node, index, parent, child, side, edge
        self.network = network
        self.edge_count = len(edges)
        self.edge_of = <int*> self.arena.take(len(edges) * sizeof(int))
        self.length = <double*> self.arena.take(4 * size * sizeof(double))
        self.gamma = self.length + 2 * size
        net.nodes = <Node*> self.arena.take(size * sizeof(Node))
        net.size = size
        number_nodes(net, labels, network.leaves, species_index, number)
        for node in range(size):
            net.nodes[node] = Node([NONE, NONE], [NONE, NONE], [exp(-1), exp(-1)], 0.5, [0, 0], 0)
            self.gamma[2 * node] = 1.0

        for index in range(self.edge_count):
            row = <tuple> edges[index] if isinstance(edges[index], tuple) else ()
            if len(row) != 5:
                return False
            parent, child = row[0], row[1]
            if not 0 <= parent < child < size or number[parent] < net.leaves:
                return False
            parent, child = number[parent], number[child]
            if net.nodes[parent].below[1] != NONE or is_hybrid(net, child):
                return False
            side = net.nodes[child].parent[0] != NONE
            edge = self.edge_of[index] = 2 * child + side
            net.nodes[child].parent[side] = parent
            net.nodes[parent].below[net.nodes[parent].below[0] != NONE] = edge
            self.length[edge] = NAN if row[2] is None else row[2]
            self.gamma[edge] = NAN if row[4] is None else row[4]
            if not isnan(self.length[edge]):
                net.nodes[child].apart[side] = exp(-self.length[edge])

        self.strictly_binary = True
        for node in range(size):
            if not is_hybrid(net, node):
                self.gamma[2 * node] = 1.0
            elif not isnan(self.gamma[2 * node]):
                net.nodes[node].gamma = self.gamma[2 * node]
            if node >= net.leaves and net.nodes[node].below[0] == NONE:
                return False
            if is_hybrid(net, node) and (node < net.leaves or net.nodes[node].below[1] != NONE):
                return False
            if net.nodes[node].parent[0] == net.nodes[node].parent[1] != NONE:
                self.strictly_binary = False
            if node >= net.leaves and not is_hybrid(net, node) and net.nodes[node].below[1] == NONE:
                self.strictly_binary = False
        return children_first(net, number)


cdef int number_nodes(
    Net* net, tuple labels, tuple leaves, dict species_index, int* number
) except -1:
    """Sampled leaves first, then the other leaves, then the inner nodes."""
    cdef int sampled = len(species_index)
    cdef int node, species, unused = sampled
    cdef int* taken = number + net.size
    for node in range(net.size):
        number[node] = NONE
    net.leaves = len(leaves)
    for node in leaves:
        if not 0 <= node < net.size or number[node] != NONE:
            raise InputError("The network is malformed.")
        species = species_index.get(labels[node], NONE)
        if 0 <= species < min(sampled, net.size) and not taken[species]:
            taken[species] = True
            number[node] = species
        else:
            number[node] = unused
            unused += 1
    if unused != net.leaves:
        require_species(species_index, [labels[node] for node in leaves], "network")
        raise InputError("The network is malformed.")
    for node in range(net.size):
        if number[node] == NONE:
            number[node] = unused
            unused += 1
    net.root = number[0]
    return 0

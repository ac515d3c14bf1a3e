from phylonet_py._core.network.moves cimport Mover
from phylonet_py._core.network.net cimport Net

# Makes `target` the topology of `source`, with neutral parameters, and with its nodes and edges in
# an order that is the same for isomorphic networks. All nodes get `settled`. The mover lends its
# workspace.
cdef void renumber(Net* target, const Net* source, Mover mover, int settled) noexcept nogil

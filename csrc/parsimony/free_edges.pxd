from phylonet_py._core.network.net cimport Binary


cdef inline bint* marked_edges(Binary network, int species_count, places) except NULL:
    """Per edge of the net, whether it is at one of these places in `network.network.edges`."""
    if network.net.leaves < species_count:
        raise ValueError("The network lacks some species.")
    cdef bint* marked = <bint*> network.arena.take(2 * network.net.size * sizeof(bint))
    cdef int place
    for place in range(network.edge_count):
        marked[network.edge_of[place]] = place in places
    return marked

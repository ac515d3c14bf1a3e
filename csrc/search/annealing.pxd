from phylonet_py._core.search.searcher cimport Searcher

# Leaves a random neighbour of the current network in `spare`. False if none was found.
cdef bint random_move(Searcher searcher) noexcept nogil

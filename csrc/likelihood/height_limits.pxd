# How high the tree nodes of a network can be, judged by pairs of species alone.

from phylonet_py._core.likelihood.timed_trees cimport TimedTrees
from phylonet_py._core.network.net cimport Net
from phylonet_py._core.support.arena cimport Arena


cdef struct Limits:
    # If no pair of species sets them, the first two are infinite and the last is the tallest tree.
    double safe     # no two species from its two sides coalesce sooner, so every locus is held
    double hopeful  # likewise for the pairs that have no common ancestor below it
    double ceiling  # some locus is lost above this: the pair that sets it has no other way to meet


cdef class HeightLimits:
    cdef Arena arena
    cdef TimedTrees data
    cdef Limits* of_node
    cdef char* reaches  # per node and species
    cdef char* ways     # per pair of species, how many last common ancestors it has, up to 2
    cdef int* sides

    # `order` has the children first.
    cdef int load(self, const Net* net, const int* order) except -1 nogil

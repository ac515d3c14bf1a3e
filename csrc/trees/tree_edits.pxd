from phylonet_py._core.trees.forest cimport ForestBuilder, Tree


# Drafts the tree with a new root in the middle of the edge above `below`. `work` holds two numbers
# per node, and ends with each node's place in the draft.
cdef int draft_rerooted(ForestBuilder builder, const Tree* tree, int below, int* work) except -1
# Stores a rerooted draft. Its root is given, so no threshold may contract the root edges.
cdef int keep_rooted(ForestBuilder builder) except -1

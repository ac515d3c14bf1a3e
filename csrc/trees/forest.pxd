from phylonet_py._core.support.arena cimport Arena


cdef struct Tree:
    # Nodes are in preorder, so a clade is one slice. Node 0 is the root.
    int size
    int* parent      # -1 at the root
    int* taxon       # -1 at inner nodes
    double* length   # of the edge above; NaN if absent; NULL if no tree has any
    double* support  # likewise


cdef inline void find_clade_ends(const Tree* tree, int* end) noexcept nogil:
    """A node's clade is the nodes from itself up to, but without, `end[node]`."""
    cdef int node
    for node in range(tree.size):
        end[node] = node + 1
    for node in range(tree.size - 1, 0, -1):
        end[tree.parent[node]] = max(end[tree.parent[node]], end[node])


cdef class Forest:
    # A checked, read-only view of a GeneTrees. Every inner node has at least two children.
    cdef readonly Py_ssize_t count
    cdef readonly int taxon_count
    cdef readonly int largest  # nodes in the largest tree
    cdef const long long[::1] starts
    cdef const int[::1] sizes
    cdef const int[::1] parent
    cdef const int[::1] taxon
    cdef const double[::1] length
    cdef const double[::1] support

    cdef Tree tree(self, Py_ssize_t index) noexcept nogil


cdef class ForestBuilder:
    # Collects trees into the flat arrays of a GeneTrees.
    cdef Arena arena
    cdef list sizes
    cdef dict columns   # name to numpy array; length and support appear with their first value
    cdef Py_ssize_t node_count
    cdef Py_ssize_t capacity
    cdef Tree stored    # points at the start of the columns
    cdef Tree draft     # filled by the caller, who may leave dead ends and one-child nodes
    cdef int* branches  # per draft node, its children that lead to a leaf
    cdef int* renamed

    # Makes `draft` hold `size` nodes, in preorder; the caller fills all four of its arrays.
    cdef int start_draft(self, int size) except -1
    # Stores the draft without its dead ends and one-child nodes. False if it has no leaf.
    cdef bint keep_draft(self) except -1
    cdef void* column(self, str name, str kind) except NULL
    cdef int make_room(self) except -1

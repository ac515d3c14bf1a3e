"""Gene trees as flat arrays: the checked view that kernels read, and the builder they write."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport NAN, isnan

import numpy as np

from phylonet_py.errors import InputError


cdef class Forest:
    def __cinit__(self, trees):
        self.starts = trees.starts
        self.sizes = trees.sizes
        self.parent = trees.parent
        self.taxon = trees.taxon
        self.length = trees.length
        self.support = trees.support
        self.count = self.starts.shape[0]
        self.taxon_count = len(trees.taxa)
        if not well_formed(self):
            raise InputError("The arrays of these gene trees do not describe trees in preorder.")

    cdef Tree tree(self, Py_ssize_t index) noexcept nogil:
        cdef Py_ssize_t start = self.starts[index]
        cdef Tree tree = Tree(self.sizes[index], NULL, NULL, NULL, NULL)
        tree.parent = <int*> &self.parent[start]
        tree.taxon = <int*> &self.taxon[start]
        if self.length.shape[0]:
            tree.length = <double*> &self.length[start]
        if self.support.shape[0]:
            tree.support = <double*> &self.support[start]
        return tree


cdef bint well_formed(Forest forest) except -1:
    cdef Py_ssize_t nodes = forest.parent.shape[0]
    cdef Py_ssize_t index
    cdef Arena arena = Arena()
    cdef int* children = NULL
    cdef Tree tree
    if (
        forest.sizes.shape[0] != forest.count
        or forest.taxon.shape[0] != nodes
        or forest.length.shape[0] not in (0, nodes)
        or forest.support.shape[0] not in (0, nodes)
    ):
        return False
    for index in range(forest.count):
        if forest.sizes[index] < 1 or not 0 <= forest.starts[index] <= nodes - forest.sizes[index]:
            return False
        tree = forest.tree(index)
        forest.largest = max(forest.largest, tree.size)
        arena.reserve(&children, tree.size * sizeof(int))
        if not is_tree_in_preorder(&tree, forest.taxon_count, children):
            return False
    return True


cdef bint is_tree_in_preorder(const Tree* tree, int taxon_count, int* children) noexcept:
    cdef int node, above
    children[0] = 0
    for node in range(1, tree.size):
        above = node - 1
        while above > 0 and above != tree.parent[node]:
            above = tree.parent[above]
        if above != tree.parent[node]:
            return False
        children[node] = 0
        children[above] += 1
    for node in range(tree.size):
        if children[node] == 0 and not 0 <= tree.taxon[node] < taxon_count:
            return False
        if children[node] > 0 and (children[node] == 1 or tree.taxon[node] != -1):
            return False
    return tree.parent[0] == -1


cdef class ForestBuilder:
    def __cinit__(self):
        self.arena = Arena()
        self.sizes = []
        self.columns = {}

    def finish(self):
        """Hands over the arrays as keyword arguments of GeneTrees, and starts afresh."""
        columns = {"length": np.empty(0), "support": np.empty(0)}
        self.make_room()
        for name, column in self.columns.items():
            column.resize(self.node_count, refcheck=False)
            columns[name] = column
        sizes = np.array(self.sizes, dtype=np.int32)
        self.sizes, self.columns = [], {}
        self.node_count = self.capacity = 0
        self.stored = Tree(0, NULL, NULL, NULL, NULL)
        return {"starts": np.cumsum(sizes, dtype=np.int64) - sizes, "sizes": sizes, **columns}

    cdef int start_draft(self, int size) except -1:
        self.draft.size = size
        self.arena.reserve(&self.draft.parent, size * sizeof(int))
        self.arena.reserve(&self.draft.taxon, size * sizeof(int))
        self.arena.reserve(&self.draft.length, size * sizeof(double))
        self.arena.reserve(&self.draft.support, size * sizeof(double))
        self.arena.reserve(&self.branches, size * sizeof(int))
        self.arena.reserve(&self.renamed, size * sizeof(int))
        return 0

    cdef void* column(self, str name, str kind) except NULL:
        if name in self.columns:
            self.columns[name].resize(self.capacity, refcheck=False)
        else:
            self.columns[name] = np.full(self.capacity, np.nan if kind == "f8" else 0, dtype=kind)
        return <void*> <size_t> self.columns[name].ctypes.data

    cdef int make_room(self) except -1:
        if self.node_count + self.draft.size < self.capacity:
            return 0
        self.capacity = 4096 + self.draft.size + self.capacity + self.capacity // 8
        self.stored.parent = <int*> self.column("parent", "i4")
        self.stored.taxon = <int*> self.column("taxon", "i4")
        if self.stored.length != NULL:
            self.stored.length = <double*> self.column("length", "f8")
        if self.stored.support != NULL:
            self.stored.support = <double*> self.column("support", "f8")
        return 0

    cdef bint keep_draft(self) except -1:
        cdef Tree* draft = &self.draft
        cdef int node, above, size = 0
        cdef Py_ssize_t at
        PyErr_CheckSignals()
        self.make_room()
        for node in range(draft.size):
            self.branches[node] = 0
        for node in range(draft.size - 1, 0, -1):
            if draft.taxon[node] >= 0 or self.branches[node]:
                self.branches[draft.parent[node]] += 1
        for node in range(draft.size):
            above = draft.parent[node]
            if above >= 0 and self.branches[above] == 1:
                join_edges(draft, node, above)
                above = draft.parent[node]
            if draft.taxon[node] < 0 and self.branches[node] < 2:
                continue
            self.renamed[node] = size
            at = self.node_count + size
            size += 1
            self.stored.parent[at] = self.renamed[above] if above >= 0 else -1
            self.stored.taxon[at] = draft.taxon[node]
            if above < 0:
                draft.length[node] = draft.support[node] = NAN
            if self.stored.length == NULL and not isnan(draft.length[node]):
                self.stored.length = <double*> self.column("length", "f8")
            if self.stored.support == NULL and not isnan(draft.support[node]):
                self.stored.support = <double*> self.column("support", "f8")
            if self.stored.length != NULL:
                self.stored.length[at] = draft.length[node]
            if self.stored.support != NULL:
                self.stored.support[at] = draft.support[node]
        if size:
            self.node_count += size
            self.sizes.append(size)
        return size > 0


cdef void join_edges(Tree* tree, int node, int above) noexcept:
    """Bypasses the one-child node `above`. Both edges mark one clade, so the best support holds."""
    tree.parent[node] = tree.parent[above]
    if not isnan(tree.length[above]):
        tree.length[node] += tree.length[above]
    if isnan(tree.support[node]) or tree.support[above] > tree.support[node]:
        tree.support[node] = tree.support[above]

"""Gene trees as Newick."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport isnan
from libc.string cimport memcpy

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.trees.forest cimport Forest, Tree


def newick_strings(trees, list names not None, spell):
    """`names` has each taxon as bytes. `spell` writes a number; with None, none is written."""
    cdef Forest forest = Forest(trees)
    cdef Writer writer = Writer(names, spell)
    cdef Tree tree
    cdef Py_ssize_t index
    if len(names) != forest.taxon_count:
        raise ValueError("One name for each taxon is needed.")
    strings = []
    for index in range(forest.count):
        PyErr_CheckSignals()
        tree = forest.tree(index)
        strings.append(writer.newick(&tree))
    return strings


cdef class Writer:
    cdef Arena arena
    cdef list names
    cdef object spell
    cdef char* text
    cdef Py_ssize_t size

    def __cinit__(self, list names not None, spell):
        self.arena = Arena()
        self.names = names
        self.spell = spell

    cdef str newick(self, const Tree* tree):
        cdef int node, finished, next_parent
        self.size = 0
        for node in range(tree.size):
            if tree.taxon[node] < 0:
                self.put(b"(")
                continue
            self.put(self.names[tree.taxon[node]])
            self.put_fields(tree, node)
            next_parent = tree.parent[node + 1] if node + 1 < tree.size else -1
            finished = tree.parent[node]
            while finished != next_parent:
                self.put(b")")
                self.put_fields(tree, finished)
                finished = tree.parent[finished]
            self.put(b"," if next_parent >= 0 else b";")
        return self.text[:self.size].decode()

    cdef int put_fields(self, const Tree* tree, int node) except -1:
        if self.spell is None or node == 0:
            return 0
        cdef bint has_length = tree.length != NULL and not isnan(tree.length[node])
        if has_length:
            self.put(f":{self.spell(tree.length[node])}".encode())
        if tree.support != NULL and not isnan(tree.support[node]):
            self.put(f"{':' if has_length else '::'}{self.spell(tree.support[node])}".encode())
        return 0

    cdef int put(self, bytes part) except -1:
        self.arena.reserve(&self.text, self.size + len(part))
        memcpy(self.text + self.size, <const char*> part, len(part))
        self.size += len(part)
        return 0

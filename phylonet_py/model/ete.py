"""Conversion to and from ete3, which is slow to import and so is loaded on first use."""

from typing import TYPE_CHECKING

from phylonet_py.errors import InputError
from phylonet_py.model.graph import Edge, Graph

if TYPE_CHECKING:
    import ete3

_DEFAULT_SUPPORT = 1.0


def to_ete3(tree: Graph) -> "ete3.Tree":
    import ete3

    if tree.reticulations:
        raise InputError("ete3 holds only trees; convert major_tree() or a displayed tree.")
    nodes = [ete3.Tree(name=label) for label in tree.labels]
    for edge in tree.edges:
        nodes[edge.parent].add_child(nodes[edge.child], dist=edge.length, support=edge.support)
    return nodes[0]


def from_ete3(tree: "ete3.Tree") -> Graph:
    """ete3 gives every node a support, 1.0 by default, so a tree of nothing else has none.

    Nor have the two edges at the root if they have the default, or if one leads to a leaf.
    """
    nodes = list(tree.traverse("preorder"))
    number = {id(node): index for index, node in enumerate(nodes)}
    supports = {id(node): node.support for node in nodes[1:] if node.children}
    sides = tree.children
    for side in sides if len(sides) == 2 else ():
        if side.support == _DEFAULT_SUPPORT or not all(one.children for one in sides):
            supports.pop(id(side), None)
    if all(node.support == _DEFAULT_SUPPORT for node in nodes[1:]):
        supports.clear()
    edges = [
        Edge(number[id(node.up)], index, node.dist, supports.get(id(node)))
        for index, node in enumerate(nodes)
        if index
    ]
    return Graph([str(node.name) for node in nodes], edges)

"""The density of a gene tree with branch lengths, by its definition: a sum over routings."""

import math
from itertools import product

from phylonet_py import Network
from tests.slow_lineages import species_of


def heights_of(graph, pick):
    heights = [0.0] * len(graph.labels)
    for node in reversed(range(len(heights))):
        paths = [heights[edge.child] + edge.length for edge in graph.edges_below[node]]
        heights[node] = pick(paths, default=0.0)
    return heights


def density(network, tree):
    """A state maps each lineage, named by the gene node below it, to the edge that it is on."""
    heights, times = heights_of(network, min), heights_of(tree, max)
    # At one height the network's nodes come first, and children before their parents.
    events = sorted(
        [(height, 0, -node) for node, height in enumerate(heights)]
        + [(time, 1, -node) for node, time in enumerate(times) if tree.edges_below[node]]
    )

    def onward(step, now, edge_of):
        if step == len(events):
            return 1.0
        time, coalescence, node = events[step]
        node = -node
        places = list(edge_of.values())
        pairs = sum(math.comb(places.count(edge), 2) for edge in set(places))
        waited = math.exp(-pairs * (time - now))
        if coalescence:
            left, right = (edge.child for edge in tree.edges_below[node])
            if edge_of[left] != edge_of[right]:
                return 0.0
            rest = {gene: edge for gene, edge in edge_of.items() if gene not in (left, right)}
            return waited * onward(step + 1, time, rest | {node: edge_of[left]})
        arriving = [gene for gene, edge in edge_of.items() if edge in network.edges_below[node]]
        arriving += [
            tip for tip in tree.leaves if species_of(tree.labels[tip]) == network.labels[node]
        ]
        above = network.edges_above[node] or [None]
        return waited * sum(
            math.prod(edge.gamma for edge in choice if len(above) > 1)
            * onward(step + 1, time, edge_of | dict(zip(arriving, choice, strict=True)))
            for choice in product(above, repeat=len(arriving))
        )

    return onward(0, 0.0, {})


def log_density(network, tree):
    value = density(network, tree)
    return math.log(value) if value else -math.inf


def timed(rng, graph, longest=1.0):
    """The same topology and gammas, ultrametric, at random heights."""
    heights = [0.0] * len(graph.labels)
    for node in reversed(range(len(heights))):
        if below := graph.edges_below[node]:
            heights[node] = max(heights[edge.child] for edge in below) + longest * rng.random()
    edges = [e._replace(length=heights[e.parent] - heights[e.child]) for e in graph.edges]
    return Network(graph.labels, edges)

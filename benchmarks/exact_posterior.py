"""MCMC_GT's prior and posterior from their definitions, without the sampler."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations, product
from random import Random

import numpy as np
from scipy.stats import qmc

from phylonet_py import Edge, InputError, Network
from phylonet_py.criteria.smooth import SmoothScorer

# Parent and child. Leaves are numbered from 0, and an edge from STEM leads to the root.
Edges = list[tuple[int, int]]
STEM = -1


def log_prior(network: Network, poisson_mean: float) -> float:
    cycles = [edge for hybrid in network.hybrids for edge in _cycle(network, hybrid)]
    lengths = sum(edge.length or 0.0 for edge in [*network.edges, *cycles])
    return math.log(_count_weight(len(network.taxa), network.reticulations, poisson_mean)) - lengths


def exact_shares(
    networks: Sequence[Network], poisson_mean: float, scorer: SmoothScorer | None, points: int = 1
) -> list[float]:
    """Each topology's posterior, by quasi-Monte Carlo on that many points; or else its prior."""
    masses = [
        _count_weight(len(network.taxa), network.reticulations, poisson_mean)
        * _integral(network, scorer, points)
        / _symmetries(network)
        for network in networks
    ]
    return [mass / sum(masses) for mass in masses]


@cache
def all_networks(taxa: str, max_reticulations: int) -> list[Network]:
    """Every rooted binary topology without parallel edges, on one taxon for each letter."""
    level: list[Edges] = [[(STEM, 0)]]
    for leaf in range(1, len(taxa)):
        level = [_with_leaf(edges, edge, leaf, len(taxa)) for edges in level for edge in edges]
    found = [_network(taxa, edges) for edges in level]
    for _ in range(max_reticulations):
        # Parallel edges stay for now, since a later reticulation may split one of them.
        alike: dict[str, list[Network]] = defaultdict(list)
        grown, level = [new for edges in level for new in _with_reticulation(edges)], []
        for edges in grown:
            try:
                network = _network(taxa, edges)
            except InputError:
                continue
            if not any(map(network.same_topology, twins := alike[_unfolded(network, 0)])):
                twins.append(network)
                level.append(edges)
                found += [network] * (len(set(edges)) == len(edges))
    return found


def draw_from_prior(taxa: str, poisson_mean: float, rng: Random) -> Network:
    """With at most one reticulation, by rejection."""
    # Such a network comes from two trees, each by one of these pairs of edges.
    pairs = (2 * len(taxa) - 1) * 2 * len(taxa)
    odds = _count_weight(len(taxa), 1, poisson_mean) * pairs / 2
    while True:
        edges = [(STEM, 0)]
        for leaf in range(1, len(taxa)):
            edges = _with_leaf(edges, rng.choice(edges), leaf, len(taxa))
        if rng.random() < odds / (1 + odds):
            edges = rng.choice(list(_with_reticulation(edges)))
        try:
            shape = _network(taxa, edges)
        except InputError:
            continue
        lengths = [rng.expovariate(1) for _ in shape.edges]
        network = _with_numbers(shape, lengths, [rng.random() for _ in shape.hybrids])
        diameter = sum(e.length or 0.0 for node in network.hybrids for e in _cycle(network, node))
        if len(set(edges)) == len(edges) and rng.random() < math.exp(-diameter):
            return network


def _count_weight(taxa: int, reticulations: int, poisson_mean: float) -> float:
    edges = [2 * taxa - 2 + 3 * count for count in range(1, reticulations + 1)]
    poisson = poisson_mean**reticulations / math.factorial(reticulations)
    return poisson / math.prod(count * (count - 1) for count in edges)


def _cycle(network: Network, hybrid: int) -> set[Edge]:
    paths = []
    for edge in network.edges_above[hybrid]:
        paths.append({edge})
        while edge.parent:
            edge = network.major_edge(edge.parent)
            paths[-1].add(edge)
    return paths[0] ^ paths[1]


def _integral(network: Network, scorer: SmoothScorer | None, points: int) -> float:
    """Over all lengths and gammas. The cycles depend on which half each gamma lies in."""
    count, total = len(network.edges), 0.0
    compiled = scorer and scorer.compile(network)
    for halves in product((0.0, 0.5), repeat=len(network.hybrids)):
        example = _with_numbers(network, [1.0] * count, [half + 0.25 for half in halves])
        cycles = [_cycle(example, hybrid) for hybrid in example.hybrids]
        rates = np.array([1 + sum(edge in cycle for cycle in cycles) for edge in example.edges])
        likelihood = 1.0
        if compiled:
            cube = qmc.Sobol(count + len(halves), seed=0).random(points)
            gammas = np.ones((points, count))
            for column, hybrid in enumerate(network.hybrids):
                first, second = map(network.edges.index, network.edges_above[hybrid])
                gammas[:, first] = halves[column] + cube[:, count + column] / 2
                gammas[:, second] = 1 - gammas[:, first]
            scores = list(map(compiled.score, -np.log1p(-cube[:, :count]) / rates, gammas))
            likelihood = float(np.exp(scores).mean())
        total += likelihood / rates.prod() / 2 ** len(halves)
    return total


def _symmetries(network: Network) -> int:
    """So many sets of lengths and gammas are one and the same network."""
    alike = defaultdict(list)
    for node in range(len(network.labels)):
        alike[_unfolded(network, node)].append(node)
    nodes, edges = sum(alike.values(), []), {edge[:2] for edge in network.edges}
    count = 0
    for images in product(*map(permutations, alike.values())):
        twin = dict(zip(nodes, sum(images, ()), strict=True))
        count += {(twin[parent], twin[child]) for parent, child in edges} == edges
    return count


def _unfolded(network: Network, node: int) -> str:
    parts = sorted(_unfolded(network, edge.child) for edge in network.edges_below[node])
    return f"({','.join(parts)}){network.labels[node]}"


def _split(edges: Edges, edge: tuple[int, int], node: int) -> Edges:
    rest = list(edges)
    rest.remove(edge)
    return [*rest, (edge[0], node), (node, edge[1])]


def _with_leaf(edges: Edges, edge: tuple[int, int], leaf: int, taxa: int) -> Edges:
    return [*_split(edges, edge, taxa + leaf - 1), (taxa + leaf - 1, leaf)]


def _with_reticulation(edges: Edges) -> Iterator[Edges]:
    """In every way, also those that make a cycle."""
    tail = max(map(max, edges)) + 1
    for donor in edges:
        for recipient in (halved := _split(edges, donor, tail)):
            yield [*_split(halved, recipient, tail + 1), (tail, tail + 1)]


def _network(taxa: str, edges: Edges) -> Network:
    labels = [*taxa, *[""] * len(edges)]
    return Network(labels, [Edge(parent, child) for parent, child in edges if parent != STEM])


def _with_numbers(shape: Network, lengths: Sequence[float], gammas: Sequence[float]) -> Network:
    gamma_of: dict[Edge, float] = {}
    for hybrid, gamma in zip(shape.hybrids, gammas, strict=True):
        gamma_of |= dict(zip(shape.edges_above[hybrid], (gamma, 1 - gamma), strict=True))
    rows = zip(shape.edges, lengths, strict=True)
    return Network(shape.labels, [e._replace(length=t, gamma=gamma_of.get(e)) for e, t in rows])

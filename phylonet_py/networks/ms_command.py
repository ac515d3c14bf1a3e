"""A network as the command line of Hudson's ms."""

from collections.abc import Mapping

from phylonet_py.model.network import Network
from phylonet_py.model.numbers import java_double
from phylonet_py.networks.heights import node_heights


def ms_command(network: Network, count: int, alleles: Mapping[str, int]) -> str:
    """Populations are the leaves in the order written. ms counts time in two coalescent units."""
    sizes = [alleles.get(name, 0) for name in network.taxa]
    words = ["ms", sum(sizes), count, "-T", "-I", len(sizes), *sizes]
    heights = node_heights(network)
    arriving: list[list[int]] = [[] for _ in heights]
    for population, leaf in enumerate(network.leaves, 1):
        arriving[leaf].append(population)
    populations = len(sizes)
    for node in sorted(range(len(heights)), key=lambda node: (heights[node], -node)):
        time = java_double(heights[node] / 2)
        population, *others = arriving[node]
        for other in others:
            words += ["-ej", time, other, population]
        above = network.edges_above[node]
        for place, edge in enumerate(above):
            arriving[edge.parent].append(population)
            if place + 1 < len(above):
                left = sum(later.gamma or 0.0 for later in above[place:])
                words += [
                    "-es",
                    time,
                    population,
                    java_double(edge.gamma / left if edge.gamma else 0.0),
                ]
                population = populations = populations + 1
    return " ".join(map(str, words))

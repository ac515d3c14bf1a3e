"""Simulated sets with the flaws and shapes of real ones."""

import random
from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import linkage

from benchmarks.dataset import Dataset
from benchmarks.sequences import evolve
from benchmarks.simulation import random_network, sample, simulate
from phylonet_py import Edge, Network, simulate_gene_trees
from phylonet_py.model.editing import restricted

_SITES = 500


def estimated(taxa: int, reticulations: int, loci: int, seed: int) -> Dataset:
    """Each tree is estimated by UPGMA from 500 simulated sites."""
    network = random_network(taxa, reticulations, random.Random(seed))
    rng = np.random.default_rng(seed)
    newicks = []
    for tree in simulate_gene_trees(network, loci, seed=seed, keep_lengths=True):
        sequences = sorted(evolve(tree, _SITES, rng).items(), key=lambda _: rng.random())
        parts = [name for name, _ in sequences]
        sites = np.array([np.frombuffer(text.encode(), np.uint8) for _, text in sequences])
        for left, right, *_ in linkage(sites, "average", "hamming").astype(int):
            parts.append(f"({parts[left]},{parts[right]})")
        newicks.append(parts[-1] + ";")
    return Dataset(f"n{taxa}h{reticulations}, estimated", tuple(newicks), network.to_newick())


def half_missing(taxa: int, reticulations: int, loci: int, seed: int) -> Dataset:
    data, rng = simulate(taxa, reticulations, loci, seed), random.Random(seed)
    trees = [restricted(tree, rng.sample(sorted(tree.taxa), taxa // 2)) for tree in data.trees]
    newicks = tuple(tree.to_newick(numbers=False) for tree in trees)
    return replace(data, name=f"{data.name}, half the taxa missing", newicks=newicks)


def ladder(taxa: int, reticulations: int, loci: int, seed: int) -> Dataset:
    """The deepest tree, in which some tips also descend from a tip three to eight rungs away."""
    rng = random.Random(seed)
    below = list(range(taxa))
    edges, size = [], taxa
    for block in rng.sample(range(taxa // 9), reticulations):
        recipient, donor = 9 * block, 9 * block + rng.randint(3, 8)
        head, tail, gamma = size, size + 1, round(rng.uniform(0.2, 0.45), 4)
        edges += [Edge(head, recipient, 0.3), Edge(tail, donor, 0.3)]
        edges += [Edge(tail, head, 0.0, None, gamma)]
        below[recipient], below[donor], size = head, tail, size + 2
    others = {edge.child: 1 - edge.gamma for edge in edges if edge.gamma}
    top = below[0]
    for node, tip in enumerate(below[1:], size):
        length = round(rng.uniform(0.2, 1), 4)
        edges += [Edge(node, child, length, None, others.get(child)) for child in (top, tip)]
        top = node
    labels = [f"t{node + 1}" if node < taxa else "" for node in range(top + 1)]
    return sample(f"n{taxa}h{reticulations}, a ladder", Network(labels, edges), loci, seed)


def with_alleles(
    data: Dataset, alleles: int, seed: int, loci: int = 0
) -> tuple[Dataset, dict[str, list[str]]]:
    """New trees from the same network, and their taxon map."""
    network = data.network
    taxon_map = {taxon: [f"{taxon}_{i}" for i in range(alleles)] for taxon in network.taxa}
    trees = simulate_gene_trees(network, loci or len(data.newicks), taxon_map=taxon_map, seed=seed)
    name = f"{data.name}, {alleles} alleles a species"
    return Dataset(name, tuple(trees.to_newick()), data.truth), taxon_map


def written(taxon_map: dict[str, list[str]]) -> str:
    return f"<{';'.join(taxon + ':' + ','.join(names) for taxon, names in taxon_map.items())}>"

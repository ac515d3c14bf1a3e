"""Random species networks and their gene trees.

Pairs of the k live lineages join after Exp(mean 2.2 / k) + 0.3 / k coalescent units, from age 0.3.
A reticulation joins two edges alive at an age between 0.1 and 60% of the root's, by an edge of
length 0 with gamma in [0.2, 0.45]. Cycles may overlap, so the level is not limited.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from benchmarks.dataset import Dataset
from phylonet_py import Edge, InputError, Network, ScoredNetwork, infer, simulate_gene_trees
from phylonet_py.formats.tree_files import TreesLike

PHYLONET_MAX_LENGTH = 6.0
SCORE_SLACK = 0.1  # a score this close to a goal has reached it
_ATTEMPTS = 1000


def random_network(taxa: int, reticulations: int, rng: random.Random) -> Network:
    """A time-consistent network on t1, t2, ..."""
    for _ in range(_ATTEMPTS):
        ages, edges = _random_tree(taxa, rng)
        root_age = ages[-1]
        # Small trees can run out of places for a reticulation.
        if all(_add_reticulation(ages, edges, root_age, rng) for _ in range(reticulations)):
            labels = [f"t{node + 1}" if node < taxa else "" for node in range(len(ages))]
            timed = [e._replace(length=round(ages[e.parent] - ages[e.child], 6)) for e in edges]
            return Network(labels, timed)
    raise InputError(f"{taxa} taxa leave no room for {reticulations} reticulations.")


def simulate(taxa: int, reticulations: int, loci: int, seed: int) -> Dataset:
    """True gene-tree topologies, one allele a species, from a fresh network."""
    network = random_network(taxa, reticulations, random.Random(seed))
    return sample(f"n{taxa}h{reticulations}", network, loci, seed)


def sample(name: str, network: Network, loci: int, seed: int) -> Dataset:
    trees = simulate_gene_trees(network, loci, seed=seed)
    return Dataset(name, tuple(trees.to_newick()), network.to_newick())


def with_candidates(data: Dataset, size: int, seed: int) -> Dataset:
    """Each tree replaced by `size` uncertain copies, with 0 to 2 pairs of nearby tips swapped."""
    rng = random.Random(seed)
    copies = []
    for newick in data.newicks:
        for _ in range(size):
            parts = re.split(r"(\w+)", newick)
            for _ in range(rng.randrange(3)):
                tip = rng.randrange(1, len(parts) - 2, 2)
                parts[tip], parts[tip + 2] = parts[tip + 2], parts[tip]
            copies.append("".join(parts))
    return replace(data, newicks=tuple(copies))


def fitted(network: Network, trees: TreesLike, criterion: str = "pseudo") -> ScoredNetwork:
    """A topology with its parameters fitted, under PhyloNet's cap on lengths."""
    result = infer(
        trees,
        network.reticulations,
        criterion=criterion,
        start=network,
        runs=0,
        seed=0,
        max_length=PHYLONET_MAX_LENGTH,
    )
    return result.best


def fitted_score(network: Network, trees: TreesLike) -> float:
    return fitted(network, trees).score


def _random_tree(taxa: int, rng: random.Random) -> tuple[list[float], list[Edge]]:
    """Each node's age, leaves first, and the edges."""
    ages, edges, live = [0.0] * taxa, [], list(range(taxa))
    age = 0.3
    while len(live) > 1:
        age += rng.expovariate(len(live) / 2.2) + 0.3 / len(live)
        for child in rng.sample(live, 2):
            live.remove(child)
            edges.append(Edge(len(ages), child))
        live.append(len(ages))
        ages.append(age)
    return ages, edges


def _add_reticulation(
    ages: list[float], edges: list[Edge], root_age: float, rng: random.Random
) -> bool:
    """Adds one in place, and says whether there was room."""
    for _ in range(_ATTEMPTS):
        age = rng.uniform(0.1, 0.6 * root_age)
        alive = [edge for edge in edges if ages[edge.child] < age < ages[edge.parent]]
        donor, recipient = rng.sample(alive, 2)
        if _may_join(donor, recipient, edges):
            break
    else:
        return False
    tail, head = len(ages), len(ages) + 1
    gamma = round(rng.uniform(0.2, 0.45), 4)
    ages += [age, age]
    edges.remove(donor)
    edges.remove(recipient)
    edges += [Edge(donor.parent, tail), Edge(tail, donor.child), Edge(head, recipient.child)]
    edges += [Edge(recipient.parent, head, gamma=1 - gamma), Edge(tail, head, gamma=gamma)]
    return True


def _may_join(first: Edge, second: Edge, edges: Sequence[Edge]) -> bool:
    """Not sisters, not aunt and niece, and neither touches a reticulation."""
    hybrids = {edge.child for edge in edges if edge.gamma is not None}
    if hybrids.intersection([first.parent, first.child, second.parent, second.child]):
        return False
    parents = {first.parent, second.parent}
    return len(parents) == 2 and all({edge.parent, edge.child} != parents for edge in edges)

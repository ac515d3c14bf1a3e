"""Roots for unrooted loci, taken on trial.

Beside a species that is below no reticulation, the rooted triples of the others are the quartets
with that species, and have the probabilities of the network rooted on it. So any such species
serves, and several that lie far apart are unlikely all to be hybrids.
"""

from dataclasses import replace

import numpy as np

from phylonet_py._core.trees.tip_paths import summed_distances
from phylonet_py.data.outgroup import rooted_on_tiers
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.networks.rerooting import rooted_on


def trial_outgroups(loci: Loci, count: int, start: Network | None) -> list[str]:
    """Well sampled species, each as far as can be from those before it. `start` can root on them."""
    trees = loci.trees.averaged()
    sums, weights = summed_distances(trees, loci.species_of_taxon, len(loci.species))
    distances = np.round(np.divide(sums, weights, out=np.zeros_like(sums), where=weights > 0), 9)
    held = np.round(trees.weights @ loci.present / trees.weights.sum(), 9)
    if start is not None:
        held *= [rooted_on(start, [name]) is not None for name in loci.species]
    usable = held >= 0.8 * held.max()
    # A true outgroup is seldom in a cherry, so it is far from its nearest neighbour.
    apart = np.where(np.eye(len(held), dtype=bool) | (weights == 0), np.inf, distances).min(axis=1)
    chosen: list[int] = []
    while len(chosen) < count and usable.any():
        chosen.append(int(np.argmax(np.where(usable, apart, -1))))
        usable[chosen[-1]] = False
        apart = distances[chosen].min(axis=0)
    return [loci.species[index] for index in chosen]


def rooted_on_species(loci: Loci, name: str) -> Loci:
    """The loci that hold the species, rooted on it."""
    tiers = np.where(loci.species_of_taxon == loci.species_index[name], 0, -1).astype(np.int32)
    trees, outcomes = rooted_on_tiers(loci.trees, tiers)
    rooted = loci.with_trees(trees, loci.of_tree[outcomes > 0])
    return replace(rooted, rooted=True, root_imposed=True, outgroup=(name,))

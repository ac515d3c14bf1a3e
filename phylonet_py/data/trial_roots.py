"""Roots for unrooted loci, taken on trial.

Beside a species that is below no reticulation, the rooted triples of the others are the quartets
with that species, and have the probabilities of the network rooted on it. So any such species
serves, and several that lie far apart are unlikely all to be hybrids.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from phylonet_py._core.trees.tip_paths import summed_distances
from phylonet_py.data.batches import with_some_replaced
from phylonet_py.data.outgroup import rooted_on_tiers
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.networks.clades import below_hybrids


def trial_outgroups(loci: Loci, count: int, networks: Sequence[Network]) -> list[str]:
    """Well sampled species, no hybrids in `networks`, each far from those before it."""
    trees = loci.trees.averaged()
    if "distances" not in loci.cache:
        loci.cache["distances"] = summed_distances(trees, loci.species_of_taxon, len(loci.species))
    sums, weights = loci.cache["distances"]
    distances = np.round(np.divide(sums, weights, out=np.zeros_like(sums), where=weights > 0), 9)
    held = np.round(trees.weights @ loci.present / trees.weights.sum(), 9)
    for network in networks:
        hybrids = below_hybrids(network)
        held *= [name not in hybrids for name in loci.species]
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
    """The loci rooted on the species. Those that lack it stay, with a weight of 0."""
    tiers = np.where(loci.species_of_taxon == loci.species_index[name], 0, -1).astype(np.int32)
    trees, outcomes = rooted_on_tiers(loci.trees, tiers)
    holds = outcomes > 0
    trees = with_some_replaced(loci.trees, holds, trees).as_rooted()
    rooted = loci.with_trees(trees.with_weights(trees.weights * holds))
    return replace(rooted, rooted=True, root_imposed=True, outgroup=(name,))

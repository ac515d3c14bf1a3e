"""Loci like the user's, simulated on a network: what its gene trees look like by chance alone."""

from dataclasses import replace

import numpy as np

from phylonet_py.data.editing import Edits
from phylonet_py.data.pruning import pruned
from phylonet_py.data.species import as_loci
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.networks.simulation import simulate_gene_trees

# A studentised gain has much the same distribution for any number of loci beyond this.
MOST_LOCI = 600


def simulated_like(loci: Loci, network: Network, seed: int, count: int | None = None) -> Loci:
    """With the same gaps and about as many alleles, and rooted in the same way."""
    count = count or min(loci.count, MOST_LOCI)
    most = loci.most_alleles
    alleles = {name: [f"{at} {n}" for n in range(most[at])] for at, name in enumerate(loci.species)}
    trees = simulate_gene_trees(network, count, taxon_map=alleles, seed=seed)
    simulated = as_loci(trees, alleles)
    # The patterns of gaps are sorted, so that the order of the input does not matter.
    patterns, pattern = np.unique(
        np.minimum(loci.alleles, most.astype(np.uint8)), axis=0, return_inverse=True
    )
    shares = np.cumsum(np.bincount(pattern.ravel(), loci.trees.weights))
    rows = patterns[np.searchsorted(shares, (np.arange(count) + 0.5) / count * shares[-1])]
    number = np.concatenate([np.arange(each) for each in most])
    trees, left = pruned(trees, number < rows[:, simulated.species_of_taxon])
    simulated = replace(
        simulated.with_trees(trees, np.flatnonzero(left)),
        normalize_alleles=loci.normalize_alleles,
        outgroup=loci.outgroup,
        rooted=loci.rooted,
    )
    return _rooted_alike(simulated, loci)


def _rooted_alike(simulated: Loci, loci: Loci) -> Loci:
    """Rooting on a species tree favours that tree, in a way that a reticulation can partly mend."""
    root_on = loci.record.settings.get("root_on")
    if not (loci.record.changes["trees_without_outgroup"] or (root_on and not loci.outgroup)):
        return simulated
    outside = np.isin(
        simulated.species_of_taxon, [loci.species_index[name] for name in loci.outgroup]
    )
    if loci.outgroup:
        return Edits(np.where(outside, 0, -1).astype(np.int32)).apply(simulated)
    return Edits(species_tree=Network.from_newick(root_on or "")).apply(simulated)

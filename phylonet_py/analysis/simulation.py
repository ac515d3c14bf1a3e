"""Gene trees drawn from the multispecies network coalescent."""

import secrets
from collections import Counter

from phylonet_py._core.coalescent import simulate
from phylonet_py.errors import InputError, LimitError, did_you_mean, name_list
from phylonet_py.limits import MAX_GENE_TREES, MAX_TREE_NODES, require_memory
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap, species_by_allele

# A node's two numbers and its length, with room to write the trees out.
_BYTES_PER_NODE = 24


def simulate_gene_trees(
    network: Network,
    count: int,
    *,
    taxon_map: TaxonMap | None = None,
    seed: int | None = None,
    keep_lengths: bool = False,
) -> GeneTrees:
    """Draws `count` independent rooted trees, by default with one allele a species.

    With a map, only its alleles are sampled. The network need not be ultrametric or
    time-consistent. `keep_lengths` gives branch lengths in coalescent units, and then every
    edge above an allele needs a length.
    """
    species_of = check_simulation(network, count, taxon_map, keep_lengths)
    leaf_of = dict(zip(network.taxa, network.leaves, strict=True))
    leaves = [leaf_of[species] for species in species_of.values()]
    state = secrets.randbits(64) if seed is None else int(seed) % 2**64
    nodes = simulate(network, leaves, count, state, keep_lengths)
    return GeneTrees.from_nodes(list(species_of), nodes)


def check_simulation(
    network: Network, count: int, taxon_map: TaxonMap | None, keep_lengths: bool = False
) -> dict[str, str]:
    """Refuses what cannot be simulated, and gives the species of each allele."""
    taxa = network.taxa
    species_of = (
        {name: name for name in taxa} if taxon_map is None else species_by_allele(taxon_map)
    )
    if unknown := sorted(set(species_of.values()).difference(taxa)):
        raise InputError(
            f"Species '{unknown[0]}' of the taxon map is not in the network."
            + did_you_mean(unknown[0], taxa)
        )
    if len(species_of) < 2:
        raise InputError("A gene tree needs at least two alleles.")
    if count < 0:
        raise InputError("The number of gene trees cannot be negative.")
    size = 2 * len(species_of) - 1
    if count > MAX_GENE_TREES or size > MAX_TREE_NODES:
        raise LimitError(
            f"At most {MAX_GENE_TREES:,} gene trees of {MAX_TREE_NODES:,} nodes can be simulated."
        )
    require_memory(count * size * _BYTES_PER_NODE, f"Simulating {count:,} gene trees")
    _require_numbers(network, Counter(species_of.values()), 1 if keep_lengths else 2)
    return species_of


def _require_numbers(network: Network, alleles: Counter[str], fewest_lineages: int) -> None:
    for edge in network.edges:
        below = network.taxa_below[edge.child]
        lineages = sum(alleles[species] for species in below)
        if edge.length is None and lineages >= fewest_lineages:
            problem = "has no length"
        elif edge.length is not None and not edge.length >= 0:
            problem = "has a negative length"
        elif edge.gamma is None and lineages and len(network.edges_above[edge.child]) > 1:
            problem = "has no inheritance probability"
        else:
            continue
        raise InputError(f"The edge above {name_list(sorted(below))} {problem}.")

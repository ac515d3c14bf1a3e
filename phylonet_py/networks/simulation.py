"""Gene trees drawn from the multispecies network coalescent."""

import secrets

from phylonet_py._core.network.coalescent import simulate
from phylonet_py.errors import InputError, LimitError, did_you_mean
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
    _require_numbers(network, species_of, 1 if keep_lengths else 2)
    return species_of


def _require_numbers(network: Network, species_of: dict[str, str], fewest_lineages: int) -> None:
    # Two alleles below each node are enough to tell none, one and several apart.
    below: list[set[str]] = [set() for _ in network.labels]
    leaf_of = dict(zip(network.taxa, network.leaves, strict=True))
    for allele, species in species_of.items():
        below[leaf_of[species]].add(allele)
    for edge in sorted(network.edges, key=lambda edge: -edge.child):
        below[edge.parent].update(list(below[edge.child])[:2])
        lineages = len(below[edge.child])
        if edge.length is None and lineages >= fewest_lineages:
            problem = "has no length"
        elif edge.length is not None and not edge.length >= 0:
            problem = "has a negative length"
        elif edge.gamma is None and lineages and len(network.edges_above[edge.child]) > 1:
            problem = "has no inheritance probability"
        else:
            continue
        raise InputError(f"The {network.describe_edge(edge)} {problem}.")

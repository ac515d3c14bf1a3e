"""Gene trees from msprime, an independent simulator, on one level-2 network."""

from collections import Counter

import msprime

from phylonet_py import Network

NETWORK = Network.from_newick(
    "(((A:0.7,((B:0.3,C:0.3):0.2)#H1:0.2::0.35):0.5,((#H1:0.1::0.65)#H2:0.3::0.4,D:0.9):0.3):0.4,"
    "(#H2:0.4::0.6,E:1.0):0.6);"
)


def simulated(replicates, seed):
    """tskit's trees of one lineage per species, whose tips are in the order of NETWORK.taxa."""
    demography = msprime.Demography()
    names = {}

    def population(edge):
        if edge not in names:
            names[edge] = f"edge{len(names)}"
            demography.add_population(name=names[edge], initial_size=1)
        return names[edge]

    age = {}
    for node in reversed(range(len(NETWORK.labels))):
        below, above = NETWORK.edges_below[node], NETWORK.edges_above[node]
        age[node] = age[below[0].child] + below[0].length if below else 0.0
        derived = [population(edge) for edge in below]
        if len(above) == 2:
            ancestral, shares = [population(e) for e in above], [e.gamma for e in above]
            demography.add_admixture(
                age[node], derived=derived[0], ancestral=ancestral, proportions=shares
            )
        elif below:
            ancestral = population(above[0] if above else None)
            demography.add_population_split(age[node], derived=derived, ancestral=ancestral)
    demography.sort_events()
    samples = {population(NETWORK.edges_above[leaf][0]): 1 for leaf in NETWORK.leaves}
    sequences = msprime.sim_ancestry(
        samples, demography=demography, ploidy=1, num_replicates=replicates, random_seed=seed
    )
    return (sequence.first() for sequence in sequences)


def text(tree, node):
    parts = sorted(text(tree, child) for child in tree.children(node))
    return f"({','.join(parts)})" if parts else NETWORK.taxa[node]


def topology_counts(replicates, seed):
    """Newick topologies, and how often each came up."""
    return Counter(text(tree, tree.root) + ";" for tree in simulated(replicates, seed))

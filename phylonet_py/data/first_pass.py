"""A quick species tree from unrooted gene trees: neighbour joining on the mean number of edges
between species, which is consistent under the coalescent (Liu and Yu 2011)."""

from collections.abc import Collection, Sequence

import numpy as np

from phylonet_py._core.trees.tip_paths import summed_distances
from phylonet_py.limits import require_few_species
from phylonet_py.model.arrays import Floats
from phylonet_py.model.editing import restricted
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Edge, Network
from phylonet_py.networks.rerooting import with_outgroup


def first_pass_tree(loci: Loci, outgroup: Collection[str]) -> Network:
    """Rooted on the outgroup, whose species form one polytomy."""
    require_few_species(len(loci.species))
    ingroup = [name for name in loci.species if name not in outgroup]
    place = {name: index for index, name in enumerate(ingroup)}
    last = len(ingroup)
    group = np.array([*(place.get(name, last) for name in loci.species), -1], dtype=np.int32)
    sums, weights = summed_distances(loci.trees.averaged(), group[loci.species_of_taxon], last + 1)
    stand_in = min(outgroup)
    tree = neighbour_joining([*ingroup, stand_in], _completed(sums, weights))
    tree = with_outgroup(tree, [stand_in], "tree")
    leaf, labels = tree.labels.index(stand_in), [name * (name != stand_in) for name in tree.labels]
    edges = [Edge(leaf, len(labels) + number) for number in range(len(outgroup))]
    whole = Network([*labels, *sorted(outgroup)], [*tree.edges, *edges])
    return restricted(whole, loci.species)


def _completed(sums: Floats, weights: Floats) -> Floats:
    """Species that share no tree are as far apart as the shortest way through a third."""
    known = weights > 0
    # Rounded, so that the order of the trees decides no tie.
    distances = np.round(np.divide(sums, weights, out=np.full_like(sums, np.inf), where=known), 9)
    np.fill_diagonal(distances, 0)
    for row in np.flatnonzero(np.isinf(distances).any(axis=1)):
        through = (distances[row, :, None] + distances).min(axis=0) - 2
        distances[row] = np.where(np.isinf(distances[row]), through, distances[row])
    distances = np.minimum(distances, distances.T)
    return np.asarray(np.minimum(distances, distances[np.isfinite(distances)].max() + 1))


def neighbour_joining(names: Sequence[str], distances: Floats) -> Network:
    """The topology, rooted at the last join."""
    nodes, edges = list(range(len(names))), list[Edge]()
    distances = distances.copy()
    for node in range(len(names), 2 * len(names) - 1):
        totals = distances.sum(axis=1)
        merit = np.round((len(nodes) - 2) * distances - totals - totals[:, None], 7)
        np.fill_diagonal(merit, np.inf)
        kept, gone = sorted(divmod(int(merit.argmin()), len(nodes)))
        edges += [Edge(node, nodes[kept]), Edge(node, nodes.pop(gone))]
        nodes[kept] = node
        distances[kept] = distances[:, kept] = (
            distances[kept] + distances[gone] - distances[kept, gone]
        ) / 2
        left = np.arange(len(distances)) != gone
        distances = distances[left][:, left]
    return Network([*names, *[""] * (len(names) - 1)], edges)

"""A quick species tree from unrooted gene trees: neighbour joining on the mean number of edges
between species, which is consistent under the coalescent (Liu and Yu 2011)."""

from collections.abc import Collection

import numpy as np

from phylonet_py._core.trees.tip_paths import summed_distances
from phylonet_py.limits import require_few_species
from phylonet_py.model.arrays import Floats
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Edge, Network


def first_pass_tree(loci: Loci, outgroup: Collection[str]) -> Network:
    """Rooted on the outgroup, whose species form one polytomy."""
    require_few_species(len(loci.species))
    ingroup = [name for name in loci.species if name not in outgroup]
    place = {name: index for index, name in enumerate(ingroup)}
    last = len(ingroup)
    group = np.array([*(place.get(name, last) for name in loci.species), -1], dtype=np.int32)
    sums, weights = summed_distances(loci.trees.averaged(), group[loci.species_of_taxon], last + 1)
    joins = _joins(_completed(sums, weights))

    labels = [*ingroup, *[""] * (len(joins) + 2)]
    edges = [Edge(node, child) for node, pair in enumerate(joins, last + 1) for child in pair]
    root = len(labels) - 1
    edges += [Edge(root, root - 1 if joins else 0), Edge(root, last)]
    if len(outgroup) == 1:
        (labels[last],) = outgroup
    else:
        edges += [Edge(last, len(labels) + number) for number in range(len(outgroup))]
        labels += sorted(outgroup)
    return Network(labels, edges)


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


def _joins(distances: Floats) -> list[tuple[int, int]]:
    """The pairs joined, in order. The last row is never joined, and so ends beside the root."""
    nodes, joins = list(range(len(distances))), []
    first_new = len(nodes)
    while (size := len(nodes)) > 2:
        totals = distances.sum(axis=1)
        merit = ((size - 2) * distances - totals - totals[:, None])[:-1, :-1]
        np.fill_diagonal(merit, np.inf)
        kept, gone = sorted(divmod(int(np.round(merit, 6).argmin()), size - 1))
        joins.append((nodes[kept], nodes.pop(gone)))
        nodes[kept] = first_new + len(joins) - 1
        merged = (distances[kept] + distances[gone] - distances[kept, gone]) / 2
        distances[kept] = distances[:, kept] = merged
        distances[kept, kept] = 0
        distances = np.delete(np.delete(distances, gone, 0), gone, 1)
    return joins

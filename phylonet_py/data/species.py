"""Which species each tip is, decided once."""

from dataclasses import replace

import numpy as np

from phylonet_py.errors import InputError
from phylonet_py.formats.tree_files import TreesLike, read_gene_trees
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.loci import Loci
from phylonet_py.model.taxon_map import TaxonMap, sampling


def as_loci(
    trees: TreesLike,
    taxon_map: TaxonMap | None = None,
    *,
    normalize_alleles: bool | None = None,
    keep_lengths: bool = False,
) -> Loci:
    """The trees as they are. Loci have their species already, and so take no map."""
    if not isinstance(trees, Loci):
        trees = read_gene_trees(trees, keep_lengths=keep_lengths)
        numbers = np.arange(len(trees)) if trees.locus is None else trees.locus
        of_tree = np.unique(numbers, return_inverse=True)[1]
        return Loci(trees, *sampling(trees, taxon_map), of_tree, bool(normalize_alleles))
    if taxon_map is not None:
        raise InputError("These Loci have their species already; give the map to read_loci.")
    if normalize_alleles in (None, trees.normalize_alleles):
        return trees
    return replace(trees, normalize_alleles=bool(normalize_alleles))


def trees_and_map(
    trees: TreesLike, taxon_map: TaxonMap | None
) -> tuple[GeneTrees, TaxonMap | None]:
    """For the steps that come before species are settled, whose map need not cover every tip."""
    if not isinstance(trees, Loci):
        return read_gene_trees(trees, keep_lengths=True), taxon_map
    loci = as_loci(trees, taxon_map)
    alleles: dict[str, list[str]] = {name: [] for name in loci.species}
    for tip, species in zip(loci.trees.taxa, loci.species_of_taxon.tolist(), strict=True):
        if species >= 0:
            alleles[loci.species[species]].append(tip)
    return loci.trees, alleles


def map_by_separator(tips: list[str], separator: str) -> TaxonMap:
    """A tip's species is its name up to the first separator."""
    if not separator or not any(separator in tip[1:] for tip in tips):
        raise InputError(
            f"No tip has the separator '{separator}' in its name, as '{tips[0]}' shows."
        )
    alleles: dict[str, list[str]] = {}
    for tip in tips:
        alleles.setdefault(tip[0] + tip[1:].partition(separator)[0], []).append(tip)
    return alleles

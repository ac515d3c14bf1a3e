"""Gene trees made ready for analysis, with a record of where they came from."""

import hashlib
import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.pseudo import TripleScorer
from phylonet_py.data import pruning
from phylonet_py.data.outgroup import outgroup_species, refuse_unrooted
from phylonet_py.data.rooting import Rooting
from phylonet_py.errors import InputError, notes
from phylonet_py.formats.files import PathLike
from phylonet_py.formats.taxon_maps import read_taxon_map
from phylonet_py.formats.tree_files import SupportValue, TreesLike, read_gene_trees, read_networks
from phylonet_py.model.arrays import Floats, Ints
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap, species_by_allele

# How MrBayes and BEAST name the trees that they sample.
_SAMPLE_NAME = re.compile(r"(gen|rep|state)[._]\d+", re.IGNORECASE)


@dataclass(frozen=True, eq=False, repr=False)
class Loci:
    """The units that are resampled. A locus of several trees counts as their weighted mean."""

    trees: GeneTrees  # rooted and ungrouped, each weighted by its share of its locus
    of_tree: Ints  # each tree's locus, from 0
    taxon_map: TaxonMap | None
    normalize_alleles: bool
    outgroup: tuple[str, ...]  # species
    threads: int | None
    checksums: dict[str, str]  # the SHA-256 of each file read
    preparation: dict[str, Any]  # the choices made in reading

    def __len__(self) -> int:
        return int(self.of_tree.max(initial=-1)) + 1

    def __repr__(self) -> str:
        return f"<Loci: {len(self)} loci on {len(self.trees.tips)} tips>"

    @cached_property
    def scorer(self) -> TripleScorer:
        return self._scorer(self.trees, threads=self.threads)

    def resampled(self, copies: Floats, control: Control) -> TripleScorer:
        """With each locus counted that many times. Every species stays, even with no copy."""
        weights = self.trees.weights * copies[self.of_tree]
        return self._scorer(self.trees.with_weights(weights), threads=1, control=control)

    def digest(self) -> str:
        """Changes with anything that could change a score."""
        trees = self.trees
        digest = hashlib.sha256(repr((trees.taxa, self.normalize_alleles)).encode())
        for column in (trees.parent, trees.taxon, trees.starts, trees.weights, self.of_tree):
            digest.update(np.ascontiguousarray(column).data)
        digest.update(repr(sorted(species_by_allele(self.taxon_map or {}).items())).encode())
        return digest.hexdigest()

    def _scorer(self, trees: GeneTrees, **how: Any) -> TripleScorer:
        return TripleScorer(trees, self.taxon_map, normalize_alleles=self.normalize_alleles, **how)


def read_loci(
    sources: TreesLike,
    *,
    taxon_map: TaxonMap | PathLike | None = None,
    taxa: Collection[str] = (),
    outgroup: Sequence[str] = (),
    root_on: Network | PathLike | None = None,
    as_rooted: bool = False,
    collapse: float | None = None,
    normalize_alleles: bool = False,
    locus_per_file: bool = False,
    burnin: float = 0.0,
    support_value: SupportValue = "last",
    threads: int | None = None,
) -> Loci:
    """Reads gene trees, keeps `taxa` and the outgroup, roots them, then collapses weak edges.

    Trees that look unrooted need `outgroup`, `root_on` or `as_rooted`. For samples of a posterior,
    `burnin` is the share to drop from the start of each file, and `locus_per_file` groups the rest.
    """
    trees = _by_file(read_gene_trees(sources, support_value=support_value), burnin, locus_per_file)
    files = list(dict.fromkeys(trees.sources.tolist()))
    if isinstance(taxon_map, str | os.PathLike):
        files.append(taxon_map)
        taxon_map = read_taxon_map(taxon_map, trees.tips)
    if isinstance(root_on, str | os.PathLike):
        files.append(root_on)
        root_on = read_networks(root_on)[0]
    rooting = Rooting(_names(outgroup), root_on, as_rooted)
    if not rooting.chosen:
        refuse_unrooted(trees)
    if taxa:
        trees = pruning.keep_taxa(trees, _names(taxa) + rooting.outgroup, taxon_map)
        taxon_map = taxon_map and _sampled_part(taxon_map, trees)
    trees = rooting.apply(trees, taxon_map)
    if collapse is not None:
        trees = pruning.collapse(trees, collapse)

    of_tree: Ints = np.arange(len(trees))
    if trees.locus is not None:
        of_tree, shares = trees.locus_shares()
        trees = trees.with_loci(None).with_weights(shares)
    preparation = {
        "taxa": _names(taxa),
        "outgroup": rooting.outgroup,
        "root_on": root_on and root_on.to_newick(numbers=False),
        "as_rooted": as_rooted,
        "collapse": collapse,
        "normalize_alleles": normalize_alleles,
        "locus_per_file": locus_per_file,
        "burnin": burnin,
        "support_value": support_value,
    }
    # A pipe cannot be read twice; what came through it is still in the digest.
    checksums = {os.fspath(file): _checksum(file) for file in files if os.path.isfile(file)}
    species = outgroup_species(trees, rooting.outgroup, taxon_map)
    return Loci(
        trees, of_tree, taxon_map, normalize_alleles, species, threads, checksums, preparation
    )


def _names(names: Collection[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _by_file(trees: GeneTrees, burnin: float, locus_per_file: bool) -> GeneTrees:
    if not 0 <= burnin < 1:
        raise InputError(f"The burn-in is a share from 0 to below 1, such as 0.25; found {burnin}.")
    samples = len(trees) > 1 and all(_SAMPLE_NAME.fullmatch(str(n)) for n in trees.names[:2])
    if samples and not locus_per_file and trees.names[0] != trees.names[1]:
        notes.warning(
            "the trees are named like samples of one posterior. Each counts as a locus, which "
            "overstates the evidence; with a file for each locus, use --locus-per-file"
        )
    if not burnin and not locus_per_file:
        return trees
    file = np.concatenate([[0], np.cumsum(trees.sources[1:] != trees.sources[:-1])])
    place = np.arange(len(trees)) - np.searchsorted(file, file)
    kept = place >= np.floor(burnin * np.bincount(file)[file])
    return (trees.with_loci(file) if locus_per_file else trees).select(kept)


def _sampled_part(taxon_map: TaxonMap, trees: GeneTrees) -> TaxonMap:
    owner = species_by_allele(taxon_map)
    sampled = {owner.get(tip) for tip in trees.tips}
    return {species: alleles for species, alleles in taxon_map.items() if species in sampled}


def _checksum(path: PathLike) -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()

"""The one path from gene trees to loci, for scripts, the command line and Python."""

from dataclasses import dataclass, replace

import numpy as np

from phylonet_py._core.trees.tip_paths import census
from phylonet_py.data import collapsing
from phylonet_py.data.changes import EXPECTED, told
from phylonet_py.data.coverage import placeable
from phylonet_py.data.editing import Edits
from phylonet_py.data.outgroup import outgroup_tiers
from phylonet_py.data.pruning import keep_taxa
from phylonet_py.data.reconciling import require_two_way_root
from phylonet_py.data.rootedness import IfUnrooted, judge_roots
from phylonet_py.data.species import as_loci, map_by_separator, trees_and_map
from phylonet_py.errors import InputError, name_list, notes
from phylonet_py.formats.tree_files import TreesLike, read_gene_trees
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.loci import Loci, Record
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap
from phylonet_py.networks.rerooting import with_outgroup


@dataclass(frozen=True)
class Preparation:
    """The defaults leave the trees as they are written."""

    taxon_map: TaxonMap | None = None
    species_separator: str | None = None  # in place of a map: what ends the species in a name
    taxa: tuple[str, ...] = ()  # only these are kept, with the outgroup
    outgroup: tuple[str, ...] = ()
    ranked_outgroup: bool = False  # each tree is rooted on the first of them that it holds
    root_on: Network | None = None
    as_rooted: bool = False
    collapse: float | None = None
    normalize_alleles: bool = False
    locus_per_file: bool = False
    burnin: float = 0.0

    # What the work needs.
    if_unrooted: IfUnrooted = IfUnrooted.NO_MATTER
    sums_over_roots: bool = False  # the criterion takes trees marked [&U]
    for_search: bool = False  # every species must be placeable
    contract_identical: bool = False  # the edges that join identical sequences
    root_by_first_pass: bool = True  # trees without the outgroup, which are otherwise left out
    keep_lengths: bool = False
    keep_supports: bool = False

    def __post_init__(self) -> None:
        if self.as_rooted and (self.outgroup or self.root_on is not None):
            raise InputError("--as-rooted goes with neither --outgroup nor --root-on.")
        if self.taxon_map is not None and self.species_separator is not None:
            raise InputError("Give only one of --map and --species-separator.")
        if self.ranked_outgroup and not self.outgroup:
            raise InputError("--ranked-outgroup needs --outgroup.")
        if self.root_on is not None and not self.outgroup:
            require_two_way_root(self.root_on)
        if not 0 <= self.burnin < 1:
            raise InputError(
                f"The burn-in is a share from 0 to below 1, such as 0.25; found {self.burnin}."
            )
        for name in ("taxa", "outgroup"):
            names = getattr(self, name)
            object.__setattr__(self, name, (names,) if isinstance(names, str) else tuple(names))

    @property
    def roots(self) -> bool:
        return bool(self.outgroup) or self.root_on is not None


def prepare(trees: GeneTrees, wanted: Preparation) -> Loci:
    """Groups and prunes the trees, settles their species, roots them and contracts weak edges."""
    record = Record(trees_read=len(trees))
    record.changes["loci_without_tree"] = trees.without_tree
    trees = _by_file(trees, wanted, record)
    taxon_map = wanted.taxon_map
    if wanted.species_separator is not None:
        taxon_map = map_by_separator(trees.tips, wanted.species_separator)
    written = trees
    if wanted.taxa:
        trees = keep_taxa(trees, wanted.taxa + wanted.outgroup, taxon_map)
        record.changes["tips_pruned"] = int(written.summary.tips.sum() - trees.summary.tips.sum())
        record.changes["trees_emptied"] = len(written) - len(trees)
    loci = replace(
        as_loci(trees.as_rooted() if wanted.as_rooted else trees, taxon_map),
        normalize_alleles=wanted.normalize_alleles,
        root_imposed=wanted.roots,
        record=record,
    )
    if not (wanted.roots or wanted.as_rooted):
        # Pruning can leave an unrooted tree with a two-way root.
        judged = as_loci(written) if wanted.taxa else loci
        loci = replace(loci, rooted=judge_roots(judged, wanted.if_unrooted, wanted.sums_over_roots))
    loci = _edited(loci, taxon_map, wanted)
    if wanted.locus_per_file:
        loci = loci.averaged()
    if wanted.for_search:
        loci = _for_search(loci, () if wanted.taxa else tuple(taxon_map or ()))
    for kind, text in told(record.changes, record.trees_read).items():
        if kind not in EXPECTED:
            notes.warning("%s", text)
    return loci


def prepared(trees: TreesLike, wanted: Preparation) -> Loci:
    """For functions that take trees or Loci. Loci pass as they are, unless roots are asked for."""
    if not isinstance(trees, Loci):
        return prepare(read_gene_trees(trees, keep_lengths=wanted.keep_lengths), wanted)
    if wanted.roots or wanted.as_rooted:
        written, taxon_map = trees_and_map(trees, wanted.taxon_map)
        again = replace(wanted, taxon_map=taxon_map, normalize_alleles=trees.normalize_alleles)
        return prepare(written, again)
    if not trees.rooted:
        judge_roots(trees, wanted.if_unrooted, wanted.sums_over_roots)
    return as_loci(trees, wanted.taxon_map)


def _by_file(trees: GeneTrees, wanted: Preparation, record: Record) -> GeneTrees:
    if not wanted.burnin and not wanted.locus_per_file:
        return trees
    file = np.concatenate([[0], np.cumsum(np.diff(trees.source_numbers) != 0)])
    place = np.arange(len(trees)) - np.searchsorted(file, file)
    kept = place >= np.floor(wanted.burnin * np.bincount(file)[file])
    record.changes["burnin_trees"] = int(np.count_nonzero(~kept))
    return (trees.with_loci(file) if wanted.locus_per_file else trees).select(kept)


def _edited(loci: Loci, taxon_map: TaxonMap | None, wanted: Preparation) -> Loci:
    trees = loci.trees
    _, _, longest, repeated = census(trees, loci.species_of_taxon, 0)
    for taxon in np.flatnonzero(repeated):
        if (tip := trees.taxa[taxon]) != loci.species[loci.species_of_taxon[taxon]]:
            raise InputError(
                f"Duplicate node {tip}: only a species' own name may be in a tree twice."
            )
    tiers, species_tree = None, wanted.root_on
    if wanted.outgroup:
        tiers = outgroup_tiers(trees, wanted.outgroup, taxon_map, wanted.ranked_outgroup)
        named = np.unique(loci.species_of_taxon[tiers == 0])
        loci = replace(loci, outgroup=tuple(loci.species[index] for index in named))
        if len(named) == len(loci.species):
            raise InputError("At least one species must not be named as outgroup.")
        if species_tree is not None:
            species_tree = with_outgroup(species_tree, loci.outgroup, "tree to root on")
    if wanted.collapse is not None:
        collapsing.check_supports(trees, wanted.collapse)
        loci.record.changes["trees_without_support"] = int(collapsing.without_support(trees).sum())
    measured = wanted.contract_identical and longest.max(initial=0) > collapsing.ORDINARY_LENGTH
    return Edits(
        tiers,
        species_tree,
        wanted.root_by_first_pass,
        wanted.collapse,
        collapsing.NEXT_TO_NO_LENGTH * bool(measured),
        wanted.keep_lengths,
        wanted.keep_supports,
    ).apply(loci)


def _for_search(loci: Loci, mapped: tuple[str, ...]) -> Loci:
    record = loci.record
    if len(loci.species) < 3:
        return loci
    if unsampled := tuple(sorted(set(mapped).difference(loci.species))):
        notes.warning("%s: in no gene tree, so left out of the result", name_list(unsampled))
        record.species_left_out += unsampled
    loci = placeable(loci)
    tips = loci.trees.summary.tips
    inner_edges = loci.trees.sizes - tips - 1
    record.changes["trees_uninformative"] = int(np.sum((tips < 3) | (inner_edges == 0)))
    if record.changes["edges_weak"] and (inner_edges <= loci.root_imposed).all():
        raise InputError("The support threshold would erase every gene tree: no edge reaches it.")
    return loci

"""Loci from files, as `phylonet-py infer` takes them."""

import hashlib
import os
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from phylonet_py.data.notes import collected_notes
from phylonet_py.data.preparation import Preparation, prepare
from phylonet_py.data.rootedness import IfUnrooted
from phylonet_py.data.species import trees_and_map
from phylonet_py.errors import notes
from phylonet_py.formats.files import PathLike
from phylonet_py.formats.taxon_maps import read_taxon_map
from phylonet_py.formats.tree_files import (
    SupportValue,
    TreesLike,
    note_two_supports,
    read_gene_trees,
    read_networks,
)
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap

# How MrBayes, BEAST and RevBayes name the trees that they sample.
_SAMPLE_NAME = re.compile(r"(gen|rep|state)[._]\d+", re.IGNORECASE)
# The fields of Preparation that a result records.
_RECORDED = """species_separator taxa outgroup ranked_outgroup as_rooted collapse normalize_alleles
    locus_per_file burnin contract_identical root_by_first_pass""".split()  # noqa: SIM905


def read_loci(
    sources: TreesLike,
    *,
    taxon_map: TaxonMap | PathLike | None = None,
    species_separator: str | None = None,
    taxa: Collection[str] = (),
    outgroup: Sequence[str] = (),
    ranked_outgroup: bool = False,
    root_on: Network | PathLike | None = None,
    as_rooted: bool = False,
    collapse: float | None = None,
    normalize_alleles: bool = True,
    locus_per_file: bool | None = None,
    burnin: float = 0.0,
    support_value: SupportValue = None,
    contract_identical: bool = True,
    root_by_first_pass: bool = True,
    threads: int | None = None,
) -> Loci:
    """Reads gene trees, keeps `taxa` and the outgroup, roots them, then collapses weak edges.

    Trees that look unrooted stay so without `outgroup`, `root_on` or `as_rooted`. For samples of a
    posterior, `burnin` is the share to drop from the start of each file, and `locus_per_file`
    groups the rest, by default if they are named like samples.
    `threads` count the triples of the loci's `scorer`.
    """
    given: dict[str, Any] = {name: value for name, value in locals().items() if name in _RECORDED}
    files: list[PathLike] = []
    map_file = os.fspath(taxon_map) if isinstance(taxon_map, str | os.PathLike) else None
    with collected_notes() as said:
        if isinstance(sources, Loci):
            sources, own_map = trees_and_map(sources, None)
            taxon_map = taxon_map or own_map
        trees = read_gene_trees(
            sources,
            keep_lengths=contract_identical,
            support_value=support_value,
            repeated_tips=True,
        )
        if collapse is not None and trees.several_supports:
            note_two_supports(support_value)
        given["locus_per_file"] = _are_samples(trees) if locus_per_file is None else locus_per_file
        files += dict.fromkeys(trees.sources.tolist())
        if isinstance(taxon_map, str | os.PathLike):
            files.append(taxon_map)
            taxon_map = read_taxon_map(taxon_map, trees.tips)
        if isinstance(root_on, str | os.PathLike):
            files.append(root_on)
            root_on = read_networks(root_on)[0]
        wanted = Preparation(
            taxon_map, root_on=root_on, if_unrooted=IfUnrooted.KEEP, for_search=True, **given
        )
        loci = prepare(trees, wanted)
    settings = {name: getattr(wanted, name) for name in _RECORDED}
    settings["map"] = map_file
    settings["root_on"] = root_on and root_on.to_newick(numbers=False)
    settings["support_value"] = support_value or "last"
    # A pipe cannot be read twice; what came through it is still in a checkpoint's digest.
    checksums = {os.fspath(file): _checksum(file) for file in files if os.path.isfile(file)}
    loci = replace(
        loci, record=replace(loci.record, settings=settings, checksums=checksums, notes=said)
    )
    loci.cache["threads"] = threads
    return loci


def _are_samples(trees: GeneTrees) -> bool:
    """A posterior sample taken for as many loci would overstate the evidence."""
    first = [str(name) for name in trees.names[:2]]
    if (
        len(set(first)) < 2
        or trees.locus is not None
        or not all(map(_SAMPLE_NAME.fullmatch, first))
    ):
        return False
    notes.warning(
        "the trees are named like samples of a posterior, so each file is one locus, as with "
        "--locus-per-file; --no-locus-per-file counts each tree"
    )
    return True


def _checksum(path: PathLike) -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()

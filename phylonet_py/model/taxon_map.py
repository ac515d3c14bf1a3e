"""Which species each gene-tree tip belongs to."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from phylonet_py.errors import InputError, did_you_mean, name_list, notes
from phylonet_py.model.arrays import Ints
from phylonet_py.model.gene_trees import GeneTrees

# Species to the names of its alleles.
TaxonMap = Mapping[str, Iterable[str]]


class Sampling(NamedTuple):
    """The sampled species, sorted, and for each of `GeneTrees.taxa` its species' index or -1."""

    species: tuple[str, ...]
    species_of_taxon: Ints


def species_by_allele(taxon_map: TaxonMap) -> dict[str, str]:
    owner: dict[str, str] = {}
    for species, alleles in taxon_map.items():
        for allele in [alleles] if isinstance(alleles, str) else alleles:
            if owner.setdefault(allele, species) != species:
                raise InputError(
                    f"Allele '{allele}' is listed under both '{owner[allele]}' and '{species}'."
                )
    return owner


def sampling(trees: GeneTrees, taxon_map: TaxonMap | None = None) -> Sampling:
    """Without a map, each tip is a species."""
    tips = trees.tips
    owner = {tip: tip for tip in tips} if taxon_map is None else species_by_allele(taxon_map)
    if unmapped := [tip for tip in tips if tip not in owner]:
        unused = sorted(set(owner).difference(tips))
        raise InputError(
            f"Tip '{unmapped[0]}' of {trees.describe_one_with(unmapped[0])} is not in the taxon "
            f"map.{did_you_mean(unmapped[0], unused)}"
            + _both_ways("gene trees", unmapped, "map", unused)
        )
    species = tuple(sorted({owner[tip] for tip in tips}))
    number = {name: index for index, name in enumerate(species)}
    of_tip = {tip: number[owner[tip]] for tip in tips}
    return Sampling(species, np.array([of_tip.get(tip, -1) for tip in trees.taxa], dtype=np.int32))


def require_species(species: Collection[str], taxa: Collection[str], holder: str) -> None:
    """Refuses sampled species that are not among the `taxa` of `holder`, such as "network"."""
    if missing := sorted(set(species).difference(taxa)):
        unused = sorted(set(taxa).difference(species))
        raise InputError(
            f"Taxon '{missing[0]}' of the gene trees is not in the {holder}."
            + did_you_mean(missing[0], unused)
            + _both_ways("gene trees", missing, holder, unused)
        )


def note_lookalikes(names: Iterable[str], kind: str) -> None:
    """Warns of names that differ only in case or punctuation, which is usually a slip."""
    alike: dict[str, list[str]] = {}
    for name in names:
        words = re.findall(r"[^\W_]+", normalize("NFKC", name).casefold())
        alike.setdefault(" ".join(words), []).append(name)
    if groups := [name_list(group) for group in alike.values() if len(group) > 1]:
        notes.warning(
            "names that look alike count as different %s: %s", kind, "; ".join(groups[:5])
        )


def _both_ways(left: str, only_left: list[str], right: str, only_right: list[str]) -> str:
    return (
        f" Only in the {left}: {name_list(only_left)}."
        f" Only in the {right}: {name_list(only_right) or 'none'}."
    )

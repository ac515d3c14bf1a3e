"""Whether the loci can place every species."""

from dataclasses import replace
from itertools import compress

import numpy as np

from phylonet_py.data.pruning import pruned
from phylonet_py.errors import InputError, name_list, notes
from phylonet_py.model.arrays import Bools
from phylonet_py.model.loci import Loci

_MAP_HINT = "If tips are genes or individuals, say which species each is with a taxon map."


def placeable(loci: Loci) -> Loci:
    """Without the species that are in no triple. Refuses loci that fall into unconnected sets."""
    if (
        len(loci) == len(loci.trees) == loci.count > 1
        and np.count_nonzero(loci.alleles, axis=0).max() == 1
    ):
        raise InputError(f"No tip is in two gene trees, so they cannot be compared. {_MAP_HINT}")
    samples = loci.present
    samples[(np.count_nonzero(samples, axis=1) < 3) | (loci.trees.weights == 0)] = False
    if not samples.any():
        return loci
    _require_connected(samples, loci)
    placed = np.count_nonzero(samples, axis=0) > 0
    if placed.all():
        return loci
    left_out = tuple(compress(loci.species, ~placed))
    notes.warning("%s: in no gene tree of three species, so left out", name_list(left_out))
    loci.record.species_left_out += left_out
    species_of_taxon = np.append(np.where(placed, np.cumsum(placed) - 1, -1), -1)[
        loci.species_of_taxon
    ]
    trees, left = pruned(loci.trees, species_of_taxon >= 0)
    return replace(
        loci.with_trees(trees, loci.of_tree[left]),
        species=tuple(compress(loci.species, placed)),
        species_of_taxon=species_of_taxon.astype(np.int32),
        outgroup=tuple(name for name in loci.outgroup if name not in left_out),
    )


def _require_connected(samples: Bools, loci: Loci) -> None:
    """Two sets of loci are tied together by two shared species, of which one may be an outgroup."""
    packed = np.packbits(samples, axis=1, bitorder="little")
    masks = {int.from_bytes(row.tobytes(), "little") for row in packed}
    outgroup = sum(1 << loci.species_index[name] for name in loci.outgroup)

    def tied(shared: int) -> bool:
        return (shared & ~outgroup).bit_count() + bool(shared & outgroup) >= 2

    groups: list[int] = []
    for mask in sorted(masks, key=lambda mask: (-mask.bit_count(), mask)):
        while joined := [group for group in groups if tied(group & mask)]:
            for group in joined:
                groups.remove(group)
                mask |= group
        groups += [mask] if tied(mask) else []
    groups.sort(key=int.bit_count, reverse=True)
    if any(group & ~groups[0] & ~outgroup for group in groups):
        listed = "; ".join(
            name_list((name for bit, name in enumerate(loci.species) if group >> bit & 1), 6)
            for group in groups[:5]
        )
        raise InputError(
            f"The loci fall into {len(groups)} sets that share too few species to be joined: "
            f"{listed}. Analyse them apart. {_MAP_HINT}"
        )

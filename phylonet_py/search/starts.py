"""Start networks that keep the rules of a search."""

from collections.abc import Collection, Sequence
from random import Random

import numpy as np

from phylonet_py.criteria.pseudo import TripleScorer
from phylonet_py.errors import InputError, did_you_mean, name_list, notes
from phylonet_py.model.arrays import Floats
from phylonet_py.model.editing import resolved, restricted
from phylonet_py.model.network import Edge, Network
from phylonet_py.model.taxon_map import require_species
from phylonet_py.search.named_hybrids import below_hybrids
from phylonet_py.search.settings import SearchSettings


def checked_start(settings: SearchSettings, species: Sequence[str]) -> Network | None:
    """The user's start network, binary and on the sampled species, if all the rules can hold."""
    for role, names in (("Hybrid", settings.hybrids), ("Outgroup", settings.outgroup)):
        for name in sorted(set(names).difference(species)):
            raise InputError(f"{role} '{name}' is no sampled species.{did_you_mean(name, species)}")
        if len(set(names)) == len(species):
            raise InputError(f"At least one species must not be named as {role.lower()}.")
    start = settings.start
    if start is not None:
        require_species(species, start.taxa, "start network")
        if unsampled := sorted(set(start.taxa).difference(species)):
            notes.warning("%s: in no gene tree, so left out of the start", name_list(unsampled))
        start = _binary(restricted(start, species))
        if start.reticulations > settings.max_reticulations:
            raise InputError(
                f"The start network has {start.reticulations} reticulations, more than the "
                f"{settings.max_reticulations} allowed."
            )
        if settings.hybrids and not below_hybrids(start) <= set(settings.hybrids):
            raise InputError(
                "The starting network contains hybrid that is not in the specified hybrid set."
            )
        if settings.outgroup and not has_outgroup(start, settings.outgroup):
            raise InputError(
                "The start network does not have the outgroup on one side of its root."
            )
    return start


def affinities(guide: TripleScorer) -> Floats:
    """For each pair of species, the share of its triples in which it is the closer pair."""
    size = len(guide.species)
    later, earlier = np.tril_indices(size, -1)
    together = np.zeros((size, size))
    together[later, earlier] = guide.table.sum(axis=1)
    # A row also counts against the pairs that each of its two species forms with the third.
    against = np.zeros((size, size))
    for species in range(1, size):
        rows = guide.table[species * (species - 1) // 2 :][:species]
        against[species] += rows.sum(axis=0)
        against[:species] += rows
    together += together.T
    shares: Floats = together / np.maximum(together + against + against.T, 1e-300)
    return shares


def joined_tree(
    species: Sequence[str],
    affinity: Floats,
    outgroup: Collection[str],
    noise: float,
    random: Random,
) -> Network:
    """Average linkage on the affinities, blurred by `noise`."""
    size = len(species)
    blur = np.frombuffer(random.randbytes(size * size), dtype=np.uint8).reshape(size, size) / 255
    side = np.array([name in outgroup for name in species])
    affinity = affinity + noise * (blur + blur.T) - 10 * (side != side[:, None])
    np.fill_diagonal(affinity, -np.inf)
    nodes, sizes, edges = list(range(size)), [1] * size, []
    for node in range(size, 2 * size - 1):
        kept, gone = divmod(int(affinity.argmax()), size)
        edges += [Edge(node, nodes[kept]), Edge(node, nodes[gone])]
        merged = sizes[kept] * affinity[kept] + sizes[gone] * affinity[gone]
        nodes[kept], sizes[kept] = node, sizes[kept] + sizes[gone]
        affinity[kept] = affinity[:, kept] = merged / sizes[kept]
        affinity[gone] = affinity[:, gone] = -np.inf
    return Network([*species, *[""] * (size - 1)], edges)


def _binary(network: Network) -> Network:
    """Resolves polytomies, and drops lengths that no fit could start from."""
    edges = [edge._replace(length=min(max(edge.length or 1.0, 0.0), 10)) for edge in network.edges]
    return resolved(Network(network.labels, edges))


def has_outgroup(network: Network, outgroup: Collection[str]) -> bool:
    sides = {network.taxa_below[edge.child] for edge in network.edges_below[0]}
    return sides == {frozenset(outgroup), frozenset(network.taxa).difference(outgroup)}

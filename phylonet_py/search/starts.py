"""Start networks that keep the rules of a search."""

from collections.abc import Sequence

from phylonet_py.errors import InputError, did_you_mean, name_list, notes
from phylonet_py.model.editing import resolved, restricted
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import require_species
from phylonet_py.networks.clades import below_hybrids
from phylonet_py.networks.rerooting import with_outgroup
from phylonet_py.search.settings import SearchSettings


def require_three_species(species: Sequence[str]) -> None:
    if len(species) < 3:
        raise InputError(
            f"A search needs at least three species; the gene trees hold {len(species)}."
        )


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
        start = restricted(start, species)
        if settings.outgroup:
            start = with_outgroup(start, settings.outgroup, "start network")
        start = _binary(start)
        if start.reticulations > settings.max_reticulations:
            raise InputError(
                f"The start network has {start.reticulations} reticulations, more than the "
                f"{settings.max_reticulations} allowed."
            )
        if settings.hybrids and not below_hybrids(start) <= set(settings.hybrids):
            raise InputError(
                "The starting network contains hybrid that is not in the specified hybrid set."
            )
    return start


def _binary(network: Network) -> Network:
    """Resolves polytomies, and drops lengths that no fit could start from."""
    edges = [edge._replace(length=min(max(edge.length or 1.0, 0.0), 10)) for edge in network.edges]
    return resolved(Network(network.labels, edges))

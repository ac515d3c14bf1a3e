"""Start networks in which exactly the named species are hybrids."""

from collections.abc import Collection
from random import Random

from phylonet_py.errors import InputError, name_list
from phylonet_py.model.editing import restricted
from phylonet_py.model.network import Edge, Network
from phylonet_py.networks.clades import below_hybrids
from phylonet_py.search.settings import SearchSettings

# No real support is negative, so this one tells the edges that were added here.
_ADDED = -1.0


def added_edges(network: Network) -> list[int]:
    """The places of those that `with_named_hybrids` drew at random, which a search must move."""
    return [place for place, edge in enumerate(network.edges) if edge.support == _ADDED]


def with_named_hybrids(network: Network, settings: SearchSettings, random: Random) -> Network:
    """Adds reticulations, within the limit, until exactly the named species lie below one."""
    wanted = set(settings.hybrids) - below_hybrids(network)
    room = settings.max_reticulations - network.reticulations
    if not wanted:
        return network
    clades = _largest_clades(network, wanted)
    if len(wanted) <= room and random.random() < 0.7:
        clades = [frozenset([name]) for name in sorted(wanted)]
    elif len(clades) > room > 0 and not settings.fix_start:
        network = _gathered(network, clades[room - 1 :], settings.outgroup)
        clades = _largest_clades(network, wanted)
    if len(clades) > room:
        raise InputError(
            f"The hybrids {name_list(sorted(wanted))} need {len(clades)} more reticulations in the "
            f"start network, and the limit leaves room for {room}."
        )
    for clade in clades:
        network = _with_reticulation_above(network, clade, settings.outgroup, random)
    return network


def _largest_clades(network: Network, taxa: set[str]) -> list[frozenset[str]]:
    below = network.taxa_below
    tops = [e.child for e in network.edges if below[e.child] <= taxa and below[e.parent] - taxa]
    return [below[node] for node in tops]


def _edge_above(network: Network, clade: frozenset[str]) -> Edge:
    return network.edges_above[network.taxa_below.index(clade)][0]


def _split(edge: Edge, node: int) -> list[Edge]:
    return [Edge(edge.parent, node, support=edge.support), edge._replace(parent=node)]


def _gathered(network: Network, clades: list[frozenset[str]], outgroup: Collection[str]) -> Network:
    """Moves the clades beside the first one, if they are on its side of the root."""
    home, *others = clades
    for clade in others:
        if home.isdisjoint(outgroup) != clade.isdisjoint(outgroup):
            continue
        moved, target = _edge_above(network, clade), _edge_above(network, home)
        node = len(network.labels)
        edges = [edge for edge in network.edges if edge not in (moved, target)]
        edges += [*_split(target, node), moved._replace(parent=node)]
        network = restricted(Network([*network.labels, ""], edges), network.taxa)
        home |= clade
    return network


def _with_reticulation_above(
    network: Network, clade: frozenset[str], outgroup: Collection[str], random: Random
) -> Network:
    recipient = _edge_above(network, clade)
    side = set(outgroup) if clade <= set(outgroup) else set(network.taxa).difference(outgroup)
    below = network.taxa_below
    donors = [e for e in network.edges if below[e.child] <= side and below[e.child] - clade]
    if not donors:
        raise InputError(
            f"{name_list(sorted(clade))} cannot be a hybrid and a whole side of the root."
        )
    donor = random.choice(donors)
    tail, head = len(network.labels), len(network.labels) + 1
    edges = [edge for edge in network.edges if edge not in (donor, recipient)]
    edges += [*_split(donor, tail), *_split(recipient, head), Edge(tail, head, support=_ADDED)]
    return Network([*network.labels, "", ""], edges)

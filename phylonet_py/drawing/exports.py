"""Networks in the dialects of other programs. Each has its subtrees on the major edges."""

import re
from collections.abc import Callable

from phylonet_py.drawing.wording import estimated_length, numeric_label
from phylonet_py.errors import InputError, name_list, notes
from phylonet_py.model.network import Edge, Network
from phylonet_py.model.newick_writing import spell_network
from phylonet_py.networks.clades import minor_edge


def export(network: Network, program: str) -> str:
    """Extended Newick for "ape", "dendroscope", "icytree" or "phylonetworks"."""
    if program not in _WRITERS:
        raise InputError(f"Cannot export for '{program}'; the choices are {name_list(_WRITERS)}.")
    edges = [
        edge._replace(length=estimated_length(network, edge), support=_support(network, edge))
        for edge in network.edges
    ]
    return _WRITERS[program](Network(network.labels, edges))


def _support(network: Network, edge: Edge) -> float | None:
    """From the edge's field, or else the last number of its node's label."""
    label = numeric_label(network, edge)
    return float(label.split("/")[-1]) if label and edge.support is None else edge.support


def _for_ape(network: Network) -> str:
    """ape keeps the quotes of a name, and plots its underscores as spaces."""
    return _for_dendroscope(_plainly_named(network))


def _for_dendroscope(network: Network) -> str:
    """The topology, with percent supports as node labels. A hybrid has that of its minor edge."""
    largest = max((edge.support or 0 for edge in network.edges), default=0)
    factor = 100 if largest <= 1 else 1
    labels = ["" if network.edges_below[n] else name for n, name in enumerate(network.labels)]
    for node, above in enumerate(network.edges_above):
        if above and network.edges_below[node]:
            support = (minor_edge(network, node) if len(above) > 1 else above[0]).support
            labels[node] = "" if support is None else f"{support * factor:g}"
    return Network(labels, network.edges).to_newick(numbers=False)


def _for_icytree(network: Network) -> str:
    """Numbers become attributes: IcyTree skips gamma fields, and reads lengths as times."""

    def attributes(edge: Edge) -> str:
        values = {"length": edge.length, "support": edge.support, "gamma": edge.gamma}
        text = ",".join(f"{name}={value:g}" for name, value in values.items() if value is not None)
        return f"[&{text}]" if text else ""

    return spell_network(network, attributes, inner_labels=False)


def _for_phylonetworks(network: Network) -> str:
    """PhyloNetworks reads no quoted names, and allows missing lengths."""
    return _plainly_named(network).to_newick(inner_labels=False)


def _plainly_named(network: Network) -> Network:
    labels = [re.sub(r"[^\w.|/+?-]", "_", label) for label in network.labels]
    if renamed := [name for name in network.taxa if name not in labels]:
        notes.warning("signs and spaces in %s are written as underscores", name_list(renamed))
    if len({labels[leaf] for leaf in network.leaves}) < len(network.leaves):
        raise InputError(f"Rename {name_list(renamed)}: without signs, two names are the same.")
    return Network(labels, network.edges)


_WRITERS: dict[str, Callable[[Network], str]] = {
    "ape": _for_ape,
    "dendroscope": _for_dendroscope,
    "icytree": _for_icytree,
    "phylonetworks": _for_phylonetworks,
}

"""Networks in the dialects of other programs."""

import re
from collections.abc import Callable

from phylonet_py.drawing.wording import estimated_length
from phylonet_py.errors import InputError, name_list, notes
from phylonet_py.model.network import Edge, Network
from phylonet_py.model.newick_writing import spell_network


def export(network: Network, program: str) -> str:
    """Extended Newick for "dendroscope", "icytree" or "phylonetworks"."""
    if program not in _WRITERS:
        raise InputError(f"Cannot export for '{program}'; the choices are {name_list(_WRITERS)}.")
    return _WRITERS[program](network)


def _for_dendroscope(network: Network) -> str:
    """The topology alone, as PhyloNet's -di gives it."""
    return network.to_newick(numbers=False, inner_labels=False)


def _for_icytree(network: Network) -> str:
    """Numbers become attributes: IcyTree skips gamma fields, and reads lengths as times."""

    def attributes(edge: Edge) -> str:
        length = estimated_length(network, edge)
        values = {"length": length, "support": edge.support, "gamma": edge.gamma}
        text = ",".join(f"{name}={value:g}" for name, value in values.items() if value is not None)
        return f"[&{text}]" if text else ""

    return spell_network(network, attributes, inner_labels=False, on_major=True)


def _for_phylonetworks(network: Network) -> str:
    """PhyloNetworks reads neither quoted names nor supports, and allows missing lengths."""
    labels = [re.sub(r"[^\w.|/+?-]", "_", label) for label in network.labels]
    if renamed := [name for name in network.taxa if name not in labels]:
        if len({labels[leaf] for leaf in network.leaves}) < len(network.leaves):
            raise InputError(f"Rename {name_list(renamed)}: without signs, two names are the same.")
        notes.warning("signs and spaces in %s are written as underscores", name_list(renamed))
    edges = [
        edge._replace(length=estimated_length(network, edge), support=None)
        for edge in network.edges
    ]
    return Network(labels, edges).to_newick(inner_labels=False)


_WRITERS: dict[str, Callable[[Network], str]] = {
    "dendroscope": _for_dendroscope,
    "icytree": _for_icytree,
    "phylonetworks": _for_phylonetworks,
}

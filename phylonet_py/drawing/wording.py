"""The texts of a network's figure."""

import re
from collections.abc import Collection
from itertools import groupby

from phylonet_py.drawing.style import FigureStyle
from phylonet_py.model.network import Edge, Network
from phylonet_py.networks.marks import Mark, own_label

_NUMBER = r"(\d{1,4}(\.\d{0,6})?|\.\d{1,6})"
_NUMBERS = re.compile(rf"{_NUMBER}(/{_NUMBER})*")
_EPITHET = re.compile(r"[a-zë-]+\.?")
# Upright by the codes of nomenclature. An epithet may follow those of the first kind.
_CONNECTIVES = {"subsp", "ssp", "var", "f", "cf", "aff", "nr", "x", "\N{MULTIPLICATION SIGN}"}
_ENDINGS = {"sp", "spp", "nov", "strain", "str", "clade", "group", "complex", "isolate"}


def name_runs(taxon: str, style: FigureStyle) -> list[tuple[str, bool]]:
    """A tip's printed name in stretches, each with whether it is italic."""
    if not style.italic:
        return [(printable(style.labels.get(taxon, taxon)), False)]
    words = printable(style.labels.get(taxon, taxon.replace("_", " "))).split()
    slants, latin = [True], True
    for word in words[1:]:
        connects = word.rstrip(".") in _CONNECTIVES
        epithet = bool(_EPITHET.fullmatch(word)) and word.rstrip(".") not in _ENDINGS
        latin = connects or (latin and epithet)
        slants.append(latin and not connects)
    runs = groupby(zip(words, slants, strict=False), key=lambda pair: pair[1])
    return [(" ".join(word for word, _ in run), italic) for italic, run in runs]


def triangle_text(name: str, taxa: int, style: FigureStyle) -> str:
    whole = len(style.triangles[name])
    return printable(f"{name} ({taxa})" if taxa == whole else f"{name} ({taxa} of {whole})")


def printable(name: str) -> str:
    """XML has no place for control characters."""
    return "".join(letter if letter.isprintable() else " " for letter in name)


def estimated_length(network: Network, edge: Edge) -> float | None:
    """The edge's length, unless it is the 1.0 that stands in above a single taxon."""
    stands_in = edge.length == 1.0 and len(network.taxa_below[edge.child]) == 1
    return None if stands_in else edge.length


def length_text(network: Network, edge: Edge) -> str:
    length = estimated_length(network, edge)
    return "" if length is None else f"{length:.2f}"


def support_text(network: Network, edge: Edge) -> str:
    """That of a clade: from the edge's field, or else a numeric label."""
    if edge.support is not None and _leads_to_clade(network, edge):
        return f"{edge.support:.3g}"
    return numeric_label(network, edge)


def numeric_label(network: Network, edge: Edge) -> str:
    """The label of the clade below, if it is a support such as 95 or 88.1/95."""
    label = own_label(network.labels[edge.child])
    return label if _leads_to_clade(network, edge) and _NUMBERS.fullmatch(label) else ""


def _leads_to_clade(network: Network, edge: Edge) -> bool:
    return bool(network.edges_below[edge.child]) and len(network.edges_above[edge.child]) == 1


def arrow_text(edge: Edge, marks: Collection[Mark]) -> str:
    gamma = ""
    if edge.gamma is not None:
        gamma = format(edge.gamma, ".1g" if 0 < edge.gamma < 0.01 else ".2f")
    support = "" if edge.support is None else f" ({edge.support:.3g})"
    return (gamma + "?" * (Mark.UNDETERMINED_GAMMA in marks) + support).strip()

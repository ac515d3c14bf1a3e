"""Switches as table entries: how each value is read, and PhyloNet's message for a bad one."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from phylonet_py.errors import notes
from phylonet_py.formats.statements import Argument, Kind
from phylonet_py.model.taxon_map import TaxonMap, species_by_allele


class Switch(NamedTuple):
    """`read` raises ValueError on a bad value, and is None for a switch that takes none."""

    read: Callable[[Argument], Any] | None = None
    complaint: str = "Unrecognized value after -{switch} {value}"
    unsupported: bool = False


FLAG = Switch()
UNSUPPORTED = Switch(unsupported=True)


def require_kind(parameter: Argument, *kinds: Kind) -> Argument:
    if parameter.kind not in kinds:
        raise ValueError(parameter.typed)
    return parameter


def integer(least: float = 0, most: float = 2**31 - 1) -> Callable[[Argument], int]:
    def read(parameter: Argument) -> int:
        if not least <= (value := int(parameter.text)) <= most:
            raise ValueError(value)
        return value

    return read


def real(text: str) -> float:
    """A finite number, zero or more."""
    if not 0 <= (value := float(text)) < math.inf:
        raise ValueError(value)
    return value


def number(parameter: Argument) -> float:
    return real(parameter.text)


def numbers(least: int, most: int) -> Callable[[Argument], tuple[float, ...]]:
    def read(parameter: Argument) -> tuple[float, ...]:
        if not least <= len(require_kind(parameter, "list").items) <= most:
            raise ValueError(parameter.typed)
        return tuple(map(real, parameter.items))

    return read


def one_of(*choices: str) -> Callable[[Argument], str]:
    def read(parameter: Argument) -> str:
        return choices[choices.index(parameter.text.lower())]

    return read


def method_switch(*choices: str) -> Switch:
    return Switch(one_of(*choices), f"Unknown method {{value}}. Expected {', '.join(choices)}.")


def identifier(parameter: Argument) -> Argument:
    return require_kind(parameter, "identifier", "quoted string")


def _taxon_map(parameter: Argument) -> TaxonMap:
    species_by_allele(require_kind(parameter, "taxa map").alleles)
    return parameter.alleles


def note_ms_unused() -> None:
    notes.info("the path after -ms is ignored; the built-in simulator draws the trees")


MS_PATH = Switch(identifier)
GENE_TREE_SWITCHES = {
    "a": Switch(_taxon_map, "Expected a taxa map such as <A:a1,a2; B:b1> after -a, found {value}"),
    "b": Switch(number, "Unrecognized bootstrap value {value}"),
}
THREADS = Switch(integer(1), "Unrecognized number of processors {value}")

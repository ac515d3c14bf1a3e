"""The statements of a PHYLONET block, as typed."""

from dataclasses import dataclass, field
from typing import Literal

from phylonet_py._core.trees.scanner import Scanner
from phylonet_py.errors import InputError, Position

Kind = Literal["identifier", "quoted string", "list", "set", "set list", "taxa map"]


@dataclass(frozen=True)
class Argument:
    kind: Kind
    position: Position
    typed: str
    text: str = ""  # of an identifier or quoted string
    items: list[str] = field(default_factory=list)  # of a list or set
    sets: list[list[str]] = field(default_factory=list)  # of a set list
    alleles: dict[str, list[str]] = field(default_factory=dict)  # of a taxa map


@dataclass(frozen=True)
class Statement:
    name: str
    position: Position
    parameters: list[Argument]
    trees_above: int  # what (all) stands for


def unexpected(scanner: Scanner, wanted: str, kind: str, text: str) -> InputError:
    found = "the end of the file" if kind == "end" else f"'{text[:40]}'"
    return InputError(f"Expected {wanted}, found {found}.", scanner.position)


def expect(scanner: Scanner, kind: str, wanted: str) -> str:
    """The text of the next token, which must be of this kind. A quoted name is a word."""
    found, text = scanner.next()
    if found != kind and (found, kind) != ("quoted", "word"):
        raise unexpected(scanner, wanted, found, text)
    return text


def read_statement(scanner: Scanner, trees_above: int) -> Statement:
    name = expect(scanner, "word", "a command")
    position = scanner.position
    if scanner.next()[0] == "=":
        name = expect(scanner, "word", "a command")
        position = scanner.position
    else:
        scanner.unread()
    parameters = []
    while (parameter := _parameter(scanner)) is not None:
        parameters.append(parameter)
    return Statement(name, position, parameters, trees_above)


def _parameter(scanner: Scanner) -> Argument | None:
    kind, text = scanner.next()
    position = scanner.position
    scanner.hold()
    if kind == ";":
        return None
    if kind == "word" and text.lower() not in ("end", "endblock"):
        return Argument("identifier", position, text, text)
    if kind == "quoted":
        return Argument("quoted string", position, scanner.held_text(), text)
    if kind == "{":
        items = _names(scanner, "}")
        return Argument("set", position, scanner.held_text(), items=items)
    if kind == "<":
        alleles = read_taxa_map(scanner)
        typed = "; ".join(f"{species}:{','.join(names)}" for species, names in alleles.items())
        return Argument("taxa map", position, f"<{typed}>", alleles=alleles)
    if kind != "(":
        raise unexpected(scanner, "a parameter or the ';' that ends the command", kind, text)
    holds_sets = scanner.next()[0] == "{"
    scanner.unread()
    if holds_sets:
        sets = _sets(scanner)
        return Argument("set list", position, scanner.held_text(), sets=sets)
    items = _names(scanner, ")")
    return Argument("list", position, f"({', '.join(items)})", items=items)


def _names(scanner: Scanner, closers: str) -> list[str]:
    """Names between commas, up to and including one of the closing marks."""
    names: list[str] = []
    while True:
        kind, text = scanner.next()
        if kind in ("word", "quoted"):
            names.append(text)
            kind, text = scanner.next()
        if len(kind) == 1 and kind in closers:
            return names
        if kind != ",":
            raise unexpected(scanner, f"',' or '{closers[-1]}'", kind, text)


def _sets(scanner: Scanner) -> list[list[str]]:
    sets: list[list[str]] = []
    while True:
        kind, text = scanner.next()
        if kind == ")":
            return sets
        if kind == "{":
            sets.append(_names(scanner, "}"))
        elif kind != ",":
            raise unexpected(scanner, "'{' or ')'", kind, text)


def read_taxa_map(scanner: Scanner) -> dict[str, list[str]]:
    """Reads what follows a `<`."""
    alleles: dict[str, list[str]] = {}
    while True:
        kind, species = scanner.next()
        if kind == ">":
            return alleles
        if kind == ";":
            continue
        if kind not in ("word", "quoted"):
            raise unexpected(scanner, "a species or '>'", kind, species)
        if species in alleles:
            raise InputError(f"Species '{species}' is in the taxa map twice.", scanner.position)
        expect(scanner, ":", f"':' after species '{species}'")
        alleles[species] = _names(scanner, ";>")
        scanner.unread()

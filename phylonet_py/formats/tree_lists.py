"""Files of Newick strings, with the names, columns, scores and gaps among them."""

import re

from phylonet_py._core.trees.newick import NewickReader
from phylonet_py._core.trees.scanner import Scanner
from phylonet_py.errors import InputError, Position
from phylonet_py.formats.tree_collector import TreeCollector
from phylonet_py.model.network import Network
from phylonet_py.model.newick_reading import read_network

_PADDING = " \t:=,>\"'"
_NO_TREE = re.compile(r"""(?:^|[\s:,=])["']?(?:NA|N/A|NaN|None|NULL);?["',]*$|:$|^;$""", re.I)
_NUMBER = re.compile(r"[\d.]+(?:[eE][-+]?\d+)?")
_SNAQ_SCORE = re.compile(r"(, *with +)?-?P?loglik\b")
_HEADER = re.compile(r"[^\t,]*(?:[\t,][^\t,]*)+|.*\b(?:trees?|newick)\b.*", re.I)


def read_tree_list(scanner: Scanner, collector: TreeCollector) -> None:
    """Reads to the end of the text. What stands before a tree on its line is its name."""
    header = ""
    first_line = True
    numbers: set[str] = set()
    while True:
        before, tree_follows = scanner.lead_in()
        if not before:
            if not collector.read(scanner, len(collector) + 1):
                return
        elif before.startswith("#"):
            scanner.rest_of_line()
            continue
        elif tree_follows:
            if before.endswith(",") and before.split(",")[0] in collector.reader.taxa:
                message = "Unbalanced parentheses: missing '(' before this tip."
                raise InputError(message, scanner.position)
            _refuse_weight(before, numbers, scanner.position)
            collector.read(scanner, _name(before, header) or len(collector) + 1)
            if header or before.endswith('"'):
                _skip_later_columns(scanner)
        elif _NO_TREE.search(before):
            collector.without_tree += 1
        elif before.startswith(">") and scanner.starts_with(b"("):
            collector.read(scanner, _name(before, ""))
        elif first_line and _HEADER.fullmatch(before) and not set(before) & set(");"):
            header = before
        else:
            message = f"Expected a tree in parentheses, found '{before[:40]}'."
            raise InputError(message, scanner.position)
        first_line = False


def read_network_list(scanner: Scanner, tolerance: float) -> list[Network]:
    """Reads to the end of the text. SNaQ follows each network by its score, and adds remarks."""
    reader = NewickReader()
    networks: list[Network] = []
    from_snaq = False
    while True:
        before, _ = scanner.lead_in()
        from_snaq = from_snaq or bool(_SNAQ_SCORE.match(before))
        if before and from_snaq:
            scanner.rest_of_line()
        elif before:
            raise InputError(f"Expected a network, found '{before[:40]}'.", scanner.position)
        elif network := read_network(Network, scanner, reader, tolerance):
            networks.append(network)
        else:
            return networks


def _name(before: str, header: str) -> str:
    if header.startswith("Iteration\t"):  # RevBayes: named as BEAST names a posterior's samples
        return f"STATE_{before.split()[0]}"
    return " ".join(before.strip(_PADDING).split())


def _refuse_weight(before: str, seen: set[str], position: Position) -> None:
    """Whole numbers that differ are the loci's numbers. Others may be counts, as of `uniq -c`."""
    if _NUMBER.fullmatch(before):
        if before in seen or not before.isdigit():
            raise InputError(
                f"Is the number {before} before this tree a weight or a name? "
                f"Write a weight as [&W {before}], and a name as '{before}:'.",
                position,
            )
        seen.add(before)


def _skip_later_columns(scanner: Scanner) -> None:
    if "(" in scanner.rest_of_line():
        raise InputError("This row has several trees; keep one column of trees.", scanner.position)

"""Files of Newick trees, with the names, table columns and gaps that pipelines put among them."""

import re

from phylonet_py._core.trees.scanner import Scanner
from phylonet_py.errors import InputError, Position
from phylonet_py.formats.tree_collector import TreeCollector

_PADDING = " \t:=,>\"'"
_NO_TREE = re.compile(r"""(?:^|[\s:,=])["']?(?:NA|N/A|NaN|None|NULL);?["',]*$|:$|^;$""", re.I)
_NUMBER = re.compile(r"[\d.]+(?:[eE][-+]?\d+)?")
_HEADER = re.compile(r"[^\t,]*(?:[\t,][^\t,]*)+|.*\b(?:trees?|newick)\b.*", re.I)


def read_tree_list(scanner: Scanner, collector: TreeCollector) -> None:
    """Reads to the end of the text. What stands before a tree on its line is its name."""
    header = ""
    first_line = True
    numbers: set[str] = set()
    while True:
        before, tree_follows = scanner.lead_in()
        position = scanner.position
        if not before:
            if not collector.read(scanner, len(collector) + 1):
                return
        elif before.startswith("#"):
            scanner.rest_of_line()
            continue
        elif tree_follows:
            _refuse_weight(before, numbers, position)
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
            raise InputError(f"Expected a tree in parentheses, found '{before[:40]}'.", position)
        first_line = False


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

"""Networks from Rich Newick."""

import io
import re
from collections import defaultdict

from phylonet_py._core.trees.newick import NewickReader
from phylonet_py._core.trees.scanner import Scanner
from phylonet_py.errors import InputError, Position
from phylonet_py.model.graph import AnyGraph, Edge
from phylonet_py.model.numbers import java_double

DEFAULT_GAMMA_TOLERANCE = 0.001

_HYBRID_TAG = re.compile(r"#([A-Za-z]*)(\d{1,18})")


def parse_network(kind: type[AnyGraph], text: str, tolerance: float) -> AnyGraph:
    scanner = Scanner(io.StringIO(text, newline=None), "")
    network = read_network(kind, scanner, NewickReader(), tolerance)
    if network is None:
        raise InputError("The text holds no network.")
    if scanner.next()[0] != "end":
        raise InputError("Expected one network, found more text after it.", scanner.position)
    return network


def read_network(
    kind: type[AnyGraph],
    scanner: Scanner,
    reader: NewickReader,
    tolerance: float,
    *,
    every_gamma: bool = False,
) -> AnyGraph | None:
    """The next Newick string of the scanner; None at the end of the text.

    One parent without a gamma gets what the others leave, unless `every_gamma` must be written.
    """
    rows = reader.read_nodes(scanner)
    if not rows:
        return None
    labels = [row[1] for row in rows]
    parents = {row[0] for row in rows}
    occurrences = defaultdict(list)
    for index, (_, _, tag, *_, position) in enumerate(rows):
        if tag:
            occurrences[_hybrid_number(tag, position)].append(index)

    gammas: dict[int, float | None] = {}
    node_of = list(range(len(rows)))
    leaf_edges = []
    for group in occurrences.values():
        node, tag, position = group[0], rows[group[0]][2], rows[group[0]][6]
        if len(group) == 1 and labels[node]:
            # PhyloNet knows a node by its label too, so the other parent may leave the tag out.
            group = [index for index, row in enumerate(rows) if row[1] == labels[node]]
        carriers = parents.intersection(group)
        names = {labels[index] for index in group} - {""}
        if len(group) == 1:
            raise InputError(f"Hybrid node {tag} appears once; it needs two parents.", position)
        if len(carriers) > 1 or (not carriers and len(names) != 1):
            raise InputError(f"Exactly one occurrence of {tag} must carry its children.", position)
        name = min(names, default="")
        written = [rows[index][5] for index in group]
        complete = written if every_gamma else _completed(written)
        _check_gammas(complete, name, tolerance, position)
        gammas.update(zip(group, complete, strict=True))
        for index in group:
            node_of[index] = node
        labels[node] = name if carriers else ""
        if not carriers:
            # A hybrid leaf is where its edges end, so the edge put below it has no extent.
            measured = any(rows[index][3] is not None for index in group)
            leaf_edges.append(Edge(node, len(labels), 0.0 if measured else None))
            labels.append(name)

    edges = [
        Edge(node_of[parent], node_of[index], length, support, gammas.get(index))
        for index, (parent, _, _, length, support, _, _) in enumerate(rows)
        if parent >= 0
    ]
    try:
        return kind(labels, edges + leaf_edges)
    except InputError as error:
        raise InputError(error.message, rows[0][6]) from None


def _hybrid_number(tag: str, position: Position) -> int:
    match = _HYBRID_TAG.fullmatch(tag)
    if not match:
        raise InputError(f"'{tag}' is no hybrid tag; a name with '#' needs quotes.", position)
    if match[1].upper() not in ("", "H", "R", "LGT"):
        raise InputError(
            f"Hybrid node type '{match[1]}' is unknown. Expected 'R', 'H', or 'LGT'.", position
        )
    return int(match[2])


def _completed(gammas: list[float | None]) -> list[float | None]:
    if gammas.count(None) != 1:
        return gammas
    # Rounded, so that 0.8 leaves 0.2.
    rest = max(round(1 - sum(gamma or 0.0 for gamma in gammas), 15), 0.0)
    return [rest if gamma is None else gamma for gamma in gammas]


def _check_gammas(
    gammas: list[float | None], name: str, tolerance: float, position: Position
) -> None:
    given = [gamma for gamma in gammas if gamma is not None]
    owner = f"Node {name}'s parents'" if name else "Unnamed node's parents'"
    if given and len(given) < len(gammas):
        raise InputError(f"{owner} do not all contain probabilities.", position)
    # The allowance is for rounding in the sum itself, as in 0.333 + 0.666.
    if given and abs(sum(given) - 1) > tolerance + 1e-15:
        raise InputError(
            f"{owner} probabilities do not all sum to 1 within a tolerance of "
            f"{java_double(tolerance)}. Found {java_double(sum(given))}",
            position,
        )

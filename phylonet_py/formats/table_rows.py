"""The rows of a small table, as spreadsheets save it or people type it."""

import csv
from typing import NamedTuple
from unicodedata import normalize

from phylonet_py.errors import InputError, Position
from phylonet_py.formats.files import PathLike, open_text


class Row(NamedTuple):
    position: Position
    cells: list[str]


def table_text(path: PathLike) -> str:
    with open_text(path) as stream:
        return normalize("NFC", stream.read()).replace("\N{NO-BREAK SPACE}", " ")


def table_rows(text: str, source: str, separators: str) -> tuple[str, list[Row]]:
    """The first of the separators to split most lines, and the rows that hold something."""
    lines = {
        number: line.strip(" \x1a\ufeff")
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip(separators + ' "\x1a') and not line.lstrip().startswith(("#", "sep="))
    }
    uses = {mark: sum(mark in line.strip() for line in lines.values()) for mark in separators}
    separator = next((mark for mark in separators if 2 * uses[mark] > len(lines)), "")
    separator = separator or max(uses, key=uses.__getitem__)
    rows = []
    for number, line in lines.items():
        position = Position(source, number, 1)
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"This line cannot be read: {error}.", position) from None
        rows.append(Row(position, [cell.strip() for cell in cells]))
    width = max((len(row.cells) for row in rows), default=0)
    used = [c for c in range(width) if any(c < len(row.cells) and row.cells[c] for row in rows)]
    for row in rows:
        row.cells[:] = [row.cells[column] for column in used if column < len(row.cells)]
        while row.cells and not row.cells[-1]:
            row.cells.pop()
    return separator, [row for row in rows if row.cells]


def unquoted(name: str) -> str:
    quoted = len(name) > 2 and name[0] == name[-1] and name[0] in "'\""
    return name[1:-1].replace(name[0] * 2, name[0]) if quoted else name

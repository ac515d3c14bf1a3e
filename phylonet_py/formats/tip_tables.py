"""Files that name, order or group the tips of a figure."""

import os
import re

from phylonet_py.errors import InputError, name_list
from phylonet_py.formats.files import PathLike
from phylonet_py.formats.table_rows import Row, table_rows, table_text, unquoted

_HEADING = re.compile(r"(tips?|taxon|taxa|species|sample|name|label|id)([ _.]?(names?|id))?", re.I)


def read_tip_names(path: PathLike) -> dict[str, str]:
    """From two columns: each tip, and a name for it or for its clade. A name may be left out."""
    separator, header, rows = _rows(path, "\t;,| ")
    names: dict[str, str] = {}
    for position, (tip, *rest) in rows:
        if separator == "," and len(rest) >= max(len(header), 2):
            raise InputError(
                f"Expected a tip and one name, found {name_list(rest)}. Quote a name that has a "
                "comma; further columns need a header row that begins with 'tip'.",
                position,
            )
        name = unquoted(" ".join(rest if separator == " " else rest[:1]))
        if name and names.setdefault(unquoted(tip), name) != name:
            raise InputError(f"The tip '{tip}' already has another name.", position)
    if not names:
        raise InputError(f"'{path}' needs two columns: a tip, then a name.")
    return names


def read_tip_list(path: PathLike) -> tuple[str, ...]:
    """One tip a line. Further columns are ignored, so that a table of names serves too."""
    _, _, rows = _rows(path, "\t;,")
    if not rows:
        raise InputError(f"'{path}' lists no tips.")
    if len(rows) == 1 < len(rows[0].cells):
        raise InputError("Expected one tip a line.", rows[0].position)
    return tuple(unquoted(row.cells[0]) for row in rows)


def _rows(path: PathLike, separators: str) -> tuple[str, list[str], list[Row]]:
    """The separator, the header if there is one, and the rows below. A title is dropped."""
    separator, rows = table_rows(table_text(path), os.fspath(path), separators)
    headers = [place for place, row in enumerate(rows[:4]) if _HEADING.fullmatch(row.cells[0])]
    if headers and all(len(row.cells) < len(rows[headers[0]].cells) for row in rows[: headers[0]]):
        return separator, rows[headers[0]].cells, rows[headers[0] + 1 :]
    return separator, [], rows

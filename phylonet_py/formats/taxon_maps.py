"""Files that say which species each gene-tree tip belongs to."""

import io
import os
import re
from collections.abc import Collection

from phylonet_py._core.trees.scanner import Scanner
from phylonet_py.errors import InputError, Position, name_list
from phylonet_py.formats.files import PathLike
from phylonet_py.formats.statements import read_taxa_map
from phylonet_py.formats.table_rows import Row, table_rows, table_text, unquoted
from phylonet_py.model.taxon_map import note_lookalikes, species_by_allele

_SEPARATORS = "\t:;,| "
# Not the number of a specimen, as in `Poa sp. #2`, nor what stands in quotes.
_REMARK = re.compile(r'(?<=[\s,;])#(?= +\S|[^\W\d]|#| *$)(?=(?:[^"]*"[^"]*")*[^"]*$)')
_SPECIES_HEADING = re.compile(r"(species|taxon|taxa|pop|population)([ _.]?(names?|id))?", re.I)
_TIP_HEADING = re.compile(
    r"(tip|allele|individual|ind|sample|accession|specimen|leaf)s?([ _.]?(names?|id|label))?", re.I
)


def read_taxon_map(path: PathLike, tips: Collection[str] | None = None) -> dict[str, list[str]]:
    """Species to alleles, from two columns, ASTRAL's `A:a,b` or `A 2 a b`, or `<A:a,b; B:c>`.

    The columns may come in either order. The gene trees' `tips` tell them apart; failing that,
    a header row does, or the repeats among the species.
    """
    source = os.fspath(path)
    known = set(tips or ())
    text = "\n".join(_without_remark(line, known) for line in table_text(path).split("\n"))
    if re.fullmatch(r"\s*<.*:.*>\s*", text, re.DOTALL):
        scanner = Scanner(io.StringIO(text), source)
        scanner.next()
        alleles = read_taxa_map(scanner)
    else:
        alleles = _read_counted(text, source, known) or _read_table(text, source, known)
    if not alleles:
        raise InputError(f"The taxon map '{source}' is empty.")
    species_by_allele(alleles)
    note_lookalikes(alleles, "species")
    return alleles


def _without_remark(line: str, tips: set[str]) -> str:
    if line.lstrip().startswith("#"):
        return ""
    remark = _REMARK.search(line)
    if not remark or any(tip in line for tip in tips if "#" in tip):
        return line
    # A column may be headed `# reads`.
    heading = line[remark.start() - 1] != " " and _is_header(re.split(r"[\t,;]", line), tips)
    return line if heading else line[: remark.start()].rstrip()


def _read_counted(text: str, source: str, tips: set[str]) -> dict[str, list[str]]:
    """ASTRAL's `species count tip tip ...`; nothing if the text has another form."""
    rows = [
        Row(Position(source, number, 1), cells)
        for number, line in enumerate(text.split("\n"), 1)
        if (cells := line.strip("\x1a").split())
    ]
    counted = [row for row in rows if row.cells[1:2] == [str(len(row.cells) - 2)]]
    named = [tip for row in counted for tip in row.cells[2:]]
    if 2 * len(counted) <= len(rows) or not named or (tips and tips.isdisjoint(named)):
        return {}
    alleles: dict[str, list[str]] = {}
    for position, (species, *rest) in rows:
        if rest[:1] != [str(len(rest) - 1)]:
            found = name_list([species, *rest])
            message = f"Expected a species, a count and that many tips, found {found}."
            raise InputError(message, position)
        alleles.setdefault(species, []).extend(rest[1:])
    return alleles


def _read_table(text: str, source: str, tips: set[str]) -> dict[str, list[str]]:
    separator, rows = table_rows(text, source, _SEPARATORS)
    # A title may stand above the table.
    first = next((place for place, row in enumerate(rows) if len(row.cells) > 1), 0)
    rows = [row for place, row in enumerate(rows) if place >= first or row.cells[0] in tips]
    headings = rows.pop(0).cells if rows and _is_header(rows[0].cells, tips) else []
    rows = [row for row in rows if row.cells != headings]
    if not rows:
        return {}
    tip_column, species_column = _columns(rows, headings, tips, separator)
    alleles: dict[str, dict[str, None]] = {}
    for position, cells in rows:
        named = [cell for cell in cells if cell]
        cells = [*cells, *[""] * (len(headings) + 2)]
        if not cells[tip_column] or not cells[species_column] or len(named) > max(len(headings), 2):
            raise InputError(
                f"Expected a tip and its species, or 'species:a,b', found {name_list(named)}."
                + " Further columns need a header row with 'tip' and 'species'." * (len(named) > 2),
                position,
            )
        group = alleles.setdefault(unquoted(cells[species_column]), {})
        group.update(dict.fromkeys(_names(cells[tip_column], tips)))
    return {species: list(group) for species, group in alleles.items()}


def _is_header(cells: list[str], tips: set[str]) -> bool:
    return tips.isdisjoint(cells) and any(
        _SPECIES_HEADING.fullmatch(cell) or _TIP_HEADING.fullmatch(cell) for cell in cells
    )


def _columns(
    rows: list[Row], headings: list[str], tips: set[str], separator: str
) -> tuple[int, int]:
    """The column of the tips and that of the species."""
    width = max(len(headings), 2)
    columns = [[row.cells[c] for row in rows if c < len(row.cells)] for c in range(width)]
    titled = [c for c, heading in enumerate(headings) if _SPECIES_HEADING.fullmatch(heading)]
    # The kinds of evidence that a column holds the tips, strongest first.
    evidence = [
        (
            len(tips.intersection(name for cell in cells for name in _names(cell, tips))),
            c < len(headings) and bool(_TIP_HEADING.fullmatch(headings[c])),
            c not in titled,
            separator == ":" and c == 1,
            any("," in cell for cell in cells),
            len(set(cells)) == len(cells),
        )
        for c, cells in enumerate(columns)
    ]
    tip_column = evidence.index(max(evidence))
    others = [c for c in range(width) if c != tip_column and (width == 2 or c in titled)]
    twins = [c for c in range(width) if evidence[c] == max(evidence)]
    if len(others) != 1 or any(columns[c] != columns[tip_column] for c in twins):
        cause = "No name in it is a tip of the gene trees. " * bool(tips and not max(evidence)[0])
        raise InputError(
            f"Cannot tell which column of the map has the tips and which the species. {cause}"
            "Head them 'tip' and 'species'.",
            rows[0].position,
        )
    return tip_column, others[0]


def _names(cell: str, tips: set[str]) -> list[str]:
    """A cell may list several tips."""
    parts = [cell] if unquoted(cell) in tips else re.split("[,;]", cell)
    if unquoted(cell) not in tips and tips.issuperset(words := re.findall(r"[^\s,;]+", cell)):
        parts = words
    return [unquoted(part.strip()) for part in parts if part.strip()]

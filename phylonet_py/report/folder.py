"""The output folder of an analysis."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from phylonet_py.analysis.results import Analysis
from phylonet_py.drawing.figures import render
from phylonet_py.drawing.style import FigureStyle
from phylonet_py.errors import InputError
from phylonet_py.formats.files import PathLike, refuse_overwriting, write_atomically
from phylonet_py.report import tables
from phylonet_py.report.charts import figures_of
from phylonet_py.report.page import report_page
from phylonet_py.report.summary import result_document

CHECKPOINT = "checkpoint.jsonl"

_OUR_FILES = re.compile(
    r"result\.json|report\.html|(networks|networks-with-support|equivalent|plausible)\.nwk"
    r"|(scores|reticulations|clades|roles|parameters|plausible|doubtful|loci|worst-triples|taxon-fit)\.tsv"
    r"|(network-k\d+|equivalent-\d+|plausible-\d+|scores|fit)\.(svg|pdf)"
)


def earlier_results(folder: PathLike) -> list[Path]:
    """The files in the folder that writing results there would replace or remove."""
    path = Path(folder)
    if path.exists() and not path.is_dir():
        raise InputError(f"'{folder}' is a file; the results need a folder.")
    return sorted(file for file in path.glob("*") if _OUR_FILES.fullmatch(file.name))


def holds_finished_result(folder: PathLike) -> bool:
    try:
        return json.loads(Path(folder, "result.json").read_bytes())["finished"] is True
    except (OSError, ValueError, LookupError, TypeError):
        return False


def write_results(
    analysis: Analysis,
    folder: PathLike,
    *,
    report: bool = True,
    force: bool = False,
    style: FigureStyle | None = None,
    command: str = "",
    adding: bool = False,
) -> None:
    """Writes networks, tables and result.json, and with `report` the figures and report.html.

    An earlier result is replaced only with `force`; with `adding`, its files that are not replaced
    stay. Other files in the folder are left alone. The report repeats `command`.
    """
    earlier = earlier_results(folder)
    refuse_overwriting(earlier, analysis.data.record.checksums)
    if earlier and not (force or adding):
        raise InputError(f"'{earlier[0]}' is from an earlier result; force=True replaces it.")
    Path(folder).mkdir(parents=True, exist_ok=True)
    texts = _texts(analysis)
    for name, text in texts.items():
        write_atomically(Path(folder, name), text)
    # Before the slow figures, so that an interruption cannot leave old ones beside new numbers.
    for file in () if adding else earlier:
        if file.name not in texts:
            file.unlink()
    for name, content in _pictures(analysis, style or FigureStyle(), command) if report else ():
        write_atomically(Path(folder, name), content)


def _texts(analysis: Analysis) -> dict[str, str]:
    levels, chosen, fit = analysis.levels, analysis.chosen, analysis.fit
    networks = {
        "networks": [level.network for level in levels],
        "networks-with-support": [level.support.network for level in levels if level.support],
        "equivalent": chosen.equivalent,
        "plausible": [each.network for each in chosen.plausible],
    }
    rows = {
        "scores": tables.score_rows(analysis),
        "doubtful": tables.doubt_rows(analysis),
        "loci": tables.locus_rows(analysis),
    }
    for name, rows_of in (
        ("reticulations", tables.reticulation_rows),
        ("clades", tables.clade_rows),
        ("roles", tables.role_rows),
        ("parameters", tables.parameter_rows),
        ("plausible", tables.plausible_rows),
    ):
        rows[name] = [{"k": level.k, **row} for level in levels for row in rows_of(level, analysis)]
    if fit:
        rows["worst-triples"] = tables.triple_rows(fit)
        rows["taxon-fit"] = tables.taxon_rows(fit, analysis.data.loci_per_species)
    texts = {
        f"{name}.nwk": "".join(network.to_newick() + "\n" for network in listed)
        for name, listed in networks.items()
        if listed
    }
    texts |= {f"{name}.tsv": tables.as_tsv(table) for name, table in rows.items() if table}
    return texts | {"result.json": json.dumps(result_document(analysis), indent=1) + "\n"}


def _pictures(
    analysis: Analysis, style: FigureStyle, command: str
) -> Iterator[tuple[str, str | bytes]]:
    svgs = {}
    for name, figure in figures_of(analysis, style).items():
        svgs[name] = render(figure, "svg")
        yield f"{name}.svg", svgs[name]
        yield f"{name}.pdf", render(figure, "pdf")
    yield "report.html", report_page(analysis, svgs, style, command)

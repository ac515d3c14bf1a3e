"""An analysis as tables, which the files, the page and the terminal share."""

import csv
import io
from collections.abc import Sequence
from dataclasses import asdict

from phylonet_py.analysis.misfit import Fit
from phylonet_py.analysis.workflow import Analysis, Level

Cell = str | int | float | bool | tuple[str, ...] | None
Row = dict[str, Cell]


def score_rows(analysis: Analysis) -> list[Row]:
    rows: list[Row] = []
    validation = analysis.cross_validation
    for fewer, level in zip([None, *analysis.levels], analysis.levels, strict=False):
        held_out = validation.by_reticulations[level.k] if validation else None
        rows.append(
            {
                "k": level.k,
                "reticulations": level.network.reticulations,
                "score": level.score,
                "gain": level.score - fewer.score if fewer else None,
                "held_out": held_out.score if held_out else None,
                "held_out_se": held_out.standard_error if held_out else None,
                "held_out_gain": held_out.gain if held_out and fewer else None,
                "held_out_gain_se": held_out.gain_error if held_out and fewer else None,
                "suggested": level.k == analysis.suggested_k,
            }
        )
    return rows


def reticulation_rows(level: Level) -> list[Row]:
    rows: list[Row] = []
    gammas = {each.edge.child: each for each in level.parameters if each.kind == "gamma"}
    for reticulation in level.reticulations:
        row = asdict(reticulation)
        gamma = gammas.get(row.pop("node"))
        found = level.support.reticulations[reticulation.node] if level.support else None
        # Where gamma is free, the replicates only show where the fitter tends to stop.
        interval = found.interval if found and gamma and gamma.identifiable else None
        low, high = interval or (None, None)
        row |= {"gamma_low": low, "gamma_high": high, "identifiable": gamma and gamma.identifiable}
        row |= {"support": found.support if found else None}
        rows.append(row | {"hybrid_support": found.hybrid_support if found else None})
    return rows


def clade_rows(level: Level) -> list[Row]:
    clades = level.support.clades if level.support else {}
    return [{"clade": clade, "support": support} for clade, support in clades.items()]


def parameter_rows(level: Level) -> list[Row]:
    network = level.network
    rows: list[Row] = []
    for parameter in level.parameters:
        edge = parameter.edge
        side = "major" if edge == network.major_edge(edge.child) else "minor"
        rows.append(
            {
                "parameter": parameter.kind,
                "edge": side if edge.child in network.hybrids else "tree",
                "taxa_below": tuple(sorted(network.taxa_below[edge.child])),
                "value": parameter.value,
                "identifiable": parameter.identifiable,
                "at_bound": parameter.at_bound,
            }
        )
    return rows


def triple_rows(fit: Fit) -> list[Row]:
    rows: list[Row] = []
    for triple in fit.worst_triples:
        row: Row = dict(zip("abc", triple.taxa, strict=True))
        for kind, shares in (("observed", triple.observed), ("expected", triple.expected)):
            row |= {f"{kind}_{pair}": s for pair, s in zip(("ab", "ac", "bc"), shares, strict=True)}
        rows.append(row | {"count": triple.count, "deviance": triple.deviance})
    return rows


def taxon_rows(fit: Fit) -> list[Row]:
    return [{"taxon": taxon, "mean_deviance": deviance} for taxon, deviance in fit.taxa.items()]


def as_tsv(rows: Sequence[Row]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows([_tsv_cell(cell) for cell in row.values()] for row in rows)
    return stream.getvalue()


def as_text(cell: Cell, digits: int = 2) -> str:
    """A cell for people to read."""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return f"{cell:.{digits}f}"
    return ", ".join(cell) if isinstance(cell, tuple) else "" if cell is None else str(cell)


def _tsv_cell(cell: Cell) -> Cell:
    if isinstance(cell, bool):
        return str(cell).upper()
    text = ",".join(cell) if isinstance(cell, tuple) else cell
    # A spreadsheet would run such a name as a formula.
    is_formula = isinstance(text, str) and text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula else text

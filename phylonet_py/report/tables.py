"""An analysis as tables, which the files, the page and the terminal share."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from phylonet_py.analysis.comparing import Comparison
from phylonet_py.analysis.misfit import Fit
from phylonet_py.analysis.results import Analysis, Level
from phylonet_py.model.network import Edge, Network
from phylonet_py.networks.clades import fork_clades

Cell = str | int | float | bool | tuple[str | int, ...] | None
Row = dict[str, Cell]


def score_rows(analysis: Analysis) -> list[Row]:
    rows: list[Row] = []
    validation, steps = analysis.cross_validation, {step.k: step for step in analysis.steps}
    for fewer, level in zip([None, *analysis.levels], analysis.levels, strict=False):
        held_out = validation.by_reticulations[level.k] if validation else None
        reached = fewer and level.network.reticulations > fewer.network.reticulations
        step = steps.get(level.k)
        tested = step if reached else None
        rows.append(
            {
                "k": level.k,
                "reticulations": level.network.reticulations,
                "score": level.score,
                "gain": level.score - fewer.score
                if fewer and reached and _comparable(level, fewer, analysis)
                else None,
                "held_out": held_out.score if held_out else None,
                "held_out_se": held_out.standard_error if held_out else None,
                "held_out_gain": held_out.gain if held_out and fewer else None,
                "held_out_gain_se": held_out.gain_error if held_out and fewer else None,
                "suggested": analysis.suggested_k is not None and level is analysis.chosen,
                "tested_gain": tested.gain if tested else None,
                "tested_gain_se": tested.standard_error if tested else None,
                "z": tested.z if tested else None,
                "null_mean": tested.null.mean if tested else None,
                "null_sd": tested.null.spread if tested else None,
                "p_value": tested.p_value if tested else None,
                "verdict": step.verdict
                if step
                else "not reached"
                if fewer and not reached
                else None,
            }
        )
    return rows


def _comparable(one: Level, other: Level, analysis: Analysis) -> bool:
    """Unrooted loci are scored under the root that a network is shown with."""
    sides = [
        {each.network.taxa_below[e.child] for e in each.network.edges_below[0]}
        for each in (one, other)
    ]
    return analysis.data.rooted or sides[0] == sides[1]


def reticulation_rows(level: Level, analysis: Analysis) -> list[Row]:
    rows: list[Row] = []
    gammas = {each.edge.child: each for each in level.parameters if each.kind == "gamma"}
    for reticulation in level.reticulations:
        row = asdict(reticulation)
        gamma, evidence = gammas.get(row.pop("node")), level.evidence.get(reticulation.node)
        found = level.support.reticulations[reticulation.node] if level.support else None
        # Where gamma is free, the replicates only show where the fitter tends to stop.
        interval = found.interval if found and gamma and gamma.identifiable else None
        low, high = interval or (None, None)
        rows.append(
            row
            | {
                "gamma_low": low,
                "gamma_high": high,
                "identifiable": gamma.identifiable if gamma else None,
                "support": found.support if found else None,
                "hybrid_support": found.hybrid_support if found else None,
                "direction_determined": evidence.direction_determined if evidence else None,
                "unsampled_donor": evidence.unsampled_donor if evidence else None,
                "doubtful": analysis.is_doubtful(reticulation),
            }
        )
    return rows


def clade_rows(level: Level, analysis: Analysis) -> list[Row]:
    """A clade without support is one that the rooting imposed."""
    if level.support is None:
        return []
    supports = level.support.clades
    return [
        {"clade": clade, "support": supports.get(clade), "imposed": clade not in supports}
        for clade in fork_clades(level.network).values()
    ]


def role_rows(level: Level, analysis: Analysis) -> list[Row]:
    roles = level.support.roles if level.support else {}
    return [
        {"clade": clade, "hybrid": hybrid, "donor": donor}
        for clade, (hybrid, donor) in roles.items()
    ]


def plausible_rows(level: Level, analysis: Analysis) -> list[Row]:
    return [comparison_row(each) for each in level.plausible]


def comparison_row(comparison: Comparison) -> Row:
    return {
        "reticulations": comparison.network.reticulations,
        "score": comparison.score,
        "difference": comparison.difference,
        "standard_error": comparison.standard_error,
        "worse": comparison.worse,
        "full_likelihood": comparison.full_likelihood,
        "newick": comparison.network.to_newick(),
    }


def doubt_rows(analysis: Analysis) -> list[Row]:
    """Loci are numbered from 1, as in loci.tsv."""
    rows: list[Row] = []
    for doubt in analysis.doubtful:
        row = {"k": doubt.k, **asdict(doubt.reticulation)}
        del row["node"]
        rows.append(
            row | {"reason": doubt.reason, "loci": tuple(locus + 1 for locus in doubt.loci)}
        )
    return rows


def locus_rows(analysis: Analysis) -> list[Row]:
    table = analysis.locus_table
    doubted = {locus for doubt in analysis.doubtful for locus in doubt.loci}
    return [
        dict(zip(table, cells, strict=True)) | {"doubtful": locus in doubted}
        for locus, cells in enumerate(zip(*table.values(), strict=True))
    ]


def parameter_rows(level: Level, analysis: Analysis) -> list[Row]:
    network = level.network
    rows: list[Row] = []
    for parameter in level.parameters:
        edge = parameter.edge
        rows.append(
            {
                "parameter": parameter.kind,
                "edge": edge_kind(network, edge),
                "taxa_below": tuple(sorted(network.taxa_below[edge.child])),
                "value": parameter.value,
                "identifiable": parameter.identifiable,
                "at_bound": parameter.at_bound,
            }
        )
    return rows


def edge_kind(network: Network, edge: Edge) -> str:
    if edge.child not in network.hybrids:
        return "tree"
    return "major" if edge == network.major_edge(edge.child) else "minor"


def triple_rows(fit: Fit) -> list[Row]:
    rows: list[Row] = []
    for triple in fit.worst_triples:
        row: Row = dict(zip("abc", triple.taxa, strict=True))
        for kind, shares in (("observed", triple.observed), ("expected", triple.expected)):
            row |= {f"{kind}_{pair}": s for pair, s in zip(("ab", "ac", "bc"), shares, strict=True)}
        rows.append(row | {"count": triple.count, "deviance": triple.deviance})
    return rows


def taxon_rows(fit: Fit, loci: Mapping[str, int]) -> list[Row]:
    return [
        {"taxon": taxon, "mean_deviance": deviance, "loci": loci.get(taxon)}
        for taxon, deviance in fit.taxa.items()
    ]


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
        return f"{cell:z.{digits}f}"
    return (
        ", ".join(map(str, cell)) if isinstance(cell, tuple) else "" if cell is None else str(cell)
    )


def as_p_value(cell: Cell) -> str:
    """The null distribution's tail is extrapolated, so the smallest are given as a bound."""
    return "" if not isinstance(cell, float) else "<0.0001" if cell < 1e-4 else f"{cell:.2g}"


def as_grid(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Aligned lines for a terminal, without the columns that are empty."""
    columns = [column for column in zip(headings, *rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    return [
        "  ".join(map(str.rjust, cells, widths)).rstrip() for cells in zip(*columns, strict=True)
    ]


def _tsv_cell(cell: Cell) -> Cell:
    if isinstance(cell, bool):
        return str(cell).upper()
    text = ",".join(map(str, cell)) if isinstance(cell, tuple) else cell
    return f"'{text}" if isinstance(text, str) and _is_formula(text) else text


def unguarded(cell: str) -> str:
    """A TSV cell as the name that it stands for."""
    return cell[1:] if cell[:1] == "'" and _is_formula(cell[1:]) else cell


def _is_formula(text: str) -> bool:
    """A spreadsheet would run such a name."""
    return text.lstrip().startswith(("=", "+", "-", "@"))

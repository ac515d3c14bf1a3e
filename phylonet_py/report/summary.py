"""An analysis in brief, for people, and in full, for programs."""

from typing import Any

from phylonet_py.analysis.workflow import Analysis, Level
from phylonet_py.report import tables
from phylonet_py.version import __version__


def advice(analysis: Analysis) -> list[str]:
    """What to know before using the chosen network."""
    k, chosen = analysis.suggested_k, analysis.chosen
    lines = []
    if analysis.stopped:
        lines.append("Unfinished: these are the best networks so far. Add --resume to go on.")
    if analysis.cross_validation:
        lines.append(f"Cross-validation suggests {k} reticulation{'' if k == 1 else 's'}.")
        if k == len(analysis.levels) - 1:
            lines.append("That is the most that was tried, so try a larger -k.")
    if free := sum(each.kind == "gamma" and not each.identifiable for each in chosen.parameters):
        which = "one reticulation" if free == 1 else f"{free} reticulations"
        lines.append(f"At k = {chosen.k}, triples do not determine the gamma of {which}.")
    if count := len(chosen.equivalent):
        others = "1 other network has" if count == 1 else f"{count} other networks have"
        lines.append(f"At k = {chosen.k}, {others} the same triple probabilities.")
        if scores := chosen.full_likelihoods:
            lead = scores[0] - max(scores[1:])
            lines.append(
                f"By full likelihood the network shown is {abs(lead):.2f} log units "
                f"{'ahead of' if lead >= 0 else 'behind'} the best of the others."
            )
        else:
            lines.append("To compare them on whole gene trees, add --resume --full-likelihood.")
    return lines


def summary_text(analysis: Analysis) -> str:
    """The short table that ends a run."""
    grid = [["k", "score", "gain", "held-out gain", "its SE"]]
    for row in tables.score_rows(analysis):
        columns = ("k", "score", "gain", "held_out_gain", "held_out_gain_se")
        grid.append([tables.as_text(row[column]) for column in columns])
    shown = 5 if analysis.cross_validation else 3
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)][:shown]
    lines = ["  ".join(map(str.rjust, cells, widths)).rstrip() for cells in grid]
    return "\n".join([*lines, "", *advice(analysis), analysis.chosen.network.to_newick(), ""])


def result_document(analysis: Analysis) -> dict[str, Any]:
    """The content of result.json."""
    loci, fit = analysis.loci, analysis.fit
    rows = zip(tables.score_rows(analysis), analysis.levels, strict=True)
    return {
        "version": __version__,
        "finished": not analysis.stopped,
        "seed": analysis.seed,
        "settings": analysis.settings,
        "inputs": [
            {"file": file, "sha256": digest} for file, digest in loci.record.checksums.items()
        ],
        "loci": loci.count,
        "species": loci.species,
        "suggested_k": analysis.suggested_k,
        "networks": [row | _details(level) for row, level in rows],
        "fit": fit
        and {
            "k": analysis.chosen.k,
            "mean_difference": fit.mean_difference,
            "worst_triples": tables.triple_rows(fit),
            "taxa": tables.taxon_rows(fit),
        },
    }


def _details(level: Level) -> dict[str, Any]:
    return {
        "newick": level.network.to_newick(),
        "hybrids": tables.reticulation_rows(level),
        "clades": tables.clade_rows(level),
        "parameters": tables.parameter_rows(level),
        "rivals": [{"score": score, "newick": other.to_newick()} for other, score in level.rivals],
        "equivalent": [network.to_newick() for network in level.equivalent],
        "full_likelihoods": level.full_likelihoods,
    }

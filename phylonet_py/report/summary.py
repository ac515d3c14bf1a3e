"""An analysis in brief, for people, and in full, for programs."""

from dataclasses import asdict
from typing import Any

from phylonet_py.analysis.results import Analysis, Level
from phylonet_py.report import tables
from phylonet_py.report.wording import answer
from phylonet_py.version import __version__

# Version 1 had no such key. Every key of version 1 is in version 2.
FORMAT_VERSION = 2

_COLUMNS = {
    "k": "k",
    "score": "score",
    "gain": "gain",
    "held_out_gain": "held-out gain",
    "held_out_gain_se": "its SE",
    "z": "z",
    "null_mean": "by chance",
    "p_value": "p",
    "verdict": "verdict",
}


def summary_text(analysis: Analysis) -> str:
    """The short table that ends a run."""
    rows = [
        [(tables.as_p_value if key == "p_value" else tables.as_text)(row[key]) for key in _COLUMNS]
        for row in tables.score_rows(analysis)
    ]
    lines = tables.as_grid(list(_COLUMNS.values()), rows)
    return "\n".join([*lines, "", *answer(analysis), analysis.chosen.network.to_newick(), ""])


def result_document(analysis: Analysis) -> dict[str, Any]:
    """The content of result.json."""
    data, record, fit = analysis.data, analysis.data.record, analysis.fit
    rows = zip(tables.score_rows(analysis), analysis.levels, strict=True)
    return {
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "finished": not analysis.stopped,
        "seed": analysis.seed,
        "settings": analysis.settings,
        "inputs": [{"file": file, "sha256": digest} for file, digest in record.checksums.items()],
        "loci": data.count,
        "species": data.species,
        "loci_per_species": data.loci_per_species,
        "outgroup": data.outgroup,
        "root_determined": data.rooted,
        "root_imposed": data.root_imposed,
        "trees_read": record.trees_read,
        "changes": dict(+record.changes),
        "species_left_out": record.species_left_out,
        "notes": list(dict.fromkeys([*record.notes, *analysis.notes])),
        "summary": answer(analysis),
        "suggested_k": analysis.suggested_k,
        "steps": [asdict(step) for step in analysis.steps],
        "doubtful": tables.doubt_rows(analysis),
        "set_aside": [locus + 1 for locus in analysis.set_aside],
        "networks": [row | _details(level, analysis) for row, level in rows],
        "fit": fit
        and {
            "k": analysis.chosen.k,
            "mean_difference": fit.mean_difference,
            "worst_triples": tables.triple_rows(fit),
            "taxa": tables.taxon_rows(fit, data.loci_per_species),
        },
    }


def _details(level: Level, analysis: Analysis) -> dict[str, Any]:
    return {
        "newick": level.network.to_newick(),
        "hybrids": tables.reticulation_rows(level, analysis),
        "clades": tables.clade_rows(level, analysis),
        "roles": tables.role_rows(level, analysis),
        "parameters": tables.parameter_rows(level, analysis),
        "rivals": [{"score": score, "newick": other.to_newick()} for other, score in level.rivals],
        "equivalent": [network.to_newick() for network in level.equivalent],
        "plausible": tables.plausible_rows(level, analysis),
        "full_likelihoods": level.full_likelihoods,
    }

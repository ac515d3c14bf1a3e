"""A results folder as an Analysis again, whichever version wrote it."""

import csv
import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from phylonet_py.analysis.comparing import Comparison
from phylonet_py.analysis.doubts import Doubt
from phylonet_py.analysis.evidence import Evidence
from phylonet_py.analysis.identifiable import Parameter
from phylonet_py.analysis.misfit import Fit, TripleFit
from phylonet_py.analysis.results import Analysis, Data, Level
from phylonet_py.analysis.steps import Step
from phylonet_py.criteria.base import ScoredNetwork
from phylonet_py.errors import Cancelled, InputError
from phylonet_py.formats.files import PathLike, open_text
from phylonet_py.model.loci import Record
from phylonet_py.model.network import Network
from phylonet_py.networks.clades import Reticulation, most_similar, reticulations_of
from phylonet_py.report.summary import FORMAT_VERSION
from phylonet_py.report.tables import edge_kind, unguarded
from phylonet_py.resampling.cross_validation import CrossValidation, HeldOut
from phylonet_py.resampling.gain_test import Null
from phylonet_py.resampling.support import ReticulationSupport, Support, annotated

Json = dict[str, Any]


def read_results(folder: PathLike) -> Analysis:
    """All that `write_results` wrote. The gene trees are not there, so `loci` is None."""
    path = Path(folder, "result.json")
    with open_text(path) as stream:
        text = stream.read()
    try:
        result = json.loads(text)
        if result.get("format_version", 1) > FORMAT_VERSION:
            raise InputError(f"'{path}' was written by a later version, {result['version']}.")
        analysis = _analysis(result)
        if Path(folder, "loci.tsv").exists():
            analysis.locus_table = _locus_table(Path(folder, "loci.tsv"))
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration):
        raise InputError(f"'{folder}' is damaged, or holds no result of phylonet-py.") from None
    return analysis


def _analysis(result: Json) -> Analysis:
    settings, rows = result["settings"], result["networks"]
    settings.setdefault("method", "pseudo")
    record = Record(
        result.get("trees_read") or result["loci"],
        checksums={each["file"]: each["sha256"] for each in result["inputs"]},
        changes=Counter(result.get("changes", {})),
        species_left_out=tuple(result.get("species_left_out", ())),
        notes=result.get("notes", []),
    )
    outgroup = result.get(
        "outgroup",
        [n for n in settings["outgroup"] if n in result["species"]]
        if "outgroup" in settings
        else [],
    )
    data = Data(
        result["loci"],
        tuple(result["species"]),
        result.get("loci_per_species", {}),
        tuple(outgroup),
        result.get("root_determined", True),
        result.get("root_imposed", False),
        record,
    )
    levels = [_level(row, settings["bootstrap"]) for row in rows]
    analysis = Analysis(None, result["seed"], settings, levels, data, result["suggested_k"])
    analysis.steps = [
        Step(**step | {"null": Null(**step["null"])}) for step in result.get("steps", ())
    ]
    analysis.doubtful = [
        Doubt(
            row["k"],
            _reticulation(row, -1),
            row["reason"],
            tuple(locus - 1 for locus in row["loci"]),
        )
        for row in result.get("doubtful", ())
    ]
    analysis.set_aside = tuple(locus - 1 for locus in result.get("set_aside", ()))
    if rows[0]["held_out"] is not None:
        keys = "held_out", "held_out_se", "held_out_gain", "held_out_gain_se"
        held_out = {row["k"]: HeldOut(*(row[key] or 0.0 for key in keys)) for row in rows}
        analysis.cross_validation = CrossValidation(
            settings["folds"], held_out, result["suggested_k"]
        )
    analysis.fit = result["fit"] and _fit(result["fit"])
    analysis.stopped = None if result["finished"] else Cancelled("The analysis was stopped.")
    analysis.mark()
    return analysis


def _level(row: Json, replicates: int) -> Level:
    network = Network.from_newick(row["newick"])
    unmatched, hybrids = reticulations_of(network), {}
    for hybrid in row["hybrids"]:
        found = most_similar(_reticulation(hybrid, -1), unmatched)
        unmatched.remove(found)
        hybrids[found.node] = hybrid
    level = Level(
        row["k"],
        network,
        row["score"],
        [
            ScoredNetwork(Network.from_newick(each["newick"]), each["score"])
            for each in row["rivals"]
        ],
        [_reticulation(hybrid, node) for node, hybrid in hybrids.items()],
        parameters=[_parameter(each, network) for each in row["parameters"]],
        equivalent=[Network.from_newick(each) for each in row["equivalent"]],
        full_likelihoods=row["full_likelihoods"],
    )
    for each in row.get("plausible", ()):
        numbers = (
            each[key]
            for key in ("score", "difference", "standard_error", "worse", "full_likelihood")
        )
        level.plausible.append(Comparison(Network.from_newick(each["newick"]), *numbers))
    for node, hybrid in hybrids.items():
        if hybrid.get("direction_determined") is not None:
            level.evidence[node] = Evidence(
                hybrid["direction_determined"], hybrid["unsampled_donor"]
            )
    if row["clades"] or any(hybrid["support"] is not None for hybrid in hybrids.values()):
        clades = {
            tuple(c["clade"]): c["support"] for c in row["clades"] if c["support"] is not None
        }
        supports = {
            node: ReticulationSupport(
                h["support"],
                h["hybrid_support"],
                None if h["gamma_low"] is None else (h["gamma_low"], h["gamma_high"]),
            )
            for node, h in hybrids.items()
        }
        roles = {
            tuple(each["clade"]): (each["hybrid"], each["donor"]) for each in row.get("roles", ())
        }
        level.support = Support(
            replicates, clades, supports, annotated(network, clades, supports), roles
        )
    return level


def _reticulation(row: Json, node: int) -> Reticulation:
    return Reticulation(
        node,
        tuple(row["hybrid"]),
        tuple(row["major_sister"]),
        tuple(row["minor_sister"]),
        row["gamma"],
    )


def _parameter(row: Json, network: Network) -> Parameter:
    below, field = frozenset(row["taxa_below"]), row["parameter"]
    edges = [
        e
        for e in network.edges
        if network.taxa_below[e.child] == below and edge_kind(network, e) == row["edge"]
    ]
    edge = min(edges, key=lambda edge: abs(getattr(edge, field) - row["value"]))
    return Parameter(field, edge, row["value"], row["identifiable"], row["at_bound"])


def _fit(fit: Json) -> Fit:
    triples = [
        TripleFit(
            (row["a"], row["b"], row["c"]),
            row["count"],
            tuple(row[f"observed_{pair}"] for pair in ("ab", "ac", "bc")),
            tuple(row[f"expected_{pair}"] for pair in ("ab", "ac", "bc")),
            row["deviance"],
        )
        for row in fit["worst_triples"]
    ]
    taxa = {row["taxon"]: row["mean_deviance"] for row in fit["taxa"]}
    return Fit(triples, taxa, fit["mean_difference"], np.empty((0, 2)))


def _locus_table(path: Path) -> dict[str, list[Any]]:
    with open_text(path) as stream:
        columns = {
            name: cells for name, *cells in zip(*csv.reader(stream, delimiter="\t"), strict=True)
        }
    del columns["doubtful"]
    kinds: dict[str, Any] = {"locus": int, "line": int, "name": unguarded, "file": unguarded}
    return {name: list(map(kinds.get(name, float), cells)) for name, cells in columns.items()}

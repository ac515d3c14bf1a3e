"""Each stage from Python, beside PhyNetPy."""

import json
import random
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import tables
from benchmarks.bench import Bench
from benchmarks.dataset import Dataset
from benchmarks.process import INPUT, measure
from benchmarks.simulation import PHYLONET_MAX_LENGTH, fitted_score, random_network
from benchmarks.timing import mean_seconds, timed
from phylonet_py import Network, TripleScorer, infer, read_gene_trees

Stages = dict[str, tuple[float, float | None]]

STAGES = {
    "parse": "Read the trees",
    "count": "Count triples",
    "both": "Read and count",
    "compile": "Compile a topology",
    "score": "Score a new topology",
    "rescore": "Rescore with new parameters",
    "fit": "Count and fit",
    "search": "Count and search",
}
HEADER = ("Set", "Stage", "CPU", "PhyNetPy", "Ratio", "Score", "PhyNetPy's score")
# Beyond this PhyNetPy's fit and search take minutes, and the inference suite has ours.
_MOST_TAXA_SEARCHED = 10


def run(bench: Bench) -> Iterator[str]:
    rows = [_import_row(bench.phynetpy)]
    for name in ["n8h1"] if bench.quick else ["n10h2", "n20h2", "n50h3"]:
        data = bench.inputs.standard(name)
        others = _other_networks(data.network, bench.inputs.seed)
        ours = _with_sum(_our_stages(data, others, bench.inputs.seed))
        theirs = _with_sum(_their_stages(bench, data, others)) if bench.phynetpy else {}
        for stage in filter(ours.__contains__, STAGES):
            (cpu, score), (their_cpu, their_score) = ours[stage], theirs.get(stage, (None, None))
            scores = [tables.score(score), tables.score(their_score)]
            rows.append([name, STAGES[stage], *_times(cpu, their_cpu), *scores])
    yield tables.table(HEADER, rows)


def new_topology_seconds(scorer: TripleScorer, newicks: list[str]) -> float:
    return mean_seconds(scorer.score, partial(_fresh, newicks))


def rescore_seconds(scorer: TripleScorer, network: Network) -> float:
    compiled = scorer.compile(network)
    lengths = np.array([edge.length for edge in network.edges], dtype=float)
    gammas = np.array([1.0 if edge.gamma is None else edge.gamma for edge in network.edges])
    changed = [lengths * factor for factor in np.linspace(0.5, 1.5, 200)]
    return mean_seconds(lambda lengths: compiled.score(lengths, gammas), lambda: changed)


def _our_stages(data: Dataset, others: list[str], seed: int) -> Stages:
    text, trees, network = "\n".join(data.newicks), data.trees, data.network
    scorer = TripleScorer(trees)
    stages: Stages = {
        "parse": (mean_seconds(read_gene_trees, lambda: [text]), None),
        "count": (mean_seconds(TripleScorer, lambda: [data.trees]), None),
        "compile": (mean_seconds(scorer.compile, partial(_fresh, others)), None),
        "score": (new_topology_seconds(scorer, others), None),
        "rescore": (rescore_seconds(scorer, network), scorer.score(network)),
        "fit": timed(lambda: fitted_score(network, trees)),
    }
    if len(network.taxa) <= _MOST_TAXA_SEARCHED:
        cpu, result = timed(
            lambda: infer(trees, network.reticulations, seed=seed, max_length=PHYLONET_MAX_LENGTH)
        )
        stages["search"] = cpu, result.best.score
    return stages


def _their_stages(bench: Bench, data: Dataset, others: list[str]) -> Stages:
    network = data.network
    job = {
        "trees": data.newicks,
        "truth": data.truth,
        "others": others,
        # Its own start tree may have a polytomy, which it cannot score.
        "start": infer(data.trees, 0, seed=bench.inputs.seed).best.network.to_newick(),
        "reticulations": network.reticulations,
        "seed": bench.inputs.seed,
        "search": len(network.taxa) <= _MOST_TAXA_SEARCHED,
    }
    command = [str(bench.phynetpy), "-m", "benchmarks.phynetpy_stages", INPUT]
    stages: Stages = json.loads(measure(command, json.dumps(job)).output.splitlines()[-1])
    return stages


def _other_networks(network: Network, seed: int) -> list[str]:
    rng = random.Random(seed)
    size = len(network.taxa), network.reticulations
    return [random_network(*size, rng).to_newick() for _ in range(5)]


def _fresh(newicks: list[str]) -> list[Network]:
    return [Network.from_newick(newick) for newick in newicks]


def _with_sum(stages: Stages) -> Stages:
    return {**stages, "both": (stages["parse"][0] + stages["count"][0], None)}


def _import_row(phynetpy: Path | None) -> list[str]:
    ours = measure([sys.executable, "-c", "from phylonet_py import infer"]).cpu
    theirs = measure([phynetpy, "-c", "from phynetpy.infer import infer"]).cpu if phynetpy else None
    return ["", "Start Python and import", *_times(ours, theirs), "", ""]


def _times(ours: float, theirs: float | None) -> list[str]:
    return [tables.seconds(ours), tables.seconds(theirs), tables.ratio(theirs, ours)]

"""Figure 5: the time of one pseudo-likelihood score."""

from collections.abc import Iterator

from benchmarks import tables
from benchmarks.simulation import simulate
from benchmarks.store import machine
from benchmarks.suites.api import new_topology_seconds, rescore_seconds
from benchmarks.validation.study import Study, link
from phylonet_py import TripleScorer

TAXA = (20, 50, 100, 150, 200)
RETICULATIONS = (1, 2, 3, 4, 5)
_PAPER_SECONDS = {20: 0.02, 50: 0.25}


def run(study: Study) -> Iterator[str]:
    times = {taxa: [_seconds(taxa, k, study.seed) for k in RETICULATIONS] for taxa in TAXA}
    rows = [
        [taxa, *(" / ".join(map(tables.seconds, pair)) for pair in pairs)]
        for taxa, pairs in times.items()
    ]
    yield tables.table(["Taxa", *(f"K = {k}" for k in RETICULATIONS)], rows)
    yield f"New topology / new parameters, in CPU time ({machine()})."
    with study.chart("score-time") as axes:
        axes.plot(list(_PAPER_SECONDS), list(_PAPER_SECONDS.values()), "k^", label="the paper")
        for kind, (label, marker) in enumerate([("new topology", "o"), ("new parameters", "s")]):
            points = [(taxa, pair[kind]) for taxa, pairs in times.items() for pair in pairs]
            axes.plot(*zip(*points, strict=True), marker, fillstyle="none", label=label)
        axes.set(yscale="log", xlabel="Taxa", ylabel="Seconds a score", xticks=TAXA)
        axes.yaxis.set_major_formatter("{x:g}")
    yield link("score-time", "Time per score, one point for each number of reticulations")


def _seconds(taxa: int, reticulations: int, seed: int) -> tuple[float, float]:
    data = simulate(taxa, reticulations, 1, seed)
    scorer = TripleScorer(data.trees)
    return new_topology_seconds(scorer, [data.truth]), rescore_seconds(scorer, data.network)

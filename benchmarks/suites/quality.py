"""Whether the default search reaches the fitted true network, on fresh simulated sets."""

import random
from collections.abc import Iterator

from benchmarks import tables
from benchmarks.bench import Bench
from benchmarks.simulation import PHYLONET_MAX_LENGTH, SCORE_SLACK, fitted_score, simulate
from benchmarks.timing import timed
from phylonet_py import infer

HEADER = ("Taxa", "Sets", "Reached", "Mean CPU", "Misses: set, seed, log units short")
_TAXA = (10, 15, 20, 30, 50)
_SETS_A_SIZE = 8
_LOCI = 1000


def run(bench: Bench) -> Iterator[str]:
    rng = random.Random(bench.inputs.seed)
    sizes, sets = ((8,), 2) if bench.quick else (_TAXA, _SETS_A_SIZE)
    rows, reached = [], 0
    for taxa in sizes:
        trials = [_trial(taxa, 1 + number % 3, rng.randrange(10**6)) for number in range(sets)]
        misses = [miss for _, miss in trials if miss]
        mean = tables.seconds(sum(cpu for cpu, _ in trials) / sets)
        rows.append([taxa, sets, sets - len(misses), mean, "; ".join(misses)])
        reached += sets - len(misses)
    yield tables.table(HEADER, [*rows, ["All", sets * len(sizes), reached, "", ""]])


def _trial(taxa: int, reticulations: int, seed: int) -> tuple[float, str]:
    """The search's CPU time, and a description if it falls short."""
    data = simulate(taxa, reticulations, _LOCI, seed)
    trees = data.trees
    cpu, result = timed(
        lambda: infer(trees, reticulations, seed=seed, max_length=PHYLONET_MAX_LENGTH)
    )
    short = fitted_score(data.network, trees) - result.best.score
    return cpu, f"{data.name}, {seed}, {short:.2f}" if short > SCORE_SLACK else ""

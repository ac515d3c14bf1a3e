"""How often the suggested k is right, and how often the intervals for gamma hold the truth.

python -m benchmarks.calibration [--seed N] [--replicates N]
"""

import argparse
import random
import statistics
import time
from collections.abc import Iterator
from itertools import count, islice

import phylonet_py as pn
from benchmarks.simulation import detectable, random_network
from phylonet_py.networks.clades import reticulations_of

LOCI = 1000
LARGEST_K = 4
LONG_STEM = 12.0

Case = tuple[pn.Network, pn.Loci]


def reticulate_sets(reticulations: int, seed: int) -> Iterator[Case]:
    """Networks of 10 to 15 taxa whose reticulations are all detectable."""
    for number in count():
        rng = random.Random(f"{seed} {reticulations} {number}")
        network = random_network(rng.randint(10, 15), reticulations, rng)
        trees = pn.simulate_gene_trees(network, LOCI, seed=rng.getrandbits(32))
        if detectable(network, trees):
            yield network, pn.read_loci(trees)


def tree_sets(long_stem: bool, seed: int) -> Iterator[Case]:
    for number in count():
        rng = random.Random(f"{seed} {long_stem} {number}")
        tree = random_network(rng.randint(10, 15) - long_stem, 0, rng)
        if long_stem:
            tree = pn.Network.from_newick(f"({tree.to_newick()[:-1]}:{LONG_STEM},Out:{LONG_STEM});")
        yield tree, pn.read_loci(pn.simulate_gene_trees(tree, LOCI, seed=rng.getrandbits(32)))


def report_suggestions(title: str, cases: list[Case], seed: int) -> None:
    # The folds make the suggestion, and they take two runs each under the default settings too.
    errors = []
    for truth, loci in cases:
        suggested = pn.analyze(loci, LARGEST_K, runs=2, seed=seed, threads=1).suggested_k
        assert suggested is not None
        errors.append(suggested - truth.reticulations)
    print(
        f"{title}: k is right in {errors.count(0)} of {len(errors)}, too low in "
        f"{sum(error < 0 for error in errors)}, too high in {sum(error > 0 for error in errors)}",
        flush=True,
    )


def true_intervals(case: Case, replicates: int, seed: int) -> Iterator[tuple[float, ...]]:
    """Each identifiable true gamma, with the ends of its interval if the analysis gives one."""
    truth, loci = case
    k = truth.reticulations
    level = pn.analyze(loci, k, bootstrap=replicates, folds=0, seed=seed, threads=1).levels[k]
    assert level.support is not None
    inferred = {reticulation.identity: reticulation for reticulation in level.reticulations}
    parameters = pn.identifiability(truth, loci)
    determined = {p.edge.child for p in parameters if p.kind == "gamma" and p.identifiable}
    for true in reticulations_of(truth):
        if true.node in determined:
            found = inferred.get(true.identity)
            interval = found and level.support.reticulations[found.node].interval
            swapped = found and found.minor_sister != true.minor_sister
            yield (1 - true.gamma if swapped else true.gamma, *(interval or ()))


def report_intervals(cases: list[Case], replicates: int, seed: int) -> None:
    gammas = [entry for case in cases for entry in true_intervals(case, replicates, seed)]
    intervals = [entry for entry in gammas if len(entry) == 3]
    covered = sum(low <= gamma <= high for gamma, low, high in intervals)
    width = statistics.median(high - low for _, low, high in intervals)
    print(
        f"gamma: {len(gammas)} of {sum(truth.reticulations for truth, _ in cases)} are "
        f"identifiable, {len(intervals)} of those are inferred with an interval, and {covered} "
        f"lie in it; median width {width:.3f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--replicates", type=int, default=100, help="0 skips the intervals")
    options = parser.parse_args()
    seed = options.seed
    reticulate: list[Case] = []
    for k in (1, 2, 3):
        reticulate += islice(reticulate_sets(k, seed), 10)
        report_suggestions(f"{k} reticulations", reticulate[-10:], seed)
    for title, long_stem in (("trees", False), ("trees with a long stem", True)):
        report_suggestions(title, list(islice(tree_sets(long_stem, seed), 10)), seed)
    if options.replicates:
        report_intervals(reticulate, options.replicates, seed)
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()

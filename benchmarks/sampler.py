"""python -m benchmarks.sampler [CHECK ...]: is MCMC_GT right, and how fast does it mix?"""

import argparse
import re
import sys
from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from benchmarks.arguments import existing
from benchmarks.exact_posterior import all_networks, draw_from_prior, exact_shares
from benchmarks.pages import DOCS, write_section
from benchmarks.phylonet import PhyloNet
from benchmarks.process import INPUT, Measurement, measure
from benchmarks.simulation import simulate
from benchmarks.store import DEFAULT_FOLDER, Store, machine
from benchmarks.tables import ratio, rounded, seconds, table
from phylonet_py import (
    LikelihoodScorer,
    Network,
    PosteriorSample,
    TripleScorer,
    sample_networks,
    simulate_gene_trees,
)
from phylonet_py.sampling.diagnostics import EffectiveSize

# Few and conflicting, so that many topologies share the posterior.
TREES = {
    "ABC": "[&W 9] ((A,B),C); [&W 6] ((B,C),A); ((A,C),B);",
    "ABCD": "[&W 4] (((A,B),C),D); [&W 3] ((A,(B,C)),D); [&W 2] ((A,B),(C,D)); (((A,D),B),C);",
}


class Problem(NamedTuple):
    taxa: str
    max_reticulations: int
    poisson_mean: float  # large where reticulations would otherwise hardly count
    criterion: str = "likelihood"
    has_data: bool = True


class Agreement(NamedTuple):
    """`distance` is the total variation between exact and sampled shares of the topologies."""

    topologies: int
    distance: float
    noise: float  # the mean distance of as many independent draws from the exact shares
    exact_trees: float
    sampled_trees: float


class Coverage(NamedTuple):
    reticulate: float  # the share of true networks with a reticulation
    held: float  # the share of 95% sets that hold the true topology
    claimed: float  # their mean share of the samples, which is above 95% as topologies are discrete
    likelihood_held: float  # the share of central 95% intervals that hold the true log likelihood


def agreement(problem: Problem, points: int, **settings: Any) -> Agreement:
    taxa, most, poisson_mean, criterion, has_data = problem
    # A lone unresolved tree has probability 1.
    trees = TREES[taxa] if has_data else f"[&R] ({','.join(taxa)});"
    scorer = (TripleScorer if criterion == "pseudo" else LikelihoodScorer)(trees)
    networks = all_networks(taxa, most)
    exact = np.array(exact_shares(networks, poisson_mean, scorer if has_data else None, points))
    result = sample_networks(
        trees, criterion=criterion, max_reticulations=most, poisson_mean=poisson_mean, **settings
    )
    sampled = np.zeros(len(networks))
    for found in result.topologies:
        network = found.best.network
        sampled[next(i for i, n in enumerate(networks) if _same(n, network))] = found.share
    count = len(result.samples)
    draws = np.random.default_rng(0).multinomial(count, exact, 100) / count
    is_tree = np.array([not network.reticulations for network in networks])
    return Agreement(
        len(networks),
        abs(sampled - exact).sum() / 2,
        abs(draws - exact).sum(axis=1).mean() / 2,
        exact @ is_tree,
        sampled @ is_tree,
    )


def coverage(taxa: str, loci: int, replicates: int, iterations: int, seed: int) -> Coverage:
    """Over networks drawn from the prior, with at most one reticulation."""
    rng, poisson_mean, rows = Random(seed), 40, []
    for _ in range(replicates):
        truth = draw_from_prior(taxa, poisson_mean, rng)
        trees = simulate_gene_trees(truth, loci, seed=rng.getrandbits(32))
        result = sample_networks(
            trees,
            iterations=iterations,
            burn_in=iterations // 5,
            sample_every=40,
            max_reticulations=1,
            poisson_mean=poisson_mean,
            seed=rng.getrandbits(32),
        )
        credible = result.credible_set()
        low, high = np.quantile([sample.likelihood for sample in result.samples], [0.025, 0.975])
        rows.append(
            (
                truth.reticulations,
                any(_same(truth, found.best.network) for found in credible),
                sum(found.share for found in credible),
                low <= LikelihoodScorer(trees).score(truth) <= high,
            )
        )
    return Coverage(*np.mean(rows, axis=0))


def exact_table(options: argparse.Namespace) -> str:
    problems = [
        Problem("AB", 3, 300, has_data=False),
        Problem("ABC", 2, 1, has_data=False),
        Problem("ABCD", 1, 40, has_data=False),
        Problem("ABC", 0, 1),
        Problem("ABC", 1, 1),
        Problem("ABC", 2, 40),
        Problem("ABCD", 0, 1),
        Problem("ABCD", 1, 40),
        Problem("ABCD", 1, 40, "pseudo"),
    ]
    rows = []
    for problem in problems:
        found = agreement(problem, 4096, iterations=2_100_000, sample_every=100, seed=options.seed)
        data = problem.criterion if problem.has_data else "none"
        shares = [f"{share:.3f}" for share in found[1:]]
        rows.append([data, len(problem.taxa), *problem[1:3], found.topologies, *shares])
    header = ["Data", "Taxa", "`-mr`", "`-pp`", "Topologies", "Distance", "From chance alone"]
    return table([*header, "Trees, exact", "Trees, sampled"], rows)


def coverage_table(options: argparse.Namespace) -> str:
    rows = []
    for taxa, loci, replicates in (("ABCD", 30, 400), ("ABCDE", 100, 100)):
        found = coverage(taxa, loci, replicates, 100_000, options.seed)
        rows.append([len(taxa), loci, replicates, *(f"{share:.1%}" for share in found)])
    header = ["Taxa", "Gene trees", "Networks", "Reticulate", "Truth in the 95% set"]
    return table([*header, "Mean size of the set", "True log likelihood in its 95% interval"], rows)


def seeds_table(options: argparse.Namespace) -> str:
    rows = []
    for taxa, criterion in ((6, "likelihood"), (8, "pseudo"), (15, "pseudo")):
        distances = []
        for number in range(options.seed, options.seed + 3):
            trees = simulate(taxa, 2, 200, number).trees
            one, other = (
                sample_networks(trees, criterion=criterion, max_reticulations=2, seed=seed)
                for seed in (1, 2)
            )
            distances.append(f"{_distance(one, other):.2f}")
        rows.append([criterion, taxa, ", ".join(distances)])
    return table(["Criterion", "Taxa", "Distance between two seeds, on three data sets"], rows)


def speed_table(options: argparse.Namespace) -> str:
    data = simulate(8, 1, 200, options.seed)
    java = PhyloNet(options.jar, Store(DEFAULT_FOLDER))
    rows = []
    for switch, iterations in (("", 2_000), ("-pseudo", 100_000)):
        command = f"MCMC_GT (all) -mr 1 -sn (net) -pl 1 -sd 1 {switch}"
        name = "pseudo" if switch else "likelihood"
        short = f"{command} -cl {iterations} -bl {iterations // 10} -sf 100"
        measured = java.run(data.script(short, net=data.truth))
        if theirs := _rates(measured) if measured else None:
            rows.append([name, "PhyloNet", 100, *theirs.cells(), "", ""])
        for every in (100, 1000):
            script = data.script(f"{command} -sf {every}", net=data.truth)
            ours = _rates(measure([sys.executable, "-m", "phylonet_py", INPUT], script))
            speed = ratio(ours.speed, theirs.speed if theirs else None)
            mixing = ratio(ours.mixing, theirs.mixing if theirs else None)
            rows.append([name, "phylonet-py", every, *ours.cells(), speed, mixing])
    header = ["Criterion", "Program", "`-sf`", "Iterations", "CPU", "Iterations/s"]
    ratios = ["Ratio of iterations", "Ratio of effective samples"]
    return table([*header, "Effective samples/s", *ratios], rows)


class _Rates(NamedTuple):
    iterations: int
    cpu: float
    speed: float
    mixing: float

    def cells(self) -> list[str]:
        return [f"{self.iterations:,}", seconds(self.cpu), *map(rounded, self[2:])]


def _rates(run: Measurement) -> _Rates:
    [(iterations, samples)] = re.findall(r"Chain length = (\d+), Sample size = (\d+)", run.output)
    posteriors = re.findall(r"^\d+;\t(\S+);", run.output, re.MULTILINE)[-int(samples) :]
    effective = EffectiveSize(map(float, posteriors)).size()
    return _Rates(int(iterations), run.cpu, int(iterations) / run.cpu, effective / run.cpu)


def _same(one: Network, other: Network) -> bool:
    return set(one.taxa_below) == set(other.taxa_below) and one.same_topology(other)


def _distance(one: PosteriorSample, other: PosteriorSample) -> float:
    shares = {found.best.fingerprint: found.share for found in other.topologies}
    return 1 - sum(min(f.share, shares.get(f.best.fingerprint, 0)) for f in one.topologies)


CHECKS = {
    "exact": exact_table,
    "coverage": coverage_table,
    "seeds": seeds_table,
    "speed": speed_table,
}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sampler", description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=f"{', '.join(CHECKS)}, or all")
    parser.add_argument("--jar", type=existing, help="PhyloNet's jar, for the check of speed")
    parser.add_argument("--seed", type=int, default=11, help="for data and chains (default: 11)")
    parser.add_argument("--write", action="store_true", help="update docs/mcmc.md")
    options = parser.parse_args(arguments)
    if unknown := sorted(set(options.checks) - set(CHECKS)):
        parser.error(f"no check {unknown[0]}; choose from {', '.join(CHECKS)}")
    for name in options.checks or CHECKS:
        command = f"`{parser.prog} {name} --seed {options.seed}"
        command += f" --jar PhyloNet.jar` ({machine()})" if name == "speed" else "`"
        text = f"{CHECKS[name](options)}\n\n{command}"
        print(f"## {name}\n\n{text}\n", flush=True)
        if options.write:
            write_section(DOCS / "mcmc.md", name, text)


if __name__ == "__main__":
    main()

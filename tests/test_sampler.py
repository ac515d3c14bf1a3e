"""The sampler against the definitions of its prior and posterior."""

import math
import random
from collections import Counter
from functools import cache

import numpy as np
import pytest

import phylonet_py as pn
from benchmarks.exact_posterior import all_networks, draw_from_prior, exact_shares, log_prior
from benchmarks.sampler import TREES, Problem, agreement, coverage
from phylonet_py._core.network.point import Point
from phylonet_py._core.sampling.chain import MOVES, Chain
from phylonet_py._core.sampling.posterior import Posterior
from phylonet_py._core.support.control import Control
from phylonet_py.sampling import chains, memory
from phylonet_py.sampling.diagnostics import EffectiveSize
from phylonet_py.sampling.modes import Modes
from tests.generators import random_network

SHORT = {"iterations": 6_000, "burn_in": 1_000, "sample_every": 50, "seed": 1}


def posterior_of(scorer, most, poisson_mean):
    return Posterior(scorer.kernel(math.inf, Control()), most, poisson_mean)


def point_of(network, scorer):
    return Point(network, scorer.species_index, False)


@cache
def prior_shares(taxa, most, poisson_mean):
    return np.array(exact_shares(all_networks(taxa, most), poisson_mean, None))


def simulated(taxa, reticulations, loci=100):
    network = random_network(random.Random(taxa), taxa, reticulations)
    return pn.simulate_gene_trees(network, loci, seed=1)


def test_the_oracle_finds_the_known_numbers_of_networks():
    assert Counter(n.reticulations for n in all_networks("AB", 3)) == {0: 1, 1: 2, 2: 18, 3: 225}
    assert Counter(n.reticulations for n in all_networks("ABC", 2)) == {0: 3, 1: 21, 2: 279}


def test_draws_from_the_prior_agree_with_its_integral():
    rng = random.Random(1)
    share = np.mean([draw_from_prior("ABC", 40, rng).reticulations for _ in range(600)])
    assert share == pytest.approx(1 - prior_shares("ABC", 1, 40)[:3].sum(), abs=0.06)


@pytest.mark.parametrize("move", MOVES)
def test_each_move_keeps_the_prior(move):
    """One move does most of the work, so that the others cannot hide its Hastings ratio."""
    scorer = pn.TripleScorer("[&W 0] ((A,B),C);")
    posterior = posterior_of(scorer, 2, 200)
    points = [point_of(network, scorer) for network in all_networks("ABC", 2)]
    weights = dict.fromkeys(MOVES, 0.0) | {"length": 1, "gamma": 1, "add": 2, "delete": 2}
    weights["far tail"] = 0.5
    weights[move] += 10
    chain = Chain(posterior, points[0], weights, 1)
    if move == "jump":
        modes = Modes(posterior)
        modes.add(points)
        chain.jumps = modes.jumps()
    tally, seen, priors = np.zeros((len(MOVES), 3), dtype=np.int64), Counter(), []
    for _ in range(6_000):
        chain.advance(120, tally)
        seen[chain.point().fingerprint] += 1
        priors.append((chain.point().reticulations, chain.prior))
    assert tally[MOVES.index(move), 1] > 20_000
    expected = 6_000 * prior_shares("ABC", 2, 200)
    observed = np.array([seen[point.fingerprint] for point in points])
    # Chi-square over its 302 degrees of freedom: 1, and a little more for autocorrelation.
    assert ((observed - expected) ** 2 / expected).mean() < 1.45
    # Each edge's rate times its length is Exp(1), so their sum has the number of edges as its mean.
    counts = np.log([1, 200 / 42, 200**2 / (42 * 2 * 90)])
    excess = [counts[count] - prior - (4 + 3 * count) for count, prior in priors]
    assert abs(np.mean(excess)) < 0.15


@pytest.mark.parametrize(
    ("problem", "settings"),
    [
        (Problem("AB", 3, 300, has_data=False), {}),
        (Problem("ABCD", 1, 40, has_data=False), {}),
        (Problem("ABC", 0, 1), {}),
        (Problem("ABC", 1, 10), {}),
        (Problem("ABC", 1, 10), {"temperatures": (1, 4, 2), "iterations": 200_000}),
        (Problem("ABCD", 0, 1), {}),
        (Problem("ABCD", 1, 40), {}),
        (Problem("ABCD", 1, 40, "pseudo"), {}),
    ],
    ids=str,
)
def test_the_samples_match_numerical_integration(problem, settings):
    chain = {"iterations": 300_000, "burn_in": 10_000, "sample_every": 100, "seed": 1} | settings
    found = agreement(problem, 256, **chain)
    assert found.distance < 1.5 * found.noise + 0.015
    assert found.sampled_trees == pytest.approx(found.exact_trees, abs=0.04)


def test_a_misleading_guide_leaves_the_posterior_exact():
    scorer = pn.LikelihoodScorer(TREES["ABC"])
    networks = all_networks("ABC", 0)
    points = [point_of(network, scorer) for network in networks]
    chain = Chain(posterior_of(scorer, 0, 1), points[0], dict.fromkeys(MOVES, 1.0), 1)
    chain.guide = posterior_of(pn.TripleScorer("[&W 30] ((A,C),B); [&W 30] ((A,B),C);"), 0, 1)
    chain.guide_scale = 1
    tally, seen = np.zeros((len(MOVES), 3), dtype=np.int64), Counter()
    for _ in range(4_000):
        chain.advance(200, tally)
        seen[chain.point().fingerprint] += 1 / 4_000
    exact = exact_shares(networks, 1, scorer, 1024)
    assert [seen[point.fingerprint] for point in points] == pytest.approx(exact, abs=0.03)


def test_credible_sets_hold_networks_drawn_from_the_prior():
    found = coverage("ABCD", 30, 40, 20_000, seed=1)
    assert 0.2 < found.reticulate < 0.8
    assert min(found.held, found.likelihood_held) >= 0.85


@pytest.mark.parametrize("criterion", ["likelihood", "pseudo"])
@pytest.mark.parametrize("grouped", [False, True])
def test_each_sample_has_the_prior_and_likelihood_of_its_network(criterion, grouped):
    trees = simulated(5, 2, 12)
    trees = trees.with_loci(np.arange(12) // 3) if grouped else trees
    chain = SHORT | {"iterations": 2_000, "max_reticulations": 3, "poisson_mean": 5_000}
    trace = pn.sample_networks(trees, criterion=criterion, **chain).trace
    assert max(sample.network.reticulations for sample in trace) == 3
    for network, likelihood, prior, _ in trace:
        assert prior == pytest.approx(log_prior(network, 5_000), rel=1e-9)
        assert likelihood == pytest.approx(pn.score(network, trees, criterion=criterion), rel=1e-9)


def test_equal_topologies_get_one_key_however_they_are_written():
    scorer = pn.TripleScorer("((A,B),C);")
    posterior, rng, keys = posterior_of(scorer, 2, 1), random.Random(1), []
    for network in all_networks("ABC", 2):
        shuffled = pn.Network(network.labels, rng.sample(network.edges, len(network.edges)))
        keys.append(posterior.key(point_of(network, scorer)))
        assert posterior.key(point_of(shuffled, scorer)) == keys[-1]
    # The few with a symmetry have none.
    assert len(set(keys) - {None}) == len(keys) - keys.count(None) > 280


def test_the_slopes_of_the_density_are_its_differences():
    scorer = pn.LikelihoodScorer(simulated(5, 1))
    point = point_of(random_network(random.Random(1), 5, 2), scorer)
    posterior = posterior_of(scorer, 2, 1)
    logits = posterior.logits(point)
    heights, slopes = posterior.densities(
        point, logits + 1e-6 * np.eye(len(logits) + 1, len(logits), -1)
    )
    assert (heights[1:] - heights[0]) / 1e-6 == pytest.approx(slopes[0], abs=1e-3)


def test_the_seed_fixes_the_chain_whatever_the_threads_and_the_memory(monkeypatch):
    def newicks(**changes):
        chain = SHORT | {"temperatures": (1, 2), "max_reticulations": 2} | changes
        return [s.network.to_newick() for s in pn.sample_networks(simulated(5, 1), **chain).trace]

    first = newicks(threads=1)
    assert newicks(seed=2) != first
    monkeypatch.setattr(chains, "_SECONDS_WORTH_THREADS", 0)
    monkeypatch.setattr(memory, "_BUDGET", -(1 << 40))
    assert newicks(threads=2) == first


def test_chains_from_far_apart_starts_agree():
    trees, rng = simulated(8, 1, 200), random.Random(1)
    chain = {"iterations": 110_000, "burn_in": 10_000, "sample_every": 100, "max_reticulations": 1}
    one, other = (
        pn.sample_networks(
            trees, criterion="pseudo", starts=[random_network(rng, 8, 1)], seed=seed, **chain
        )
        for seed in (1, 2)
    )
    assert one.topologies[0].best.network.same_topology(other.topologies[0].best.network)
    assert one.topologies[0].share == pytest.approx(other.topologies[0].share, abs=0.1)
    assert one.effective_sizes()["log posterior"] > 200


def test_the_effective_size_of_an_autoregressive_series():
    rng, series = np.random.default_rng(1), [0.0]
    for _ in range(6_000):
        series.append(0.6 * series[-1] + rng.normal())
    size = EffectiveSize(np.array(series) - 1e9).size()
    assert size == pytest.approx(6_000 * 0.4 / 1.6, rel=0.15)
    assert (EffectiveSize().size(), EffectiveSize([2.0] * 9).size()) == (0, 1)


def test_the_time_limit_gives_the_samples_so_far():
    result = pn.sample_networks(TREES["ABC"], iterations=10**8, burn_in=0, time_limit=0, seed=1)
    assert not result.finished
    assert len(result.samples) == result.iterations // 1_000


def test_ctrl_c_gives_the_samples_so_far():
    def interrupt(task, done, total, steps):
        if steps > 2_000:
            raise KeyboardInterrupt

    with pytest.raises(pn.SamplingInterrupted) as stopped:
        pn.sample_networks(TREES["ABC"], iterations=10**8, burn_in=0, progress=interrupt)
    assert stopped.value.result.credible_set()


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"criterion": "parsimony"}, "likelihood or pseudo"),
        ({"iterations": 1.5e6}, "whole number"),
        ({"temperatures": ()}, "temperature above 0"),
    ],
)
def test_wrong_settings_are_refused(wrong, message):
    with pytest.raises(pn.InputError, match=message):
        pn.sample_networks(TREES["ABC"], **wrong)

import _thread
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from random import Random

import numpy as np
import pytest

from phylonet_py import (
    InputError,
    Interrupted,
    LikelihoodScorer,
    LimitError,
    MixtureScorer,
    Network,
    SearchSettings,
    TripleScorer,
    displayed_trees,
    infer,
    read_gene_trees,
    score,
    simulate_gene_trees,
)
from phylonet_py._core.search.annealing import shake
from phylonet_py._core.support.control import Control
from phylonet_py.networks.clades import below_hybrids
from phylonet_py.search.refined_results import SAME_SCORE
from phylonet_py.search.search import Search
from tests.generators import random_network, random_tree, taxon_names

TWO_HYBRIDS = Network.from_newick(
    "((((A:1,(B:1)#H1:1::0.6):1.5,(#H1:1::0.4,C:1):1.5):1,"
    "((D:1,(E:1)#H2:1::0.7):1.5,(#H2:1::0.3,F:1):1.5):1):1,G:1);"
)
TREES = simulate_gene_trees(TWO_HYBRIDS, 600, seed=1)
WRONG_TREE = Network.from_newick("((((A,F),C),((D,E),B)),G);")


def noisy_trees(seed, taxa=6):
    return simulate_gene_trees(random_network(Random(seed), taxa, 4), 60, seed=seed)


def summary(result):
    return [(found.network.to_newick(), found.score) for found in result.networks]


def assert_binary(network):
    degrees = set(zip(map(len, network.edges_above), map(len, network.edges_below), strict=True))
    assert degrees <= {(0, 2), (1, 2), (2, 1), (1, 0)}
    assert len({edge[:2] for edge in network.edges}) == len(network.edges)


def walk(steps, seed=0, **settings):
    """The networks that single random moves lead through."""
    search = Search(TripleScorer(TREES), SearchSettings(seed=seed, **settings))
    run = search.tasks()[0]
    searcher = run.searcher(search.scorer, Control())
    searcher.begin_stage(settings["max_reticulations"], seed)
    points = [searcher.start(run.start_point())]
    for _ in range(steps):
        points.append(shake(searcher, points[-1], 1))
    networks = [point.network(search.scorer.species) for point in points]
    for point, network in zip(points, networks, strict=True):
        assert_binary(network)
        assert point.score == pytest.approx(search.scorer.score(network), rel=1e-10)
    return networks


@pytest.mark.parametrize("criterion", ["pseudo", "likelihood"])
def test_the_true_network_is_found(criterion):
    result = infer(TREES, 2, criterion=criterion, seed=1, runs=2)
    assert result.best.network.same_topology(TWO_HYBRIDS)
    assert [found.reticulations for found in result.by_reticulations.values()] == [0, 1, 2]


def test_the_papers_search_finds_a_clear_network_and_does_not_beat_the_default():
    paper = infer(TREES, 2, search="paper", seed=1, runs=4)
    assert paper.best.network.same_topology(TWO_HYBRIDS)
    assert paper.best.score <= infer(TREES, 2, seed=1, runs=1).best.score + 1e-3


@pytest.mark.parametrize("seed", range(5))
def test_results_are_distinct_ranked_converged_and_truly_scored(seed):
    scorer = TripleScorer(noisy_trees(seed))
    found = infer(scorer.trees, 3, seed=seed, runs=3, keep=6, max_length=0.8 + seed).networks
    assert len(found) == 6
    # The quintets order those that tie with the best, and the scores all others.
    scores = [each.score for each in found]
    tied = sum(value > max(scores) - SAME_SCORE for value in scores)
    assert scores[tied:] == sorted(scores, reverse=True)[tied:]
    assert not any(a.network.same_topology(b.network) for a, b in combinations(found, 2))
    for network, value in found:
        assert_binary(network)
        assert network.reticulations <= 3
        assert scorer.score(Network.from_newick(network.to_newick())) == pytest.approx(
            value, rel=1e-12
        )
        assert all(edge.length <= 0.8 + seed or edge.length == 1 for edge in network.edges)
        assert scorer.fit(network, max_length=0.8 + seed, restarts=0).score < value + 1e-3


@pytest.mark.parametrize("seed", range(5))
def test_a_larger_k_never_scores_lower(seed):
    trees = noisy_trees(seed, 9)
    scores = [infer(trees, k, seed=seed, runs=2).best.score for k in range(5)]
    assert scores == sorted(scores)


def test_a_reticulation_that_gains_nothing_is_left_out():
    trees = "[&W 8] ((A,B),C); ((A,C),B); ((B,C),A);"
    result = infer(trees, 100, seed=1)
    assert result.best.reticulations == 0
    assert all(found.score < result.best.score - 0.01 for found in result.networks[1:])


@pytest.mark.parametrize(
    ("criterion", "taxa", "runs"), [("pseudo", 45, 1), ("pseudo", 9, 4), ("likelihood", 5, 1)]
)
def test_threads_do_not_change_the_result(criterion, taxa, runs):
    trees = noisy_trees(1, taxa)
    trees = trees.with_weights(np.linspace(0.3, 1.7, len(trees)))
    one, two = (infer(trees, 2, criterion=criterion, seed=7, runs=runs, threads=n) for n in (1, 2))
    assert summary(one) == summary(two)


def test_concurrent_calls_give_the_serial_results():
    def search(seed):
        return summary(infer(noisy_trees(seed), 2, seed=seed, runs=2))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(search, range(8))) == [search(seed) for seed in range(8)]


@pytest.mark.parametrize("kind", range(6))
def test_each_move_keeps_a_valid_network_and_acts_alone(kind):
    start = walk(60, max_reticulations=3, move_weights=(1, 0, 1, 1, 1, 1, 0))[-1]
    weights = tuple(float(index == kind) for index in range(7))
    networks = walk(40, max_reticulations=5, start=start, move_weights=weights)
    assert not networks[1].same_topology(start)
    counts = [network.reticulations for network in networks]
    assert set(counts) == [{3, 4, 5}, set(counts) | {0, 3}, {3}, {3}, {3}, {3}][kind]
    assert counts == sorted(counts, reverse=kind == 1)


def test_moves_reach_every_network_on_three_taxa():
    result = infer(
        "[&W 5] ((A,B),C); [&W 3] ((A,C),B); ((B,C),A);", 1, seed=1, keep=50, hybrids=["A"]
    )
    # A is the hybrid of B and C, or has one parent beside B or C and the other above the root.
    assert len(result.networks) >= 5
    assert all(below_hybrids(found.network) == {"A"} for found in result.networks)


@pytest.mark.parametrize("start", [WRONG_TREE, TWO_HYBRIDS])
def test_a_fixed_start_is_always_displayed(start):
    visited = walk(150, max_reticulations=4, start=start, fix_start=True)
    found = infer(TREES, 3, seed=1, runs=3, start=start, fix_start=True).networks
    assert max(network.reticulations for network in visited) == 4
    for network in visited + [each.network for each in found]:
        shown = displayed_trees(network)
        assert all(any(map(tree.same_topology, shown)) for tree in displayed_trees(start))


@pytest.mark.parametrize(
    ("hybrids", "k"), [("B", 2), ("BE", 2), ("BE", 1), ("ADG", 2), ("ABCDEF", 1)]
)
def test_exactly_the_named_hybrids_lie_below_reticulations(hybrids, k):
    found = infer(TREES, k, seed=1, runs=4, hybrids=list(hybrids)).networks
    for network in walk(80, max_reticulations=k, hybrids=list(hybrids)) + [
        f.network for f in found
    ]:
        assert below_hybrids(network) == set(hybrids)
        assert network.reticulations <= k
    if (hybrids, k) == ("BE", 2):
        assert found[0].network.same_topology(TWO_HYBRIDS)


def test_a_stated_outgroup_stays_the_outgroup():
    found = infer(TREES, 3, seed=1, runs=2, outgroup=["A"]).networks
    for network in walk(100, max_reticulations=3, outgroup=["A"]) + [f.network for f in found]:
        sides = {network.taxa_below[edge.child] for edge in network.edges_below[0]}
        assert sides == {frozenset("A"), frozenset("BCDEFG")}


def test_zero_weights_forbid_moves_in_the_whole_search():
    frozen = infer(TREES, 2, seed=1, start=WRONG_TREE, move_weights=(0, 1, 1, 0, 1, 1, 1))
    assert [found.network.same_topology(WRONG_TREE) for found in frozen.networks] == [True]
    only_add = infer(TREES, 1, seed=1, start=WRONG_TREE, move_weights=(1, 0, 0, 0, 0, 0, 1))
    assert only_add.best.reticulations == 1
    for found in only_add.networks:
        assert any(map(WRONG_TREE.same_topology, displayed_trees(found.network)))


def test_the_reach_of_moves_is_limited():
    trees = walk(60, max_reticulations=0, max_move=1)
    changes = {
        len(set(a.taxa_below) - set(b.taxa_below)) for a, b in zip(trees, trees[1:], strict=False)
    }
    assert changes == {1}
    assert infer(TREES, 0, seed=1, start=WRONG_TREE, max_move=0).best.network.same_topology(
        WRONG_TREE
    )


def test_the_span_of_new_edges_is_limited():
    for seed in range(15):
        network = walk(1, seed, max_reticulations=1, max_span=1, move_weights=(1, *[0] * 6))[-1]
        first, second = (edge.parent for edge in network.edges_above[network.hybrids[0]])
        # With one node between the two ends, the cycle is a triangle.
        assert {(first, second), (second, first)} & {edge[:2] for edge in network.edges}


def test_no_runs_only_fit_the_start():
    result = infer(TREES, 3, runs=0, start=WRONG_TREE)
    assert result.best.score == pytest.approx(TripleScorer(TREES).fit(WRONG_TREE).score, abs=1e-4)
    assert [found.network.same_topology(WRONG_TREE) for found in result.networks] == [True]


def test_a_start_with_a_polytomy_and_a_spare_taxon_is_made_usable(caplog):
    result = infer(TREES, 0, runs=0, start=Network.from_newick("((A,B,C,X),(D,E,F),G);"))
    assert_binary(result.best.network)
    assert sorted(result.best.network.taxa) == list("ABCDEFG")
    assert "'X': in no gene tree" in caplog.text


@pytest.mark.parametrize("criterion", ["pseudo", "likelihood"])
def test_set_lists_reach_the_fitted_true_network(criterion):
    network = random_network(Random(4), 5, 1)
    trees = simulate_gene_trees(network, 240, seed=2).with_loci(np.arange(240) // 4)
    scorer = (MixtureScorer if criterion == "pseudo" else LikelihoodScorer)(trees)
    best = infer(trees, 1, criterion=criterion, seed=1, runs=3, max_length=6).best
    assert best.score == pytest.approx(scorer.score(best.network), rel=1e-12)
    assert best.score >= scorer.fit(network, max_length=6).score - 0.01


def test_reranking_gives_full_likelihoods():
    found = infer(TREES, 2, seed=1, runs=2, rerank=True).networks
    assert found[0].network.same_topology(TWO_HYBRIDS)
    for network, value in found:
        assert value == pytest.approx(score(network, TREES, criterion="likelihood"), rel=1e-11)


def test_a_time_limit_and_ctrl_c_keep_the_best_so_far():
    trees = noisy_trees(1, 30)
    result = infer(trees, 5, runs=10_000, time_limit=0.3)
    assert not result.finished
    assert result.best.score == pytest.approx(score(result.best.network, trees), rel=1e-12)
    with pytest.raises(Interrupted) as stop:
        infer(trees, 5, runs=10_000, progress=lambda *_: _thread.interrupt_main())
    assert not stop.value.result.finished
    assert stop.value.result.best.score < 0


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"start": TWO_HYBRIDS}, "2 reticulations, more than the 1"),
        ({"start": Network.from_newick("((A,B),C);")}, "'D' of the gene trees is not in the start"),
        ({"fix_start": True}, "-fs needs -s"),
        ({"hybrids": ["b"]}, "Did you mean 'B'"),
        ({"hybrids": ["A", "D"], "start": WRONG_TREE, "fix_start": True}, "need 2 more"),
        ({"runs": -1}, "whole number"),
        ({"max_length": float("nan")}, "longest branch"),
        ({"move_weights": (1, 2)}, "seven numbers"),
        ({"criterion": "best"}, "Unknown criterion"),
    ],
)
def test_impossible_settings_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        infer(TREES, 1, **settings)


def test_useless_input_is_refused():
    with pytest.raises(InputError, match="at least three species"):
        infer("(A,B);", 0)
    with pytest.raises(InputError, match="weight above 0"):
        infer("[&W 0] ((A,B),C);", 0)
    with pytest.raises(InputError, match="look unrooted"):
        infer("(A,B,(C,D));", 0)
    with pytest.raises(LimitError, match="limit is 100"):
        infer(TREES, 10**9)
    with pytest.raises(LimitError, match="1,001 species"):
        infer(random_tree(Random(1), taxon_names(1001)), 0)
    assert infer(read_gene_trees("(A,B,(C,D));"), 0, as_rooted=True).finished

import itertools
import math
import random

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from phylonet_py import InputError, LimitError, Network, network_distance, symmetric_difference
from phylonet_py._core.network.pairing import cheapest_assignment
from phylonet_py.networks.distances import METHODS
from phylonet_py.networks.tree_sets import lightest_cover
from tests.generators import random_network, random_tree, taxon_names
from tests.recorded import assert_same_output, cases

parse = Network.from_newick


@cases("commands/cmpnets-*", "commands/symmetricdifference-*")
def test_recorded_cases(run, case):
    assert_same_output(run(case).out, case.with_suffix(".out").read_text())


@pytest.mark.parametrize("method", METHODS)
def test_gammas_are_ignored_and_a_network_equals_itself(method):
    rng = random.Random(1)
    first, second = random_network(rng, 6, 3), random_network(rng, 6, 2)
    bare = Network(first.labels, [edge._replace(gamma=None) for edge in first.edges][::-1])
    distance = network_distance(first, second, method).value
    assert distance > 0
    assert network_distance(second, bare, method).value == pytest.approx(distance, rel=1e-12)
    assert network_distance(first, bare, method).value == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("method", METHODS)
def test_a_hybrid_leaf_is_a_leaf_below_a_reticulation(method):
    leaf = parse("((A:2,B#H1:1):1,(B#H1:0.5,C:1):1);")
    spelled_out = parse("((A:2,(B:0)#H1:1):1,(#H1:0.5,C:1):1);")
    assert network_distance(leaf, spelled_out, method).value == 0


@pytest.mark.parametrize("seed", range(20))
def test_symmetric_difference_against_ete3(seed):
    rng = random.Random(seed)
    model, estimate = (parse(random_tree(rng, taxon_names(9), 0.2)) for _ in range(2))
    ours = symmetric_difference(model, estimate)
    theirs = model.to_ete3().robinson_foulds(estimate.to_ete3(), unrooted_trees=True)[0]
    assert ours.false_negatives + ours.false_positives == theirs


@pytest.mark.parametrize("seed", range(30))
def test_assignment_and_cover_against_scipy_and_brute_force(seed):
    rng = np.random.default_rng(seed)
    cost = rng.integers(0, 6, (12, 12 + seed % 5)) * 1.0 if seed % 2 else rng.random((15, 15))
    columns = cheapest_assignment(cost)
    assert len(set(columns)) == len(cost)
    least = cost[linear_sum_assignment(cost)].sum()
    assert cost[range(len(cost)), columns].sum() == pytest.approx(least)

    small = cost[: 1 + seed % 4, :3]
    picks = np.array(list(itertools.product([0, 1], repeat=small.size))).reshape(-1, *small.shape)
    covers = picks[picks.any(axis=1).all(axis=1) & picks.any(axis=2).all(axis=1)]
    assert lightest_cover(small).sum() == pytest.approx((covers * small).sum(axis=(1, 2)).min())


def paths_up(network, node):
    """Each as its nodes, its length and its share."""
    yield [node], 0.0, 1.0
    for edge in network.edges_above[node]:
        for nodes, length, share in paths_up(network, edge.parent):
            yield [node, *nodes], length + edge.length, share / len(network.edges_above[node])


def mean_path(network, pair, weighted):
    ends = (list(paths_up(network, network.labels.index(name))) for name in pair)
    pairs = [
        (d1 + d2, p1 * p2 if weighted else 1)
        for (one, d1, p1), (other, d2, p2) in itertools.product(*ends)
        if one[-1] == other[-1] and len(set(one) & set(other)) == 1
    ]
    return sum(length * share for length, share in pairs) / sum(share for _, share in pairs)


@pytest.mark.parametrize("method", ["apd", "wapd"])
@pytest.mark.parametrize("seed", range(5))
def test_path_distances_are_averages_over_pairs_of_paths(seed, method):
    rng = random.Random(seed)
    first, second = random_network(rng, 5, 3), random_network(rng, 5, 2)
    gaps = [
        mean_path(first, pair, method == "wapd") - mean_path(second, pair, method == "wapd")
        for pair in itertools.permutations(first.taxa, 2)
    ]
    assert network_distance(first, second, method).value == pytest.approx(math.hypot(*gaps))


def test_a_star_differs_from_a_binary_tree():
    star, binary = parse("(A,B,C,D,E);"), parse("(((A,B),C),(D,E));")
    assert network_distance(binary, star, "tree") == pytest.approx((1 / 3, 2 / 3, 0))
    assert network_distance(star, binary, "tree") == pytest.approx((1 / 3, 0, 2 / 3))


def test_rounding_does_not_make_two_displayed_trees_of_one():
    def network(upper, lower, direct):
        cycle = f"(((A:0)#H1:{lower}):{upper},#H1:{direct}):0"
        return parse(f"(({cycle},(B:1)#H2:1):1,(#H2:1,C:1):1);")

    # Both trees with B beside A would count in the mean, were they taken as different.
    tree = parse("((A:1,B:1):1,C:1);")
    rounded, exact = network(0.1, 0.2, 0.3), network(0, 0.3, 0.3)
    expected = network_distance(exact, tree, "rnbs").value
    assert network_distance(rounded, tree, "rnbs").value == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("command", ["SymmetricDifference a b", "Cmpnets a b -m cluster"])
def test_different_leaves_are_named_both_ways(run_nexus, command):
    outcome = run_nexus(f"{command};", a="((A,B),C);", b="((A,B),D);")
    assert outcome.status == 1
    assert "Taxon 'C' in network 'a' does not appear in the network 'b'." in outcome.err
    assert "Taxon 'D' in network 'b' does not appear in the network 'a'." in outcome.err


def test_a_result_file_may_follow_a_flag(run_nexus, tmp_path):
    run_nexus("SymmetricDifference a b -r out.txt;", a="((A,B),C);", b="((A,C),B);")
    assert (tmp_path / "out.txt").read_text().endswith("\nNormalized RF-Distance: 1.0")


def test_what_cannot_be_compared():
    tree = parse("((t0:1,t1:1),t2:1);")
    with pytest.raises(InputError, match="edge above 't0', 't1' has none"):
        network_distance(tree, tree, "apd")
    with pytest.raises(InputError, match="Did you mean 'luay'"):
        network_distance(tree, tree, "lua")
    for method in ("apd", "rnbs"):
        with pytest.raises(LimitError, match="too long to add up"):
            network_distance(parse("(A:1e308,B:1e308);"), parse("(A:1,B:1);"), method)
    with pytest.raises(InputError, match="is for trees"):
        symmetric_difference(tree, random_network(random.Random(0), 3, 1))
    with pytest.raises(LimitError, match="12 reticulations"):
        network_distance(tree, random_network(random.Random(0), 3, 13), "tree")

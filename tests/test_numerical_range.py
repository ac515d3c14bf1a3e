"""Tiny probabilities, tiny and huge weights, and the cap on lengths."""

import math
from random import Random

import mpmath
import numpy as np
import pytest

from phylonet_py import LikelihoodScorer, Network, infer, simulate_gene_trees
from tests.generators import random_network

THREE = Network.from_newick("((A:1,B:1):1,C:1);")


def ladder(names):
    return "(" * (len(names) - 1) + names[0] + "".join(f",{name})" for name in names[1:]) + ";"


def allele_ladder(count):
    alleles = [f"a{i}" for i in range(count)]
    return LikelihoodScorer(ladder([*alleles, "b", "c"]), {"A": alleles, "B": ["b"], "C": ["c"]})


@pytest.mark.parametrize("count", [120, 298])
def test_a_ladder_in_one_population_has_its_closed_form(count):
    star = Network.from_newick("((A:0,B:0):0,C:0);")
    one_history = -sum(math.log(math.comb(k, 2)) for k in range(2, count + 3))
    assert allele_ladder(count).score(star) == pytest.approx(one_history, rel=1e-12)


def test_lineages_that_must_stay_apart_on_a_long_edge():
    alleles = [f"a{i}" for i in range(40)]
    scorer = LikelihoodScorer(ladder(["b", *alleles, "c"]), {"A": alleles, "B": ["b"], "C": ["c"]})
    tree = Network.from_newick("((A:6,B:1):0,C:1);")
    exact = -6 * math.comb(40, 2) - mpmath.log(math.prod(math.comb(k, 2) for k in range(2, 43)))
    assert scorer.score(tree) == pytest.approx(float(exact), rel=1e-12)


@pytest.mark.parametrize("count", [85, 120])
def test_the_gradient_and_the_fit_work_below_the_smallest_double(count):
    scorer = allele_ladder(count)
    compiled = scorer.compile(THREE)
    lengths = np.ones(4)
    slopes, _ = compiled.gradient(lengths)
    differences = [
        (compiled.score(lengths + step) - compiled.score(lengths - step)) / 2e-5
        for step in 1e-5 * np.eye(4)
    ]
    assert slopes == pytest.approx(differences, abs=1e-5)
    assert scorer.fit(THREE, restarts=0).score > scorer.score(THREE) + 0.1


@pytest.mark.parametrize(("criterion", "taxa", "most"), [("pseudo", 9, 2), ("likelihood", 5, 1)])
@pytest.mark.parametrize("factor", [1e-6, 1e6])
def test_the_scale_of_the_weights_changes_no_network(criterion, taxa, most, factor):
    # With a second reticulation on five taxa, several networks have the very same likelihood.
    trees = simulate_gene_trees(random_network(Random(3), taxa, 2), 300, seed=1)
    plain, scaled = (
        infer(trees.with_weights(np.full(300, weight)), most, criterion=criterion, seed=1, runs=3)
        for weight in (1, factor)
    )
    assert plain.best.reticulations > 0
    for k, found in plain.by_reticulations.items():
        assert scaled.by_reticulations[k].score / factor == pytest.approx(found.score, abs=0.01)
        assert scaled.by_reticulations[k].network.same_topology(found.network)


@pytest.mark.parametrize("criterion", ["pseudo", "likelihood"])
def test_no_reticulation_is_kept_for_stretching_an_edge(criterion):
    trees = "(Out,((A,B),(C,D)));" * 1000
    result = infer(trees, 2, criterion=criterion, seed=1, runs=2, max_length=6)
    assert result.best.reticulations == 0


def test_a_named_hybrid_stays_though_it_only_stretches():
    result = infer("(Out,((A,B),(C,D)));" * 1000, 1, seed=1, runs=2, max_length=6, hybrids=["A"])
    assert result.best.reticulations == 1


def test_a_weak_reticulation_is_found_where_stretching_would_gain_more():
    ingroup = "((A:1,(B:1)#H1:1::0.97):2,(#H1:1::0.03,C:1):2)"
    truth = Network.from_newick(f"((({ingroup}:1,D:1):1,E:1):30,Out:1);")
    trees = simulate_gene_trees(truth, 1000, seed=1)
    best = infer(trees, 1, seed=1, runs=2, max_length=3).best.network
    assert best.same_topology(truth)
    # Triples do not fix this gamma: a range of values, with other lengths, scores the same.
    assert min(edge.gamma for edge in best.edges if edge.gamma is not None) > 0.005

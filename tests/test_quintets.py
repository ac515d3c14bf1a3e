"""The five-tip kernels against the full likelihood and against pruning each tree."""

import math
from itertools import combinations, permutations
from random import Random

import numpy as np
import pytest

import phylonet_py as pn
from phylonet_py._core.fitting.compiled import CompiledNetwork
from phylonet_py._core.subsets.composite import Composite
from phylonet_py._core.subsets.quintet_counts import QuintetWalk
from phylonet_py._core.support.control import Control
from phylonet_py.criteria.refined import QuartetScorer
from phylonet_py.data.species import as_loci
from phylonet_py.networks.rerooting import rerooted, root_edges
from tests.generators import random_network, random_tree, taxon_names


def topologies():
    """In the kernels' order: the middle tip, and the two cherries."""
    for middle in range(5):
        first, *others = (tip for tip in range(5) if tip != middle)
        for partner in others:
            yield middle, (first, partner), tuple(tip for tip in others if tip != partner)


def slow_probability(network, names, topology):
    middle, (a, b), (c, d) = topology
    alleles = {name: [f"x{tip}" for tip in range(5) if names[tip] == name] for name in names}
    tree = f"[&U] ((x{a},x{b}),x{middle},(x{c},x{d}));"
    return math.exp(pn.score(network, tree, criterion="likelihood", taxon_map=alleles))


def compiled(network, subsets, counts):
    names = sorted(network.taxa)
    kernel = Composite(None, subsets, counts, len(names), math.inf, Control())
    return kernel, CompiledNetwork(kernel, network, {name: at for at, name in enumerate(names)})


def random_subsets(rng, species, count):
    drawn = [
        rng.choices(range(species), k=5) if n % 2 else rng.sample(range(species), 5)
        for n in range(count)
    ]
    return np.sort(np.array(drawn, dtype=np.int32))


@pytest.mark.parametrize("seed", range(12))
def test_probabilities_equal_the_full_likelihood_of_unrooted_trees(seed):
    rng = Random(seed)
    network = random_network(rng, rng.randint(5, 9), seed % 5)
    names, subsets = sorted(network.taxa), random_subsets(rng, len(network.taxa), 6)
    kernel, scored = compiled(network, subsets, np.ones((6, 15)))
    scored.score()
    for subset, row in zip(subsets, kernel.subset_probabilities(), strict=True):
        slow = [slow_probability(network, [names[at] for at in subset], t) for t in topologies()]
        assert row == pytest.approx(slow, rel=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_slopes_equal_differences(seed):
    rng = Random(seed)
    network = random_network(rng, 7, 3)
    counts = np.random.default_rng(seed).random((20, 15))
    _, scored = compiled(network, random_subsets(rng, 7, 20), counts)
    lengths = np.array([edge.length for edge in network.edges])
    gammas = np.array([edge.gamma or 1 for edge in network.edges])
    by_length, by_gamma = scored.gradient(lengths, gammas)
    for place, edge in enumerate(network.edges):
        step = 1e-6 * (np.arange(len(lengths)) == place)
        rise = scored.score(lengths + step, gammas) - scored.score(lengths - step, gammas)
        assert by_length[place] == pytest.approx(rise / 2e-6, abs=1e-5)
        if edge.gamma:
            step = 2 * step - 1e-6 * np.array([e.child == edge.child for e in network.edges])
            rise = scored.score(lengths, gammas + step) - scored.score(lengths, gammas - step)
            assert by_gamma[place] == pytest.approx(rise / 2e-6, abs=1e-5)


def slow_shares(tree, tips):
    """Equal shares for the topologies that have every split which the tree has on these tips."""
    clades = {frozenset(at for at in range(5) if tips[at] in clade) for clade in tree.taxa_below}
    pairs = {c if len(c) == 2 else frozenset(range(5)) - c for c in clades if len(c) in (2, 3)}
    fits = np.array([pairs <= {frozenset(one), frozenset(two)} for _, one, two in topologies()])
    return fits / fits.sum()


def test_counts_equal_those_of_pruned_trees_with_gaps_and_polytomies():
    rng, names = Random(1), taxon_names(8)
    texts = [random_tree(rng, rng.sample(names, rng.randint(3, 8)), 0.3) for _ in range(40)]
    loci, weights = as_loci(texts), np.random.default_rng(1).random(40)
    subsets = np.array(list(combinations(range(8), 5)), dtype=np.int32)
    slow = np.zeros((40, len(subsets), 15))
    for number, tree in enumerate(loci.trees):
        for row, subset in enumerate(subsets):
            if set(tips := [names[at] for at in subset]) <= set(tree.taxa):
                slow[number, row] = slow_shares(tree, tips)
    walk = QuintetWalk(loci, subsets, 3, Control())
    assert walk.counts(weights) == pytest.approx(np.tensordot(weights, slow, 1))
    values = np.random.default_rng(2).random((len(subsets), 15))
    assert walk.sums(values) == pytest.approx((slow * values).sum(axis=(1, 2)))


def test_draws_of_alleles_approach_the_mean_over_all_choices():
    alleles = {"A": ["a1", "a2", "a3"], "B": ["b1", "b2"], "C": ["c1", "c2"], "D": ["d"]}
    text = random_tree(Random(3), [tip for tips in alleles.values() for tip in tips])
    tree, loci = pn.Network.from_newick(text), as_loci(text, alleles)
    choices = [
        slow_shares(tree, [*pair, b, c, "d"])
        for pair in permutations(alleles["A"], 2)
        for b in alleles["B"]
        for c in alleles["C"]
    ]
    walk = QuintetWalk(loci, np.array([[0, 0, 1, 2, 3]], dtype=np.int32), 40_000, Control())
    assert walk.counts(np.ones(1))[0] == pytest.approx(np.mean(choices, axis=0), abs=0.01)


def test_quartets_ignore_the_root_and_score_each_locus():
    network = random_network(Random(5), 7, 2)
    scorer = QuartetScorer(as_loci(pn.simulate_gene_trees(network, 50, seed=1)), None, [network])
    score = scorer.score(network)
    assert scorer.locus_scores(network).sum() == pytest.approx(score)
    for edge in root_edges(network):
        assert scorer.score(rerooted(network, edge)) == pytest.approx(score)

import math
from collections import Counter
from contextlib import closing
from itertools import combinations
from random import Random

import numpy as np
import pytest

from phylonet_py import (
    InputError,
    Network,
    SearchSettings,
    TripleScorer,
    read_gene_trees,
    score,
    simulate_gene_trees,
)
from phylonet_py._core.support.control import Control
from phylonet_py.search.search import Search
from tests import coalescent_oracle, textbook
from tests.generators import random_network, random_tree, taxon_names


def messy_trees(rng, species, count=8):
    """Weighted trees with several alleles, missing ones and polytomies, and their map."""
    taxon_map = {name: [f"{name}_{i}" for i in range(rng.randint(1, 3))] for name in species}
    tips = [allele for alleles in taxon_map.values() for allele in alleles]
    texts = [random_tree(rng, tips, 0.3)]
    texts += [
        random_tree(rng, rng.sample(tips, rng.randint(2, len(tips))), 0.3) for _ in range(count)
    ]
    return read_gene_trees([f"[&W {rng.uniform(0.1, 3)}] {text}" for text in texts]), taxon_map


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_counts_equal_the_definition(seed, normalize):
    trees, taxon_map = messy_trees(Random(seed), taxon_names(5))
    species_of = {allele: name for name, alleles in taxon_map.items() for allele in alleles}
    scorer = TripleScorer(trees, taxon_map, normalize_alleles=normalize)
    expected = np.zeros((5, 5, 5))
    for tree, weight in zip(trees, trees.weights, strict=True):
        for names, count in textbook.triple_counts(tree, species_of, normalize).items():
            a, b, c = map(scorer.species.index, names)
            expected[[a, b], [b, a], c] += weight * count
    np.testing.assert_allclose(scorer.counts(), expected, rtol=1e-12)


def test_counts_do_not_depend_on_threads():
    trees, taxon_map = messy_trees(Random(1), taxon_names(70), 3)
    one, two = (TripleScorer(trees, taxon_map, threads=threads).table for threads in (1, 2))
    assert one.any()
    assert np.array_equal(one, two)


@pytest.mark.parametrize("seed", range(25))
def test_probabilities_and_score_equal_the_definition(seed):
    rng = Random(seed)
    network = random_network(rng, rng.randint(3, 6), seed % 7)
    scorer = TripleScorer(*messy_trees(rng, network.taxa))
    probabilities, counts = scorer.probabilities(network), scorer.counts()
    total = 0.0
    for a, b in combinations(range(len(scorer.species)), 2):
        for c in set(range(len(scorer.species))) - {a, b}:
            expected = textbook.triple_probability(network, *(scorer.species[i] for i in (a, b, c)))
            assert probabilities[a, b, c] == pytest.approx(expected, rel=1e-12)
            total += counts[a, b, c] * math.log(expected)
    assert scorer.score(network) == pytest.approx(total, rel=1e-12)
    assert scorer.tree_scores(network) @ scorer.trees.weights == pytest.approx(total, rel=1e-12)


@pytest.mark.parametrize(("taxa", "reticulations"), [(40, 12), (90, 4), (12, 30)])
def test_classes_cover_every_triple_once_in_large_networks(taxa, reticulations):
    rng = Random(taxa)
    network = random_network(rng, taxa, reticulations)
    scorer = TripleScorer([random_tree(rng, network.taxa[2:]) for _ in range(5)])
    counts, probabilities = scorer.counts(), scorer.probabilities(network)
    expected = np.sum(counts[counts > 0] * np.log(probabilities[counts > 0])) / 2
    assert scorer.score(network) == pytest.approx(expected, rel=1e-12)


def test_probabilities_agree_with_msprime():
    replicates = 6000
    frequencies = coalescent_oracle.topology_counts(replicates, seed=5)
    scorer = TripleScorer(
        read_gene_trees(list(frequencies)).with_weights(list(frequencies.values()))
    )
    expected = scorer.probabilities(coalescent_oracle.NETWORK)
    error = np.sqrt(expected * (1 - expected) / replicates)
    assert np.all(np.abs(scorer.counts() / replicates - expected) <= 4 * error)


def test_a_tiny_probability_keeps_its_digits():
    assert score("((A,B):70,C);", "((A,C),B);") == pytest.approx(-70 - math.log(3), rel=1e-14)


def test_a_product_of_small_steps_does_not_underflow():
    network = "((((A,B):400,C):400,D):1,E);"
    assert score(network, "((A,D),B);") == pytest.approx(-800 - math.log(3), rel=1e-12)


@pytest.mark.parametrize(("taxa", "reticulations"), [(70, 3), (30, 10)])
def test_slopes_hold_in_large_networks(taxa, reticulations):
    rng = Random(taxa)
    network = random_network(rng, taxa, reticulations)
    scorer = TripleScorer([random_tree(rng, network.taxa) for _ in range(3)])
    compiled, lengths = scorer.compile(network), np.array([e.length for e in network.edges])
    along = np.array([rng.gauss(0, 1e-6) for _ in lengths])
    change = compiled.score(lengths + along) - compiled.score(lengths - along)
    assert 2 * compiled.gradient(lengths)[0] @ along == pytest.approx(change, rel=1e-5)


@pytest.mark.parametrize("weight", [1, 0.3])
def test_a_search_scores_as_direct_sums_do_whatever_it_saw_before(weight):
    """Unrelated networks cut the order of the species, and fill the memory of class counts."""
    rng = Random(1)
    networks = [random_network(rng, 20, number % 4) for number in range(12)]
    trees = simulate_gene_trees(networks[0], 30, seed=1)
    scorer = TripleScorer(trees.with_weights(np.full(30, weight)))
    run = Search(scorer, SearchSettings(3)).tasks()[0]
    for _ in range(2):
        with closing(run.searcher(scorer, Control())) as searcher:
            for network in networks + rng.sample(networks, 12):
                point = searcher.start(run.point(network))
                direct = scorer.score(point.network(scorer.species))
                assert point.score == pytest.approx(direct, rel=1e-11)


def test_an_impossible_triple_counts_only_if_it_was_seen():
    assert score("((A,B):1e7,C);", "((A,B),C);") == 0
    assert score("((A,B):1e7,C);", "((A,C),B);") == -math.inf


@pytest.mark.parametrize(
    ("odd", "binary"),
    [
        ("((A,B,C):0.4,D);", "(((A,B):0,C):0.4,D);"),
        ("((((A,B):0.1):0.2,C):0.4,D);", "(((A,B):0.3,C):0.4,D);"),
        (
            "(((A,B)#H1:0.3::0.4,C):0.4,(#H1:0.2::0.6,D):1);",
            "((((A,B):0)#H1:0.3::0.4,C):0.4,(#H1:0.2::0.6,D):1);",
        ),
        ("((((A,B):0.1)#H1:0.3::1,#H1:2::0):0.2,(C,D):1);", "((A,B):0.6,(C,D):1);"),
    ],
)
@pytest.mark.parametrize("criterion", ["pseudo", "likelihood"])
def test_networks_that_are_not_binary_are_scored(odd, binary, criterion):
    trees = [textbook.newick(tree) for tree in textbook.all_topologies("ABCD")[:9]]
    expected = score(binary, trees, criterion=criterion)
    assert score(odd, trees, criterion=criterion) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        ("((A,B),C);", "above 'A', 'B' needs a branch length"),
        ("((A,B):-1,C);", "not negative"),
        ("((A,(B)#H1):1,(#H1,C):1);", "inheritance probability"),
        ("((A,B):1,D);", "'C' of the gene trees is not in the network"),
        ("((A,(B)#H1):1,(#H1,C):1,#H1);", "more than two parents"),
    ],
)
def test_unscorable_networks_are_refused_by_cause(network, cause):
    with pytest.raises(InputError, match=cause):
        score(network, "((A,B),C);")


def test_rescoring_equals_scoring_the_changed_network():
    rng = Random(3)
    network = random_network(rng, 8, 3)
    scorer = TripleScorer([random_tree(rng, network.taxa) for _ in range(9)])
    changed = Network(network.labels, [e._replace(length=rng.random()) for e in network.edges])
    lengths = [edge.length for edge in changed.edges]
    assert scorer.compile(network).score(lengths) == pytest.approx(scorer.score(changed), rel=1e-14)
    with pytest.raises(InputError, match="each of the"):
        scorer.compile(network).score(lengths[1:])


@pytest.mark.parametrize("seed", range(4))
def test_set_lists_score_as_a_mixture_per_locus(seed):
    rng = Random(seed)
    network = random_network(rng, 5, 2)
    trees, taxon_map = messy_trees(rng, network.taxa, 11)
    locus = [rng.choice([3, 8, 20]) for _ in range(len(trees))]
    likelihood, weight = Counter(), Counter()
    for index, number in enumerate(locus):
        alone = score(network, trees.select([index]).with_weights([1]), taxon_map=taxon_map)
        likelihood[number] += trees.weights[index] * math.exp(alone)
        weight[number] += trees.weights[index]
    expected = sum(math.log(likelihood[number] / weight[number]) for number in weight)
    found = score(network, trees.with_loci(locus), taxon_map=taxon_map)
    assert found == pytest.approx(expected, rel=1e-12)


def test_a_locus_without_weight_is_refused():
    trees = read_gene_trees("((A,B),C); [&W 0] ((A,C),B);").with_loci([0, 1])
    with pytest.raises(InputError, match="total weight 0"):
        score("((A,B):1,C);", trees)

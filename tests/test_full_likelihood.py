import math
from random import Random

import pytest

from phylonet_py import LikelihoodScorer, LimitError, Network, TripleScorer, read_gene_trees, score
from tests import coalescent_oracle, textbook
from tests.generators import random_network, random_tree, taxon_names


def probability(network, tree, taxon_map=None):
    return math.exp(score(network, tree, criterion="likelihood", taxon_map=taxon_map))


def clades(text):
    return set(Network.from_newick(text).taxa_below)


@pytest.mark.parametrize("seed", range(12))
def test_probabilities_equal_the_definition(seed):
    rng = Random(seed)
    network = random_network(rng, rng.randint(2, 5), seed % 5)
    taxon_map = {}
    for number in range(5):
        taxon_map.setdefault(rng.choice(network.taxa), []).append(f"a{number}")
    expected = textbook.topology_distribution(network, taxon_map)
    assert len(expected) == 105
    trees = sorted((textbook.newick(tree), chance) for tree, chance in expected.items())
    for tree, chance in trees[::7]:
        assert probability(network, tree, taxon_map) == pytest.approx(chance, rel=1e-11)
    # Together, the trees share their sub-results.
    together = score(network, [t for t, _ in trees], criterion="likelihood", taxon_map=taxon_map)
    assert together == pytest.approx(sum(math.log(chance) for _, chance in trees), rel=1e-12)


@pytest.mark.parametrize(("leaves", "reticulations"), [(4, 4), (5, 3), (6, 2), (6, 6)])
def test_all_topologies_sum_to_one_and_to_the_triple_probabilities(leaves, reticulations):
    network = random_network(Random(leaves), leaves, reticulations)
    texts = [textbook.newick(tree) for tree in textbook.all_topologies(network.taxa)]
    trees = read_gene_trees(texts)
    chances = [probability(network, trees.select([index])) for index in range(len(trees))]
    assert math.fsum(chances) == pytest.approx(1, rel=1e-12)
    triples = TripleScorer(trees.with_weights(chances))
    assert triples.counts() == pytest.approx(triples.probabilities(network), rel=1e-11)


def test_probabilities_agree_with_msprime():
    replicates = 6000
    frequencies = coalescent_oracle.topology_counts(replicates, seed=9)
    for tree in map(textbook.newick, textbook.all_topologies("ABCDE")):
        expected = replicates * probability(coalescent_oracle.NETWORK, tree)
        assert abs(frequencies[tree] - expected) <= 4 * math.sqrt(expected) + 1


@pytest.mark.parametrize("unrooted", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_a_tree_counts_for_each_resolution_and_rooting_once(seed, unrooted):
    rng = Random(seed)
    network = random_network(rng, 3, 2)
    taxon_map = {"t0": ["a", "b"], "t1": ["c", "d"], "t2": ["e"]}
    tips = frozenset("abcde")
    tree = random_tree(rng, sorted(tips), 0.4)

    def sides(text):
        found = clades(text)
        return found | {tips - clade for clade in found} if unrooted else found

    expected = sum(
        chance
        for binary, chance in textbook.topology_distribution(network, taxon_map).items()
        if sides(tree) <= sides(textbook.newick(binary))
    )
    found = probability(network, f"[&U] {tree}" if unrooted else tree, taxon_map)
    assert found == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize("length", [0.001, 1e-7, 0.3])
def test_thirty_lineages_on_a_short_edge_keep_their_digits(length):
    alleles = [f"a{number}" for number in range(30)]
    caterpillar = "(" * 30 + alleles[0] + "".join(f",{tip})" for tip in [*alleles[1:], "b"]) + ";"
    # A caterpillar has one order of coalescences, so only the number left on the edge varies.
    expected = sum(
        textbook.lineages_left(30, left, length)
        / math.prod(math.comb(k, 2) for k in range(left + 1, 31))
        / math.prod(math.comb(k, 2) for k in range(2, left + 2))
        for left in range(1, 31)
    )
    found = probability(f"(A:{length},B);", caterpillar, {"A": alleles, "B": ["b"]})
    assert found == pytest.approx(expected, rel=1e-10, abs=0)


def test_more_than_64_species():
    rng = Random(0)
    network = random_network(rng, 80, 3)
    trees = [random_tree(rng, rng.sample(network.taxa, 3)) for _ in range(400)]
    assert len(LikelihoodScorer(trees).species) > 64
    assert score(network, trees, criterion="likelihood") == pytest.approx(
        score(network, trees), rel=1e-12
    )


def test_a_locus_is_the_weighted_mean_of_its_trees():
    network = random_network(Random(2), 4, 1)
    texts = ["((t0,t1,t2),t3);", "((t0,t1),(t2,t3));"]
    locus = read_gene_trees(texts).with_weights([1, 3]).with_loci([0, 0])
    first, second = (probability(network, text) for text in texts)
    assert probability(network, locus) == pytest.approx((first + 3 * second) / 4, rel=1e-12)


def test_an_impossible_topology_scores_minus_infinity():
    assert score("((A,B):1e9,C);", "((A,C),B);", criterion="likelihood") == -math.inf


def test_a_huge_polytomy_is_refused_but_a_star_is_not():
    tips = ",".join(taxon_names(20))
    assert probability(f"({tips});", f"({tips});") == 1
    with pytest.raises(LimitError, match="tree 1 has a polytomy of 20"):
        LikelihoodScorer(f"(({tips}),x);")


def test_po_keeps_the_search_results_when_memory_would_run_out(run_nexus, monkeypatch):
    monkeypatch.setattr("phylonet_py._core.likelihood.product_tape.available_memory", lambda: 0)
    rng = Random(1)
    trees = [random_tree(rng, taxon_names(36)) for _ in range(3)]
    status, out, err = run_nexus("InferNetwork_MPL (all) 0 -x 1 -n 1 -po;", trees)
    assert status == 1
    assert "would run out of memory" in err
    assert "Results after run #1\n-" in out
    assert "Inferred Network" not in out

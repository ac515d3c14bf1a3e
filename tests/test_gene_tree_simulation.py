import math
import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from phylonet_py import InputError, LimitError, Network, read_gene_trees, score, simulate_gene_trees
from tests.generators import random_network
from tests.recorded import CASES, NEWICK

NETWORK = "((A:2,(B:1)#H1:1::0.3):1,(#H1:0.5::0.7,C:1.5):0.7);"
parse = Network.from_newick


def topology_counts(trees):
    counts = Counter()
    for newick, times in Counter(trees.to_newick(numbers=False)).items():
        counts[frozenset(parse(newick).taxa_below)] += times
    return counts


def test_each_parent_edge_of_a_reticulation_has_its_own_length():
    network = parse("((A:9,((B:0.01,C:0.01):0.01)#H1:0.01::0.5):0.01,(#H1:5::0.5,D:9):0.01);")
    counts = topology_counts(simulate_gene_trees(network, 200_000, seed=1))
    together = sum(times for clades, times in counts.items() if frozenset("BC") in clades)
    assert stats.binomtest(together, 200_000, 0.4217).pvalue > 0.001


@pytest.mark.parametrize("seed", range(6))
def test_frequencies_agree_with_the_full_likelihood(seed):
    network = random_network(random.Random(seed), 4 - seed % 2, 1 + seed % 3)
    taxon_map = {"t0": ["x", "y"], "t1": ["t1"], "t2": ["t2"]} if seed % 2 else None
    trees = simulate_gene_trees(network, 100_000, taxon_map=taxon_map, seed=seed)
    example = {frozenset(parse(tree).taxa_below): tree for tree in set(trees.to_newick())}
    counts = topology_counts(trees)
    assert len(counts) == 15
    expected = [
        len(trees)
        * math.exp(score(network, example[clades], criterion="likelihood", taxon_map=taxon_map))
        for clades in counts
    ]
    assert stats.chisquare(list(counts.values()), expected).pvalue > 0.001


def test_coalescence_times_of_two_alleles_are_exponential():
    trees = simulate_gene_trees(
        parse(NETWORK), 5000, taxon_map={"A": ["x", "y"]}, seed=2, keep_lengths=True
    )
    _, left, right = trees.length.reshape(-1, 3).T
    assert np.allclose(left, right)
    assert stats.kstest(left, "expon").pvalue > 0.001


def test_lengths_follow_the_path_of_each_lineage():
    trees = simulate_gene_trees(parse("((A:1,B:3):0.5,C:10);"), 50, seed=3, keep_lengths=True)
    for tree in map(Network.to_ete3, trees):
        depth = tree.get_distance("A")
        assert tree.get_distance("B") == pytest.approx(depth + 2)
        assert tree.get_distance("C") == pytest.approx(depth + 8.5)


def test_a_polytomy_and_a_gamma_of_zero():
    counts = topology_counts(simulate_gene_trees(parse("(A,B,C);"), 9000, seed=4))
    assert len(counts) == 3
    assert stats.chisquare(list(counts.values())).pvalue > 0.001
    certain = parse(f"((A,(B)#H1:::0):50,(#H1:::1,C):{-math.log(1e-30)});")
    (clades,) = topology_counts(simulate_gene_trees(certain, 1000, seed=5))
    assert frozenset("BC") in clades


def test_the_seed_fixes_the_trees(run_nexus):
    def printed(seed):
        commands = "SimGTinNetwork net 30; SimGTinNetwork net 30;"
        return NEWICK.findall(run_nexus(commands, (), 0.001, seed, net=NETWORK).out)

    trees = printed(7)
    assert trees == printed(7) != printed(8)
    assert trees[30:] != trees[:30] == simulate_gene_trees(parse(NETWORK), 30, seed=7).to_newick()


def test_recorded_layout(run):
    case = CASES / "commands/simgtinnetwork-layout.nex"
    outcome, recorded = run(case), case.with_suffix(".out").read_text()
    assert NEWICK.sub("", outcome.out) == NEWICK.sub("", recorded)
    tips = [[set(parse(tree).taxa) for tree in NEWICK.findall(t)] for t in (outcome.out, recorded)]
    assert tips[0] == tips[1]
    assert "seed" in outcome.err


def test_a_result_file_may_follow_the_map(run_nexus, tmp_path):
    run_nexus("SimGTinNetwork net 2 -a <A:a1,a2; B:b> trees.txt;", net=NETWORK)
    trees = read_gene_trees(tmp_path / "trees.txt")
    assert (len(trees), sorted(trees.tips)) == (2, ["a1", "a2", "b"])


@pytest.mark.parametrize(
    ("arguments", "newick", "message"),
    [
        ("2 -ms /usr/bin/ms", "((A:1,B:2):1,C:2);", "not ultrametric, which -ms needs"),
        ("many", NETWORK, "Expected a number of gene trees"),
        ("2 -a <A:a; Z:z>", NETWORK, "Species 'Z' of the taxon map is not in the network"),
        ("2", "((A,B),C);", "above 'A', 'B' has no length"),
        ("2 -a <A:a1,a2>", "((A,B):1,C);", "above 'A' has no length"),
        ("2", "((A,B):-1,C);", "negative length"),
        ("2", "((A,(B)#H1):1,(#H1,C):1);", "above 'B' has no inheritance probability"),
    ],
)
def test_what_cannot_be_simulated(run_nexus, arguments, newick, message):
    outcome = run_nexus(f"SimGTinNetwork net {arguments};", net=newick)
    assert (outcome.status, outcome.out) == (1, "")
    assert message in outcome.err


def test_counts_out_of_range():
    with pytest.raises(LimitError):
        simulate_gene_trees(parse(NETWORK), 10**9)
    with pytest.raises(InputError):
        simulate_gene_trees(parse(NETWORK), -1)
    assert len(simulate_gene_trees(parse(NETWORK), 0)) == 0

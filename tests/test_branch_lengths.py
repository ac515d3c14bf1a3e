"""The likelihood of gene trees with branch lengths: -bl."""

import math
import pickle
import re
from collections import Counter
from random import Random

import numpy as np
import pytest

import phylonet_py as pn
from phylonet_py import Network
from phylonet_py.criteria.branch_lengths import BranchLengthScorer
from phylonet_py.networks.heights import with_heights
from tests import coalescent_oracle
from tests.generators import random_network
from tests.recorded import CASES, assert_same_output, cases, layout
from tests.slow_density import density, heights_of, log_density, timed
from tests.slow_lineages import allele_map, random_gene_tree

TRUTH = Network.from_newick(
    "((A:1.5,(B:0.5)#H1:1.0::0.3):1.5,((#H1:0.3::0.7,C:0.8):1.2,D:2.0):1.0);"
)
SMALL = "((A:1,B:1):1,C:2);"


def draw(network, count, seed, taxon_map=None):
    return pn.simulate_gene_trees(network, count, taxon_map=taxon_map, seed=seed, keep_lengths=True)


def scaled(trees, factor):
    return [
        Network(t.labels, [e._replace(length=e.length * factor) for e in t.edges]).to_newick()
        for t in trees
    ]


def last_result(out):
    newick, value = re.findall(r"(.*)\nTotal log probability: (-Infinity|[-.\dE]+)", out)[-1]
    return Network.from_newick(newick), float(value)


@cases("commands/calgtprob-bl-*")
def test_recorded_scores(run, case):
    status, out, err = run(case)
    assert (status, err) == (0, "")
    assert_same_output(out, case.with_suffix(".out").read_text())


def test_the_recorded_search_is_matched_and_crosschecked(run):
    case = CASES / "commands/infernetwork_ml-bl-layout.nex"
    recorded = case.with_suffix(".out").read_text()
    out = run(case).out
    assert layout(out) == layout(re.sub("Running time:.*", "", recorded))
    assert last_result(out)[1] >= last_result(recorded)[1]
    status, report, _ = run("crosscheck", case, "--java-output", case.with_suffix(".out"))
    assert status == 0
    assert "with branch lengths" in report and "agree to a relative 1e-9: 1." in report


@pytest.mark.parametrize("seed", range(40))
def test_the_kernel_agrees_with_the_sum_over_all_routings(seed):
    rng = Random(seed)
    species = rng.randint(2, 5)
    network = timed(rng, random_network(rng, species, rng.randint(0, 3)), 0.4)
    alleles = allele_map(species)
    some = {name: group[: rng.randint(1, 2)] for name, group in alleles.items()}
    trees = list(draw(network, 3, seed, some))
    # These may be impossible, or keep every lineage apart up to the root.
    for longest in (0.7, 2, 30):
        trees.append(timed(rng, Network.from_newick(random_gene_tree(rng, species, 5, 0)), longest))
    scores = BranchLengthScorer([t.to_newick() for t in trees], alleles).locus_scores(network)
    assert list(scores) == pytest.approx([log_density(network, t) for t in trees], rel=1e-10)


@pytest.mark.parametrize(
    "newick",
    [
        "(t0:1,t1:1,t2:1,t3:1);",
        "((t0:1,(t1:0.5,t2:0.5)#H1:0.5::0.4):1,(#H1:0.2::0.6,t3:0.7):1.3);",
        "(((t0:0.5,t1:0.5):0.2)#H1:0.5::0.3,#H1:0.5::0.7,((t2:0.5):0.5,t3:1,t9:1):0.2);",
        "((t0:1,(t1:0.5)#H1:0.5::0):1,((#H1:0.2::1,t3:0.7):0.3,t2:1):1);",
        "((t0:1,t1:1.5):1,(t2:0.5,t3:0.7):3);",
    ],
)
def test_networks_that_are_not_binary_or_not_ultrametric(newick):
    network = Network.from_newick(newick)
    alleles = {name: group[:2] for name, group in allele_map(4).items()}
    trees = draw(with_heights(network, heights_of(network, min)), 5, 1, alleles)
    expected = sum(log_density(network, tree) for tree in trees)
    assert BranchLengthScorer(trees, alleles).score(network) == pytest.approx(expected, rel=1e-10)


def test_more_alleles_than_a_word_has_bits():
    network = Network.from_newick("((t0:3,(t1:2)#H1:1::0.3):1,(#H1:0.5::0.7,t2:2.5):1.5);")
    alleles = {f"t{n}": [f"t{n}_{copy}" for copy in range(45)] for n in range(3)}
    trees = draw(network, 3, 2, alleles)
    expected = sum(log_density(network, tree) for tree in trees)
    assert BranchLengthScorer(trees, alleles).score(network) == pytest.approx(expected, rel=1e-10)


def test_weights_multiply_and_a_locus_is_the_mean_of_its_trees():
    trees = draw(TRUTH, 4, 3)
    each = [density(TRUTH, tree) for tree in trees]
    weighted = trees.with_weights([2, 0, 0.5, 1])
    assert pn.score(TRUTH, weighted, criterion="branch-lengths") == pytest.approx(
        np.log(each) @ weighted.weights
    )
    scorer = pickle.loads(pickle.dumps(BranchLengthScorer(weighted.with_loci([7, 3, 7, 3]))))
    expected = [math.log(each[3]), math.log((2 * each[0] + 0.5 * each[2]) / 2.5)]
    assert list(scorer.locus_scores(TRUTH)) == pytest.approx(expected)


def test_the_density_agrees_with_msprime():
    """Its integral over a kind of tree, by importance sampling, is how often msprime draws one."""
    network, rng = coalescent_oracle.NETWORK, Random(1)
    points, draws, mean_waits = 30_000, 8_000, (0.6, 0.6, 0.7, 1.1)

    def kinds(first_pair, times):
        early = [f"{n} before {t}" for n in range(4) for t in (0.8, 1.5, 2.5) if times[n] < t]
        return ["any", "".join(sorted(first_pair)), *early]

    newicks, kinds_of_point, log_chances = [], [], []
    for _ in range(points):
        lineages, times, pairs = [(name, 0.0) for name in network.taxa], [0.3], []
        for mean in mean_waits:
            rng.shuffle(lineages)
            (one, born), (other, born_too) = lineages.pop(), lineages.pop()
            times.append(now := times[-1] + rng.expovariate(1 / mean))
            lineages.append((f"({one}:{now - born},{other}:{now - born_too})", now))
            pairs.append(one + other)
        newicks.append(lineages[0][0] + ";")
        kinds_of_point.append(kinds(pairs[0], times[1:]))
        # One of 180 orders of coalescence, and the four waits.
        log_chances.append(
            -np.sum(np.diff(times) / mean_waits + np.log(mean_waits)) - math.log(180)
        )
    weights = np.exp(BranchLengthScorer(newicks).locus_scores(network) - log_chances)

    drawn = Counter()
    for tree in coalescent_oracle.simulated(draws, seed=1):
        inner = sorted(filter(tree.is_internal, tree.nodes()), key=tree.time)
        first_pair = [network.taxa[tip] for tip in tree.children(inner[0])]
        drawn.update(kinds(first_pair, list(map(tree.time, inner))))
    for kind, count in drawn.items():
        terms, share = weights * [kind in found for found in kinds_of_point], count / draws
        error = math.sqrt(terms.var() / points + share * (1 - share) / draws)
        assert error < 0.025
        assert abs(terms.mean() - share) < 4 * error, kind


@pytest.mark.parametrize("seed", range(8))
def test_no_single_height_or_gamma_improves_a_fit(seed):
    rng = Random(seed)
    truth = timed(rng, random_network(rng, 4, 1 + seed % 2))
    alleles = {name: group[:2] for name, group in allele_map(4).items()}
    trees = draw(truth, 12, seed, alleles)
    scorer = BranchLengthScorer(trees.with_loci(np.arange(12) // (1 + seed % 3)), alleles)
    network, best = scorer.fit(Network(truth.labels, [e[:2] for e in truth.edges]))
    assert best == scorer.score(Network.from_newick(network.to_newick())) >= scorer.score(truth)
    heights = heights_of(network, min)
    for node in set(range(len(heights))) - set(network.leaves):
        low = max(heights[edge.child] for edge in network.edges_below[node])
        high = min((heights[e.parent] for e in network.edges_above[node]), default=low + 5)
        for height in np.linspace(low, high, 12):
            moved = with_heights(network, [*heights[:node], height, *heights[node + 1 :]])
            assert scorer.locus_scores(moved).sum() < best + 1e-6
    for first, second in (network.edges_above[node] for node in network.hybrids):
        for gamma in np.linspace(0, 1, 12):
            gammas = {first: gamma, second: 1 - gamma}
            edges = [e._replace(gamma=gammas.get(e, e.gamma)) for e in network.edges]
            assert scorer.locus_scores(Network(network.labels, edges)).sum() < best + 1e-6


@pytest.mark.parametrize("seed", range(5))
def test_the_best_tree_joins_species_at_their_first_coalescences(seed):
    """Liu, Yu and Pearl (2010): the likeliest tree is that of single linkage."""
    rng = Random(seed)
    trees = draw(timed(rng, random_network(rng, 12, 3)), 40, seed)

    def pair_heights(tree):
        found = {}
        for height, taxa in zip(heights_of(tree, max), tree.taxa_below, strict=True):
            found |= {(a, b): height for a in taxa for b in taxa}
        return np.array([found[pair] for pair in sorted(found)]).reshape(12, 12)

    linked = np.min([pair_heights(tree) for tree in trees], axis=0)
    for via in range(12):
        linked = np.minimum(linked, np.maximum.outer(linked[via], linked[via]))
    best = pn.infer(trees, 0, criterion="branch-lengths", runs=1, seed=seed, threads=1).best
    assert pair_heights(best.network) == pytest.approx(linked)


@pytest.mark.parametrize("factor", [1, 1000])
def test_a_search_finds_the_true_network_and_its_heights(run_nexus, factor):
    trees = draw(Network.from_newick(scaled([TRUTH], factor)[0]), 150, 4).to_newick()
    status, out, _ = run_nexus("InferNetwork_ML (all) 1 -bl -x 2 -rs 1;", trees)
    network, value = last_result(out)
    assert status == 0 and network.same_topology(TRUTH)
    assert heights_of(network, min)[0] == pytest.approx(3 * factor, rel=0.03)
    assert value == pn.score(network, trees, criterion="branch-lengths")
    fitted = run_nexus("CalGTProb net (all) -bl -o;", trees, net=TRUTH.to_newick(numbers=False))
    assert last_result(fitted.out)[1] == pytest.approx(value, abs=1e-4)


def test_threads_do_not_change_a_search():
    trees = draw(TRUTH, 30, 5, {name: [f"{name}1", f"{name}2"] for name in "ABCD"})
    options = {
        "taxon_map": {name: [f"{name}1", f"{name}2"] for name in "ABCD"},
        "runs": 1,
        "seed": 1,
    }
    one, two = (
        pn.infer(trees, 2, criterion="branch-lengths", threads=n, **options) for n in (1, 2)
    )
    assert [f.score for f in one.networks] == [f.score for f in two.networks]


@pytest.mark.parametrize("command", ["InferNetwork_ML (all) 1 -bl;", "CalGTProb net (all) -bl;"])
@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ("(A:3,B:3,C:3);", "has a polytomy or a three-way root"),
        ("((A:2,B:2),C:3);", "lacks a branch length"),
        ("((A:2,B:2):-1,C:1);", "has a negative branch length"),
        ("((A:2,B:2):1e200,C:3);", "has a branch length above"),
    ],
)
def test_a_tree_without_a_density_is_named(run_nexus, command, tree, message):
    status, out, err = run_nexus(command, ["((A:2,B:2):1,C:3);"] * 30 + [tree], net=SMALL)
    assert (status, out) == (1, "")
    assert re.search(f"tree gt31 .* {message}", err)


@pytest.mark.parametrize(
    ("trees", "cause"),
    [
        (scaled(draw(Network.from_newick(SMALL), 20, 1), 0.01), "too short for any network"),
        (["((A:9,B:2):1,C:2.5);", "((A:2,C:8):1,B:2.5);"], "far from ultrametric"),
    ],
)
def test_lengths_that_are_no_times_stop_a_search_and_are_noted_with_a_score(
    run_nexus, trees, cause
):
    status, out, err = run_nexus("InferNetwork_ML (all) 1 -bl;", trees)
    assert (status, out) == (1, "")
    assert cause in err and "substitutions" in err
    with pytest.raises(pn.InputError, match=cause):
        pn.infer(trees, 0, criterion="branch-lengths")
    status, out, err = run_nexus("CalGTProb net (all) -bl;", trees, net=SMALL)
    assert status == 0 and "Total log probability" in out
    assert cause in err and not re.search("Inferred|Network|probability", err)


@pytest.mark.parametrize(
    ("tree", "note"),
    [
        ("((A:2,B:1):1,C:3);", "1 of 2 gene trees are not ultrametric: in tree gt2"),
        ("((A:0,B:0):3,C:3);", "'A' and 'B' coalesce at height 0 in tree gt2"),
    ],
)
def test_a_doubtful_tree_is_named_and_the_search_goes_on(run_nexus, tree, note):
    status, _, err = run_nexus("InferNetwork_ML (all) 1 -bl;", ["((A:2,B:2):1,C:3);", tree])
    assert status == 0 and note in err


def test_an_impossible_tree_is_named_with_its_pair_of_species(run_nexus):
    trees = ["((A:2,B:2):1,C:3);", "((A:1.5,C:1.5):1,B:2.5);"]
    status, out, err = run_nexus("CalGTProb net (all) -bl;", trees, net=SMALL)
    assert (status, last_result(out)[1]) == (0, -math.inf)
    assert re.search(
        "gt2.*'A' and 'C' coalesce at height 1.5, though they cannot meet below 2", err
    )


@pytest.mark.parametrize(
    ("switches", "network", "message"),
    [
        ("-pseudo", SMALL, "exclude each other"),
        ("", "((A:1,B):1,C:2);", "above 'B' needs a branch length"),
        ("", "((A:1,B:1):3,C:0.5);", "far from ultrametric"),
        ("", "((A:1,(B:0.5)#H1:0.5):1,(#H1:0.5,C:1):1);", "needs an inheritance probability"),
    ],
)
def test_what_cannot_be_scored_is_refused(run_nexus, switches, network, message):
    command = f"CalGTProb net (all) -bl {switches};"
    status, out, err = run_nexus(command, ["((A:2,B:2):1,C:3);"], net=network)
    assert (status, out) == (1, "") and message in err

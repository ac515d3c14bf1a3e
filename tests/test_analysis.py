import itertools
import math
import random

import numpy as np
import pytest

import phylonet_py as pn
from phylonet_py.networks.clades import reticulations_of
from phylonet_py.resampling import resamples as resampling
from phylonet_py.resampling.cross_validation import smallest_unbeaten
from phylonet_py.search.refined_method import Refined
from tests.generators import random_network

net = pn.Network.from_newick


def hybrid(gamma, donor="E", other="F"):
    """C and D descend from a hybrid between the sister of A and B, and the sister of `donor`."""
    return net(
        f"(((A:1,B:1):1,((C:1,D:1):1)#H1:0.2::{1 - gamma}):1.5,"
        f"(({donor}:1,#H1:0.2::{gamma}):1,{other}:1):1);"
    )


def loci_of(network, count=600, seed=1):
    return pn.read_loci(pn.simulate_gene_trees(network, count, seed=seed))


@pytest.fixture(scope="module")
def loci():
    return loci_of(hybrid(0.3))


def test_the_analysis_finds_the_reticulation_and_supports_it(loci):
    analysis = pn.analyze(loci, 2, bootstrap=25, runs=2, seed=1)
    assert analysis.suggested_k == 1 and analysis.chosen.network.same_topology(hybrid(0.3))
    (found,) = analysis.chosen.reticulations
    assert (found.hybrid, found.major_sister, found.minor_sister) == (
        ("C", "D"),
        ("A", "B"),
        ("E",),
    )
    support = analysis.chosen.support.reticulations[found.node]
    low, high = support.interval
    assert support.support >= 90 and low < 0.3 < high < low + 0.15
    for level in analysis.levels:
        assert level.score == pytest.approx(pn.score(level.network, loci.trees), rel=1e-12)


def test_a_tree_earns_a_reticulation_no_more_often_than_the_test_allows():
    """At a level of 1%, two of ten would happen once in 230 times. The first set has p near 1%."""
    tree = net("((((A:1,B:1):0.5,C:1):0.7,(D:1,E:1):1):14,Out:1);")
    sets = (loci_of(tree, seed=seed) for seed in range(1, 11))
    assert sum(pn.analyze(each, 2, runs=2, seed=1).suggested_k for each in sets) <= 1


def test_steps_after_two_that_fit_noise_are_brief_also_when_resumed(monkeypatch, tmp_path):
    loci, brief, step = loci_of(hybrid(0.3), 3000), [], Refined.step

    def spy(method, k, fewer, execution):
        if method.loci is loci:
            brief.append(method.brief)
        return step(method, k, fewer, execution)

    monkeypatch.setattr(Refined, "step", spy)
    job = {"folds": 0, "runs": 2, "seed": 1, "checkpoint": tmp_path / "checkpoint.jsonl"}
    first, again = (pn.analyze(loci, 4, resume=resume, **job) for resume in (False, True))
    assert brief == 2 * [False, False, False, False, True]
    assert [level.score for level in again.levels] == [level.score for level in first.levels]


def test_folds_score_each_locus_on_a_network_that_never_saw_it(loci, monkeypatch):
    seen = []
    search = resampling.Resample.__call__

    def spy(task, control):
        seen.append((task.copies(), search(task, control)))
        return seen[-1][1]

    monkeypatch.setattr(resampling.Resample, "__call__", spy)
    result = pn.cross_validate(loci, pn.SearchSettings(1, seed=3), folds=3)
    assert (sum(copies for copies, _ in seen) == 2).all()
    for k, held_out in result.by_reticulations.items():
        expected = 0
        for copies, found in seen:
            network, score = resampling.winners(found)[k][0]
            assert score == pytest.approx(pn.score(network, loci.trees.select(copies > 0)))
            expected += pn.score(network, loci.trees.select(copies == 0))
        assert held_out.score == pytest.approx(expected)


def test_the_suggestion_looks_past_the_next_k_and_ignores_noise():
    base, noise = np.linspace(-90, -10, 100), np.resize([1.0, -1.0], 100)
    ones = np.ones(100, dtype=int)
    assert smallest_unbeaten(np.array([base, base + noise + 0.05]), ones) == 0
    assert smallest_unbeaten(np.array([base, base + 1e-9]), ones) == 0
    assert smallest_unbeaten(np.array([base, base - 1, base + noise + 0.5, base + 0.51]), ones) == 2


def test_support_counts_replicates_and_orients_gamma():
    replicates = [hybrid(0.4), hybrid(0.6), hybrid(0.1, "F", "E"), net("((A,C),(B,D),E,F);")]
    network = hybrid(0.45)
    support = pn.support(network, replicates)
    assert support.clades == {
        ("A", "B"): 75,
        ("C", "D"): 75,
        ("A", "B", "C", "D"): 50,
        ("E", "F"): 50,
    }
    (found,) = support.reticulations.values()
    assert (found.support, found.hybrid_support) == (50, 75)
    assert found.interval is None
    (found,) = pn.support(network, replicates * 10).reticulations.values()
    assert found.interval == pytest.approx((0.4, 0.6))
    assert [edge.support for edge in support.network.edges if edge.gamma == 0.45] == [50]


def test_stacked_reticulations_have_names_that_survive_rewriting():
    for seed in range(20):
        network = random_network(random.Random(seed), 5, 5)
        assert all(reticulation.hybrid for reticulation in reticulations_of(network))
        support = pn.support(network, [net(network.to_newick())])
        assert {found.support for found in support.reticulations.values()} == {100}
        major = {clade for clade in network.major_tree().taxa_below if 1 < len(clade) < 5}
        assert set(map(frozenset, support.clades)) == major


def test_a_rare_species_stays_in_every_replicate():
    loci = pn.read_loci("((A,B),(C,D));" * 10 + "(((A,B),C),(D,Rare));")
    replicates = pn.bootstrap(loci, pn.SearchSettings(0, seed=1), 10)[0]
    assert all("Rare" in network.taxa for network in replicates)


def moved(network, parameter, step):
    def changed(edge):
        if parameter.kind == "length":
            return edge._replace(length=edge.length + step) if edge == parameter.edge else edge
        if edge.child != parameter.edge.child:
            return edge
        return edge._replace(gamma=edge.gamma + (step if edge == parameter.edge else -step))

    return pn.Network(network.labels, map(changed, network.edges))


def test_identifiability_agrees_with_the_rank_of_a_numerical_jacobian():
    verdicts = set()
    for seed in range(12):
        network = random_network(random.Random(seed), 6, 1 + seed % 2)
        loci = loci_of(network, 5)
        parameters = pn.identifiability(network, loci)
        at = loci.scorer.probabilities
        slopes = [
            (at(moved(network, p, 1e-4)) - at(moved(network, p, -1e-4))).ravel() / 2e-4
            for p in parameters
        ]
        rank = np.linalg.matrix_rank(slopes, tol=1e-7)
        for place, parameter in enumerate(parameters):
            without = np.linalg.matrix_rank(np.delete(slopes, place, axis=0), tol=1e-7)
            assert parameter.identifiable == (without < rank)
            verdicts.add((parameter.kind, parameter.identifiable))
    assert len(verdicts) == 4


def test_bounds_and_triples_without_data():
    loci = pn.read_loci("((A,B),C);((A,C),D);((B,C),D);")
    parameters = pn.identifiability(net("(((A,B):0,C):30,D);"), loci)
    assert [(p.identifiable, p.at_bound) for p in parameters] == [(True, True)] * 2
    apart = pn.read_loci("((A,C),D);((B,C),D);")
    assert not all(p.identifiable for p in pn.identifiability(net("(((A,B):1,C):1,D);"), apart))


def test_networks_that_triples_cannot_tell_apart():
    # On three taxa one reticulation fits any frequencies whose smallest is that of AC|B.
    loci = pn.read_loci("((A,B),C);" * 50 + "((B,C),A);" * 35 + "((A,C),B);" * 15)
    level = pn.analyze(loci, 1, folds=0, seed=1).chosen
    assert level.equivalent and not any(p.identifiable for p in level.parameters)
    for other in level.equivalent:
        assert not other.same_topology(level.network)
        assert pn.score(other, loci.trees) == pytest.approx(level.score, abs=1e-3)
    assert pn.equivalent_networks(level.network, [net("((A,B):0.3,C);")], loci) == []


def test_the_full_likelihood_separates_what_triples_cannot():
    truth = net("((A:1,(B:1)#H1:0::0.6):1.5,(#H1:0::0.4,C:1):1.5);")
    alleles = {name: [f"{name}1", f"{name}2"] for name in "ABC"}
    trees = pn.simulate_gene_trees(truth, 1000, taxon_map=alleles, seed=1)
    loci = pn.read_loci(trees, taxon_map=alleles)
    level = pn.analyze(
        loci, 1, method="pseudo", folds=0, runs=2, seed=1, full_likelihood=True
    ).chosen
    tied = [level.network, *level.equivalent]
    assert len(tied) == len(level.full_likelihoods) > 1
    for network, fitted in zip(tied, level.full_likelihoods, strict=True):
        assert pn.score(network, trees, criterion="likelihood", taxon_map=alleles) <= fitted + 1e-6
    assert np.argmax(level.full_likelihoods) == 0 and level.network.same_topology(truth)


def test_fit_matches_the_textbook_and_blames_the_hybrid(loci):
    tree = hybrid(0.3).major_tree()
    fit = pn.triple_fit(tree, loci)
    counts, probabilities = loci.scorer.counts(), loci.scorer.probabilities(tree)
    deviances = {}
    for a, b, c in itertools.combinations(range(6), 3):
        cells = [(a, b, c), (a, c, b), (b, c, a)]
        terms = [
            counts[x] * math.log(counts[x] / 600 / probabilities[x]) for x in cells if counts[x]
        ]
        deviances[tuple("ABCDEF"[i] for i in (a, b, c))] = 2 * sum(terms)
    assert {t.taxa: t.deviance for t in fit.worst_triples} == pytest.approx(deviances)
    assert fit.worst_triples[0].deviance == pytest.approx(max(deviances.values()))
    assert fit.taxa["A"] == pytest.approx(np.mean([d for t, d in deviances.items() if "A" in t]))
    assert {"C", "D"} & set(fit.worst_triples[0].taxa)
    assert pn.triple_fit(hybrid(0.3), loci).mean_difference < fit.mean_difference / 3


def test_files_of_posterior_samples_are_loci(tmp_path):
    (tmp_path / "1.t").write_text("((B,C),A);" + "((A,B),C);" * 2 + "((A,C),B);")
    (tmp_path / "2.t").write_text("((B,C),A);" * 2 + "((A,B),C);" * 6)
    loci = pn.read_loci(sorted(tmp_path.iterdir()), burnin=0.25, locus_per_file=True)
    counts = loci.scorer.counts()
    assert len(loci) == 2
    assert [counts[0, 1, 2], counts[0, 2, 1], counts[1, 2, 0]] == pytest.approx([5 / 3, 1 / 3, 0])


def test_samples_of_one_posterior_are_one_locus(caplog):
    text = "#NEXUS\nbegin trees; tree gen.0 = ((A,B),C); tree gen.500 = ((A,C),B); end;"
    pn.read_loci(text, locus_per_file=True)
    assert not caplog.text
    assert len(pn.read_loci(text)) == 1 and "--locus-per-file" in caplog.text
    assert len(pn.read_loci(text, locus_per_file=False)) == 2


def test_ete3_trees_go_in_and_come_out():
    tree = net("(((A,B),C),D);").to_ete3()
    major = pn.analyze([tree] * 3, 0).chosen.network.major_tree().to_ete3()
    assert major.robinson_foulds(tree)[0] == 0

"""The refined method, the test of each step, the guard against error, and hypotheses."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import phylonet_py as pn
from phylonet_py.criteria.balanced import BalancedTriples
from phylonet_py.networks.rerooting import rerooted, root_edges, same_semidirected
from phylonet_py.networks.timing import unsampled_donors
from phylonet_py.resampling.gain_test import Null
from phylonet_py.resampling.resamples import Resample
from phylonet_py.search.run import Run

net = pn.Network.from_newick
QUICK = "--seed", 1, "--threads", 1, "--runs", 2
TREE = "(((((A:1,B:1):1.5,C:1):2,(D:1,E:1):2):2,((F:1,G:1):2,H:1):2):4,Out:1);"


def hybrid(gamma=0.3):
    return net(
        f"((((A:1,B:1):1,((C:1,D:1):1)#H1:0.2::{1 - gamma}):1.5,"
        f"((E:1,#H1:0.2::{gamma}):1,F:1):1):4,Out:1);"
    )


def newicks(network, count=400, seed=1, **options):
    return pn.simulate_gene_trees(network, count, seed=seed, **options).to_newick()


@pytest.fixture
def genes(run):
    Path("genes.tre").write_text("\n".join(newicks(hybrid())))
    return "genes.tre"


def test_balanced_triples_follow_their_definition():
    loci = pn.read_loci("".join(newicks(net(TREE), 50)))
    balanced = BalancedTriples(loci.scorer)
    clades, species = balanced.tree.taxa_below, loci.species
    weights = np.zeros((9, 9, 9))
    for a, b, c in np.argwhere(loci.scorer.counts()):
        trio = {species[a], species[b], species[c]}
        sizes = [max(len(clade) for clade in clades if clade & trio == {name}) for name in trio]
        weights[a, b, c] = np.prod(sizes) ** -0.5
    expected = loci.scorer.counts() * weights
    assert balanced.counts() / balanced.counts().sum() == pytest.approx(
        expected / expected.sum(), abs=1e-9
    )
    assert balanced.locus_scores(net(TREE)).sum() == pytest.approx(balanced.score(net(TREE)))


def test_alleles_break_a_tie_of_the_triples_in_every_interface(run_nexus):
    truth = net("(((A:1,(B:1)#H1:0::0.6):1.5,(#H1:0::0.4,C:1):1.5):4,Out:1);")
    alleles = {name: [f"{name}1", f"{name}2"] for name in "ABC"} | {"Out": ["Out"]}
    texts = newicks(truth, 1000, taxon_map=alleles)
    loci = pn.read_loci("".join(texts), taxon_map=alleles, outgroup="Out")
    level = pn.analyze(loci, 1, folds=0, seed=1).chosen
    assert level.network.same_topology(truth) and level.reticulations[0].gamma == pytest.approx(
        0.4, abs=0.05
    )
    assert [p.identifiable for p in level.parameters if p.kind == "gamma"] == [True]
    assert level.score == pytest.approx(pn.score(level.network, loci), rel=1e-12)
    highest = pn.analyze(loci, 1, method="pseudo", folds=0, seed=1).chosen
    assert highest.equivalent
    for seed in range(3):
        best = pn.infer(loci, 1, seed=seed, keep=1).best
        assert best.network.same_topology(truth) and best.score > highest.score - 0.002
    command = "InferNetwork_MPL (all) 1 -a <A:A1,A2;B:B1,B2;C:C1,C2;Out:Out> -n 1 -rs 1;"
    for method in ("pseudo", "refined"):
        *_, text, last = run_nexus(command, texts, "--method", method).out.strip().splitlines()
        assert net(text).same_topology(truth)
        assert float(last.split()[3]) == pytest.approx(pn.score(text, texts, taxon_map=alleles))


def test_equal_fits_give_the_same_network_for_every_seed():
    text = "(((A,B),C),Out);" * 45 + "(((B,C),A),Out);" * 42 + "(((A,C),B),Out);" * 13
    found = [pn.analyze(text, 1, folds=0, seed=seed).chosen for seed in range(6)]
    assert len({level.network.to_newick() for level in found}) == 1 and found[0].equivalent


def test_three_unrooted_species_are_refused_and_not_called_a_tree():
    alleles = {name: [name + "1", name + "2"] for name in "ABC"}
    loci = pn.read_loci("[&U]((A1,B1),(A2,B2),(C1,C2));" * 20, taxon_map=alleles)
    with pytest.raises(pn.InputError, match="only one unrooted tree"):
        pn.analyze(loci, 1)


def test_unrooted_trees_give_the_semidirected_network(run):
    trees = pn.simulate_gene_trees(hybrid(), 600, seed=1)
    lines = [
        "[&U]" + rerooted(tree, tree.edges[n % 12]).to_newick() for n, tree in enumerate(trees)
    ]
    Path("genes.tre").write_text("\n".join(lines))
    outcome = run("infer", "genes.tre", "-k", 2, "--bootstrap", 5, *QUICK, "-o", "out")
    analysis = pn.read_results("out")
    assert analysis.suggested_k == 1 and same_semidirected(analysis.chosen.network, hybrid())
    assert next(iter(analysis.chosen.support.reticulations.values())).support == 100
    assert json.loads(Path("out/result.json").read_text())["root_determined"] is False
    assert all(
        pn.marks_of(each)[0] == {pn.Mark.UNDETERMINED_ROOT}
        for each in pn.read_networks("out/networks.nwk")
    )
    for text in (
        outcome.out,
        Path("out/report.html").read_text(),
        Path("out/network-k1.svg").read_text(),
    ):
        assert re.search("root.* (not |un)determined", text)


def test_rerooting_keeps_the_semidirected_network():
    reverse = net("((((A,B),((C,D),#H1)),((E)#H1,F)),Out);")
    moved = [rerooted(hybrid(), edge) for edge in root_edges(hybrid())]
    assert len(moved) == 12 and not any(
        each.taxa_below[e.child] == {"C"} for each in moved for e in each.edges_below[0]
    )
    assert all(
        same_semidirected(each, hybrid()) and not same_semidirected(each, reverse) for each in moved
    )


def test_p_values_follow_gumbel():
    from scipy.stats import gumbel_r

    null, scale = Null(1.0, 0.3, 10**9), 0.3 * 6**0.5 / np.pi
    assert null.p_value(2.0) == pytest.approx(gumbel_r.sf(2.0, 1 - np.euler_gamma * scale, scale))
    assert null.p_value(null.critical(0.005)) == pytest.approx(0.005)


def swapped(texts, every, one="A", other="G"):
    exchange = str.maketrans(one + other, other + one)
    return "".join(text if n % every else text.translate(exchange) for n, text in enumerate(texts))


def test_swapped_labels_are_doubtful_and_their_loci_are_named():
    analysis = pn.analyze(swapped(newicks(net(TREE), 500), 25), 2, runs=2, seed=1)
    assert analysis.suggested_k == 0 and analysis.steps[0].verdict == "doubtful"
    doubt = analysis.doubtful[0]
    assert (
        "labels A and G" in doubt.reason
        and set(range(0, 500, 25)) <= set(doubt.loci)
        and len(doubt.loci) < 30
    )
    assert pn.Mark.DOUBTFUL in pn.marks_of(analysis.levels[1].network)[doubt.reticulation.node]


def test_a_real_hybrid_behind_a_doubtful_one_is_still_suggested():
    truth = net(
        "(((((A:1,(B:1)#H1:0::0.7):1.2,(#H1:0::0.3,C:1):1.2):6,(D:1,E:1):6):6,((F:1,G:1):6,H:1):6):4,Out:1);"
    )
    analysis = pn.analyze(swapped(newicks(truth, 600), 20, "D", "G"), 3, runs=2, seed=1)
    assert analysis.set_aside and analysis.suggested_k == 1
    (found,) = analysis.chosen.reticulations
    assert {*found.hybrid, *found.major_sister, *found.minor_sister} == set("ABC")


def test_a_small_gamma_over_many_loci_is_kept():
    truth = net("((((A:1,(B:1)#H1:0::0.97):1.5,(C:1,#H1:0::0.03):2):1,D:1):3,Out:1);")
    analysis = pn.analyze("".join(newicks(truth, 10_000)), 2, runs=2, seed=1)
    assert analysis.suggested_k == 1 and not analysis.doubtful


def test_evidence_for_a_reticulation():
    analysis = pn.analyze("".join(texts := newicks(hybrid())), 1, runs=2, seed=1)
    (evidence,) = analysis.chosen.evidence.values()
    assert evidence.direction_determined and evidence.unsampled_donor is False
    minor = np.array([frozenset("CDE") in net(text).taxa_below for text in texts])
    support = np.array(analysis.locus_table["support_k1_1"])
    assert (support[minor] > 0).all() and np.mean(support > 0) == pytest.approx(0.3, abs=0.08)
    ghost = net("((((A,(B)#H1:::0.7),C),D),#H1:::0.3);")
    assert unsampled_donors(ghost) == set(ghost.hybrids)


def test_replicates_share_their_vote_among_ties():
    other = net("((((A,B),((C,D),#H1:::0.3)),((E)#H1:::0.7,F)),Out);")
    found = pn.support(hybrid(), [[hybrid(), other], hybrid()])
    assert [each.support for each in found.reticulations.values()] == [75]
    assert found.roles == {("C", "D"): (75, 25), ("E",): (25, 75)}


def test_an_interval_follows_one_parent_where_both_have_the_same_sister():
    def ghost(gamma):
        return net(f"((((B)#H1:::{1 - gamma},A),#H1:::{gamma}),C);")

    (found,) = pn.support(ghost(0.45), [ghost(0.4), ghost(0.6)] * 10).reticulations.values()
    assert found.interval == pytest.approx((0.4, 0.6))


def test_compare_ranks_hypotheses(run, genes):
    reverse = "((((A,B),((C,D),#H1)),((E)#H1,F)),Out);"
    Path("given.nwk").write_text(f"(A,B,((C,D),((E,F),Out)));\n{hybrid().to_newick()}\n{reverse}")
    found = pn.compare(pn.read_loci(genes, outgroup="Out"), pn.read_networks("given.nwk"))
    assert [each.worse for each in found] == [True, False, True] and found[1].difference == 0
    assert found[0].network.same_topology(hybrid().major_tree()) and found[0].standard_error > 0
    assert found[2].score == pytest.approx(
        pn.score(found[2].network, pn.read_loci(genes, outgroup="Out"))
    )
    lines = run("compare", genes, "--networks", "given.nwk", "--outgroup", "Out").out.splitlines()
    assert [line.split()[-1] for line in lines[1:4]] == ["worse", "best", "worse"]
    Path("given.nwk").write_text("((A,B),C);")
    assert "not in the network number 1" in run("compare", genes, "--networks", "given.nwk").err


@pytest.mark.parametrize("method", ["refined", "pseudo"])
def test_a_start_and_named_hybrids_hold_with_support_and_the_choice_of_k(run, genes, method):
    backbone = net("((((A,B),(E,F)),(C,D)),Out);")
    Path("start.nwk").write_text("(A,B,((E,F),((C,D),Out)));")
    common = (
        genes,
        "--outgroup",
        "Out",
        "-k",
        2,
        "--bootstrap",
        3,
        "--method",
        method,
        "--no-report",
        "--force",
        *QUICK,
    )
    assert run("infer", *common, "--start", "start.nwk", "--fix-start").status == 0
    for level in pn.read_results("phylonet-results").levels:
        assert any(map(backbone.same_topology, pn.displayed_trees(level.network))) and level.support
    assert run("infer", *common, "--hybrids", "E").status == 0
    analysis = pn.read_results("phylonet-results")
    assert analysis.suggested_k >= 1 and analysis.levels[0].network.reticulations == 0
    assert all(each.hybrid == ("E",) for level in analysis.levels for each in level.reticulations)


def test_resuming_with_more_does_only_the_new_work(run, genes, monkeypatch):
    common = genes, "--outgroup", "Out", *QUICK, "--no-report"
    assert run("infer", *common, "-k", 2, "--bootstrap", 6, "-o", "whole").status == 0
    assert run("infer", *common, "-k", 1, "--bootstrap", 4, "-o", "out").status == 0
    stages, continued, call, resample = [], [], Run.__call__, Resample.__call__
    monkeypatch.setattr(Run, "__call__", lambda *given: stages.append(given[0]) or call(*given))
    monkeypatch.setattr(
        Resample,
        "__call__",
        lambda *given: continued.append(bool(given[0].earlier)) or resample(*given),
    )
    assert (
        run(
            "infer", genes, "--no-report", "-k", 2, "--bootstrap", 6, "-o", "out", "--resume"
        ).status
        == 0
    )
    assert {each.settings.max_reticulations for each in stages if each.settings.seed == 1} == {2}
    assert sorted(continued) == [False] * 2 + [True] * 4
    assert Path("out/result.json").read_text() == Path("whole/result.json").read_text()


def test_the_report_precedes_the_bootstrap_and_outlives_a_resumed_job(run, genes, monkeypatch):
    seen, resample = [], Resample.__call__
    monkeypatch.setattr(
        Resample,
        "__call__",
        lambda *given: seen.append(Path("out/report.html").exists()) or resample(*given),
    )
    assert run("infer", genes, "-k", 0, "--bootstrap", 2, *QUICK, "-o", "out").status == 0
    assert seen == [True, True]
    before = {
        file.name: file.read_bytes() for file in Path("out").iterdir() if file.suffix != ".jsonl"
    }
    assert (
        run("infer", genes, "-o", "out", "--resume", "--full-likelihood", "--time-limit", 0).status
        == 3
    )
    assert run("infer", genes, "-o", "out", "--resume", "--no-report").status == 0
    assert before == {name: Path("out", name).read_bytes() for name in before}


def test_notebooks_get_short_summaries():
    analysis = pn.analyze("".join(newicks(hybrid(), 200)), 1, runs=1, seed=1)
    assert repr(analysis) == "<Analysis: 200 loci on 7 species, k up to 1, suggested k = 1>"
    assert repr(analysis.loci) == "<Loci: 200 rooted loci on 7 species>"

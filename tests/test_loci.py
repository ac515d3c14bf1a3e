"""Ordinary input gives the right loci, or an error that names the cause."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import phylonet_py as pn

QUICK = "--seed", 1, "--threads", 1, "--runs", 2, "--no-report", "-o", "out"
net = pn.Network.from_newick


def topologies(loci):
    return list(loci.trees)


def assert_all(loci, newick):
    assert all(tree.same_topology(net(newick)) for tree in loci.trees)


def test_a_rooted_file_does_not_hide_an_unrooted_one():
    files = ["((((A,B),C),D),Out);" * 160, "(A,B,(C,(D,Out)));" * 40]
    analysis = pn.analyze(pn.read_loci(files), 1, seed=1)
    assert not analysis.data.rooted and analysis.levels[1].network.reticulations == 0
    for refused in (lambda: pn.infer(files, 1), lambda: pn.analyze(files, 1, method="pseudo")):
        with pytest.raises(pn.InputError, match="look unrooted"):
            refused()


def test_pruning_does_not_hide_that_trees_are_unrooted():
    assert not pn.read_loci("(A,B,(C,(D,(E,F))));" * 5, taxa=["B", "C", "D", "E", "F"]).rooted


def test_scripts_search_on_one_root_and_stop_at_scattered_ones(run_nexus, monkeypatch):
    one = ["(A,B,(C,(D,(E,Out))));", "(A,C,(B,(D,(E,Out))));"] * 5
    assert "written from 'A'" in run_nexus("InferNetwork_MPL (all) 0;", one).err
    scattered = ["(A,B,(C,(D,(E,Out))));", "(E,Out,(D,(C,(A,B))));", "(C,(A,B),(D,(E,Out)));"] * 5
    for command in ("InferNetwork_MPL (all) 1;", "InferNetwork_MP (all) 0;", "Infer_ST_MDC (all);"):
        status, out, err = run_nexus(command, scattered)
        assert status == 1 and all(
            word in err for word in ("--outgroup", "--root-on", "--as-rooted")
        )
    tree = "(((((A:1,B:1):1,C:1):1,D:1):1,E:1):1,Out:1);"
    status, _, err = run_nexus("CalGTProb n (all) -pseudo;", scattered, n=tree)
    assert status == 0 and "scored as written" in err
    monkeypatch.setenv("PHYLONET_PY_AS_ROOTED", "1")
    assert run_nexus("InferNetwork_MPL (all) 0;", scattered).status == 0


@pytest.mark.parametrize("tree", ["(o1,o2,(D,(C,(B,(A,o3)))));", "(o3,A,(B,(C,(D,(o1,o2)))));"])
def test_the_largest_outgroup_clade_is_the_root(tree):
    alleles = {"Out": ["o3", "o1", "o2"], **{name: [name] for name in "ABCD"}}
    assert_all(pn.read_loci(tree, taxon_map=alleles, outgroup="Out"), "((o1,o2),(D,(C,(B,A))));")


def test_trees_without_a_clear_outgroup_are_rooted_on_a_first_pass_tree():
    text = "(A,B,(C,(D,(Near,Far))));" * 9 + "(D,(A,B),C);" + "((Near,A),B,(C,(D,Far)));"
    loci = pn.read_loci(text, outgroup=["Near", "Far"])
    assert len(loci) == 11 and all(
        tree.same_topology(net("(((A,B),C),D);")) for tree in topologies(loci)[9:]
    )
    assert +loci.record.changes == {"trees_without_outgroup": 1, "trees_outgroup_scattered": 1}


def test_ranked_outgroups_need_be_no_clade():
    loci = pn.read_loci(
        "(A,B,(C,(Near,Far)));" * 3 + "(A,B,(C,Near));",
        outgroup=["Far", "Near"],
        ranked_outgroup=True,
    )
    level = pn.analyze(loci, 0, bootstrap=5, seed=1).chosen
    assert level.network.same_topology(net("((((A,B),C),Near),Far);"))
    assert level.support.clades == {("A", "B"): 100, ("A", "B", "C"): 100}


def test_what_the_rooting_imposed_has_no_support(run):
    Path("genes.tre").write_text("(A,B,(C,(Near,Far)));" * 20)
    assert (
        run(
            "infer", "genes.tre", "--outgroup", "Far,Near", "-k", 0, "--bootstrap", 5, *QUICK
        ).status
        == 0
    )
    rows = set(Path("out/clades.tsv").read_text().splitlines()[1:])
    assert rows == {"0\tA,B,C\t\tTRUE", "0\tFar,Near\t\tTRUE", "0\tA,B\t100.0\tFALSE"}
    assert (
        list(pn.marks_of(pn.read_networks("out/networks.nwk")[0]).values())
        == [{pn.Mark.IMPOSED}] * 2
    )


PERCENT, FRACTION = "(Out,D,(C,(A,B)99)99);" * 50, "(Out,D,(C,(A,B)0.99)0.99);" * 50


@pytest.mark.parametrize(
    ("sources", "threshold", "cause"),
    [
        ([PERCENT, FRACTION], 50, "one scale"),
        (PERCENT + FRACTION, 50, "one scale"),
        ([PERCENT, FRACTION], 0.5, "Did you mean 50"),
        (PERCENT, 0.7, "Did you mean 70"),
        (PERCENT, 100, "erase every gene tree"),
        ("(Out,D,(C,(A,B)9/9/9/9)9/9/9/9);", 5, "--support-value"),
    ],
)
def test_a_threshold_on_the_wrong_scale_is_an_error(sources, threshold, cause):
    with pytest.raises(pn.InputError, match=cause):
        pn.read_loci(sources, outgroup="Out", collapse=threshold)


def test_edges_between_identical_sequences_resolve_nothing(run_nexus):
    tree = "(Out:0.1,D:0.02,((A:0.0,B:0.0):0.0000010,C:0.000001)90:0.01);"
    assert_all(pn.read_loci(tree, outgroup="Out"), "(Out,(D,(A,B,C)));")
    assert_all(pn.read_loci("(Out:0.1,(D:0.1,(A:0.1,B:0.1):0.1):0);"), "(Out,(D,(A,B)));")
    assert_all(pn.read_loci("(Out:0,(D:0,(A:0,B:0):0):0);"), "(Out,(D,(A,B)));")
    command = "DeepCoalCount_network n (all) %s;"
    counts = [
        run_nexus(command % b, [tree], "--outgroup", "Out", n="((((A,C),B),D),Out);").out
        for b in ("", "-b 50")
    ]
    assert [count.split()[-1] for count in counts] == ["1.0", "0.0"]


def test_one_gene_family_does_not_outvote_all_loci():
    copies = {name: "(" + ",".join(f"{name}.{n}" for n in range(9)) + ")" for name in "ABC"}
    text = "((A.0,B.0),C.0);" * 50 + "(({A},{C}),{B});".format(**copies)
    for normalize, tree in (({}, "((A,B),C);"), ({"normalize_alleles": False}, "((A,C),B);")):
        loci = pn.read_loci(text, species_separator=".", **normalize)
        assert pn.analyze(loci, 0, method="pseudo").chosen.network.same_topology(net(tree))


def test_copies_with_the_species_name_are_alleles():
    repeated, named = "(((A,A),B),(C,(A,D)));", "(((A.1,A.2),B),(C,(A.3,D)));"
    counts = pn.read_loci(named, species_separator=".").scorer.counts()
    assert np.array_equal(pn.read_loci(repeated).scorer.counts(), counts)
    with pytest.raises(pn.InputError, match="Duplicate node a1"):
        pn.read_loci("((a1,a1),(B,C));", taxon_map={"A": ["a1"], "B": ["B"], "C": ["C"]})


def test_species_that_the_loci_cannot_place():
    loci = pn.read_loci("(((A,B),C),D);" * 9 + "(A,Z);")
    assert loci.species == tuple("ABCD") and loci.record.species_left_out == ("Z",)
    with pytest.raises(pn.InputError, match="2 sets.*'A', 'B', 'C', 'Out'.*'X'"):
        pn.read_loci("(((A,B),C),Out);" * 5 + "(((X,Y),Z),Out);" * 5, outgroup="Out")
    with pytest.raises(pn.InputError, match="No tip is in two.*map"):
        pn.read_loci("((A_1,B_1),C_1);((A_2,B_2),C_2);")


def test_all_that_was_done_to_the_data_is_in_the_results(run):
    text = (
        "(Out,D,(C,(A,B)20)99);\n" * 50
        + "(D,C,(A,B)99);\n" * 9
        + "NA\n(Out,D,(C,(A,Stray)99)99);\n"
    )
    Path("genes.tre").write_text(text)
    outcome = run("infer", "genes.tre", "--outgroup", "Out", "--collapse", 50, "-k", 0)
    result = json.loads(Path("phylonet-results/result.json").read_text())
    assert result["changes"] == {
        "loci_without_tree": 1,
        "trees_without_outgroup": 9,
        "edges_weak": 50,
    }
    assert result["loci_per_species"]["Stray"] == 1 and "'Stray'" in outcome.out
    page = Path("phylonet-results/report.html").read_text()
    assert all(
        words in page for words in ("9 of 60 gene trees lack", "50 edges", "1 loci have no tree")
    )


def test_a_start_and_a_tree_to_root_on_are_rerooted_on_the_outgroup():
    text, written = "(A,B,(C,(D,Out)));" * 5 + "(A,B,(C,D));", net("(A,B,(C,(D,Out)));")
    rooted = net("((((A,B),C),D),Out);")
    assert pn.infer(
        text, 0, outgroup="Out", start=written, fix_start=True
    ).best.network.same_topology(rooted)
    assert topologies(pn.read_loci(text, outgroup="Out", root_on=written))[5].same_topology(
        net("(((A,B),C),D);")
    )


def test_every_function_that_takes_trees_takes_loci():
    text, alleles = "(((a,b),C),D);(((a,C),b),D);", {"A": ["a"], "B": ["b"], "C": ["C"], "D": ["D"]}
    loci, trees, tree = (
        pn.read_loci(text, taxon_map=alleles),
        pn.read_gene_trees(text),
        net("(((A:1,B:1):1,C:1):1,D:1);"),
    )
    for work in (
        lambda given, *m: [
            pn.score(tree, given, criterion=c, taxon_map=(*m, None)[0])
            for c in ("pseudo", "likelihood", "parsimony")
        ],
        lambda given, *m: pn.infer(given, 0, seed=1, taxon_map=(*m, None)[0]).best.score,
        lambda given, *m: pn.count_extra_lineages(tree, given, *m).total,
        lambda given, *m: pn.infer_mdc_tree(given, *m).to_newick(),
        lambda given, *m: pn.root_on_outgroup(given, ["A"], *m).to_newick(),
        lambda given, *m: pn.keep_taxa(given, ["A", "B", "C"], *m).to_newick(),
        lambda given, *m: pn.refine_polytomies(given, tree, *m).to_newick(),
        lambda given, *m: pn.root_on_species_tree(given, tree, *m).to_newick(),
    ):
        assert work(loci) == work(trees, alleles)
    assert pn.read_gene_trees(loci) is loci.trees and pn.read_loci(loci).species == loci.species


@pytest.mark.parametrize("criterion", ["pseudo", "likelihood", "parsimony"])
def test_resampling_takes_any_criterion_a_start_and_named_hybrids(criterion):
    truth = net("(((A:1,(B:1)#H1:0::0.6):2,(#H1:0::0.4,C:1):2):2,D:1);")
    trees = pn.simulate_gene_trees(truth, 100, seed=1)
    settings = pn.SearchSettings(
        1, runs=1, seed=1, start=truth.major_tree(), fix_start=True, hybrids=["B"]
    )
    for network in pn.bootstrap(trees, settings, 2, criterion=criterion)[1]:
        assert [network.taxa_below[node] for node in network.hybrids] == [{"B"}]
    assert pn.cross_validate(trees, settings, 3, criterion=criterion).suggested_k == 1


def test_a_folder_serves_one_job_and_replaces_no_input(run):
    Path("out").mkdir()
    Path("out/networks.nwk").write_text("(((A,B),C),D);" * 5)
    assert "overwrite the input" in run("infer", "out/networks.nwk", *QUICK, "--force").err
    Path("out/networks.nwk").rename("genes.tre")
    hold = "from phylonet_py.formats.files import exclusive_folder\n"
    hold += "with exclusive_folder('out'): input('held')"
    with subprocess.Popen(
        [sys.executable, "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        holder.stdout.read(4)
        assert "Another job" in run("infer", "genes.tre", *QUICK).err
        holder.kill()
    assert run("infer", "genes.tre", *QUICK).status == 0


def test_a_full_likelihood_that_cannot_be_done_is_refused_before_the_search(run):
    Path("genes.tre").write_text("((a,b,c,d,e,f,g,h,i,j,k,l,m),Out);" * 20)
    outcome = run("infer", "genes.tre", "--full-likelihood", *QUICK)
    assert outcome.status == 1 and "polytomy" in outcome.err and not Path("out").exists()

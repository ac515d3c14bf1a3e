"""The commands on extra lineages: PhyloNet's recorded output, and its faults put right."""

import pytest

from phylonet_py import Network
from tests.recorded import NEWICK, assert_same_output, cases

tree = Network.from_newick
MAP = "-a <A:a1,a2; B:b1; C:c1; D:d1>"


def printed_trees(outcome):
    assert outcome.status == 0, outcome.err
    return [tree(newick) for newick in NEWICK.findall(outcome.out)]


@cases("commands/deepcoalcount_tree*", "commands/infer_st_mdc*", "commands/processgt*")
def test_recorded_case(run, case):
    outcome = run(case)
    assert outcome.status == 0
    assert_same_output(outcome.out, case.with_suffix(".out").read_text())


def test_counts_follow_lengths(run_nexus):
    outcome = run_nexus("DeepCoalCount_tree {st} (gt1);", ["((A,C),B);"], st="((A:1,B:2)x:3,C);")
    assert "Species_Tree#1 = ((A:1.0:0.0,B:2.0:0.0)x:3.0:1.0,C:0.0):0.0;\n" in outcome.out


def test_fractions_of_weights_are_kept(run_nexus):
    genes = ["[&W 0.5] ((a1,c1),(a2,d1));"]
    outcome = run_nexus(f"DeepCoalCount_tree {{st}} (gt1) {MAP};", genes, st="((A,B),(C,D));")
    assert outcome.out.endswith("lineages: 1.5\n")


def test_a_cluster_with_all_tips_of_an_unrooted_tree_is_free(run_nexus):
    command = f"DeepCoalCount_tree {{st}} (gt1) -u {MAP};"
    outcome = run_nexus(command, ["(a1,a2,(b1,c1));"], st="(((A,B),C),D);")
    assert outcome.out.endswith("lineages: 0.0\n")


@pytest.mark.parametrize("command", ["DeepCoalCount_tree {st} (gt1);", "ProcessGT {st} {gt1};"])
def test_an_unknown_leaf_is_named_before_anything_runs(run_nexus, command):
    outcome = run_nexus(command, ["((A,Z),B);"], st="((A,B),C);")
    assert outcome.status != 0
    assert "Taxon 'Z'" in outcome.err
    assert "lineages" not in outcome.out


@pytest.mark.parametrize("command", ["Infer_ST_MDC", "Infer_ST_MDC_UR"])
@pytest.mark.parametrize("switches", ["", "-t 0", "-t 1", "-x"])
def test_a_remaining_polytomy_is_resolved(run_nexus, command, switches):
    (found,) = printed_trees(run_nexus(f"{command} (gt1) {switches};", ["((A,B),C,D,E,F);"]))
    assert len(found.edges) == 10


def test_exploring_three_species_with_real_totals(run_nexus):
    genes = ["[&W 0.75] ((A,B),C);", "[&W 0.5] ((A,C),B);"]
    outcome = run_nexus("Infer_ST_MDC (all) -e 50;", genes)
    assert [line.split(":")[1] for line in outcome.out.splitlines()[3::2]] == ["0.5", "0.75"]


def test_weak_edges_do_not_vote(run_nexus):
    genes = ["((A,C):1:20,B);", "((A,C):1:20,B);", "((A,B):1:90,C);"]
    (found,) = printed_trees(run_nexus("Infer_ST_MDC (all) -b 50;", genes))
    assert found.same_topology(tree("((A,B),C);"))


def test_each_species_tree_starts_from_the_input(run_nexus):
    outcome = run_nexus("ProcessGT {s,t} {gt1};", ["(A,B,C);"], s="((A,B),C);", t="((A,C),B);")
    first, refined_first, second, refined_second = printed_trees(outcome)
    assert refined_first.same_topology(first)
    assert refined_second.same_topology(second)


@pytest.mark.parametrize("listed", ["{gt1,gt2}", "(gt1,gt2)", "{gt1-gt2}", "{all}"])
def test_processed_trees_keep_their_order(run_nexus, listed):
    genes = ["[&W 2] ((A,C)90,B);", "(A,(B,C)x);"]
    outcome = run_nexus(f"ProcessGT {{s}} {listed};", genes, s="((A,B),C);")
    assert outcome.out.endswith("gene trees:\n((A,C),B);\n(A,(B,C));\n")


def test_processgt_refuses_unknown_switches(run_nexus):
    outcome = run_nexus("ProcessGT {s} {gt1} -z;", ["(A,B,C);"], s="((A,B),C);")
    assert outcome.status != 0
    assert "Unknown switch -z" in outcome.err


def test_printed_trees_go_to_nexus_out(run_nexus, tmp_path):
    commands = "DeepCoalCount_tree {s} (gt1); Infer_ST_MDC_UR (gt1); ProcessGT {s} {gt1};"
    outcome = run_nexus(f"Nexus_Out out.trees; {commands}", ["((A,C),B);"], s="((A,B),C);")
    written = NEWICK.findall((tmp_path / "out.trees").read_text())
    assert len(written) == 4
    assert written == NEWICK.findall(outcome.out)


def test_root_on_needs_a_rooted_species_tree(run_nexus, tmp_path):
    arguments = ("Infer_ST_MDC (gt1);", ["(A,B,(C,D));"], "--root-on", "species.tre")
    (tmp_path / "species.tre").write_text("(((A,B),C),D);")
    assert printed_trees(run_nexus(*arguments))[0].same_topology(tree("(((A,B),C),D);"))
    (tmp_path / "species.tre").write_text("((A,B),C,D);")
    outcome = run_nexus(*arguments)
    assert outcome.status != 0
    assert "must itself be rooted" in outcome.err

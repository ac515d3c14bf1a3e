import itertools
import random

import pytest

from phylonet_py import LimitError, Network, clusters, displayed_trees, tripartitions
from tests.generators import random_network
from tests.recorded import CASES, NEWICK, assert_same_network, cases

WITH_NUMBERS = "((A:2,(B:1:90)#H1:1:80:0.3):1:95,(#H1:0.5:80:0.7,C:1.5):1.5);"


def clades(tree):
    return frozenset(tree.taxa_below)


def reachable(edges, start):
    seen = {start}
    for edge in sorted(edges, key=lambda edge: edge.parent):
        if edge.parent in seen:
            seen.add(edge.child)
    return seen


def taxa_reached(network, edges, start):
    return frozenset(network.labels[n] for n in reachable(edges, start) & set(network.leaves))


def assert_same_trees(ours, theirs):
    ours, theirs = ([*map(Network.from_newick, NEWICK.findall(text))] for text in (ours, theirs))
    assert len(ours) == len(theirs)
    for tree in theirs:
        assert_same_network(next(mine for mine in ours if mine.same_topology(tree)), tree)


@cases("commands/charnet-*")
def test_recorded_cases(run, case):
    def fields(block):
        return sorted([sorted(f.split()) for f in line.split(";")] for line in block.split("\n"))

    recorded = case.with_suffix(".out").read_text()
    for ours, theirs in zip(run(case).out.split("\n\n"), recorded.split("\n\n"), strict=True):
        assert_same_trees(ours, theirs)
        assert fields(NEWICK.sub("", ours)) == fields(NEWICK.sub("", theirs))


@pytest.mark.parametrize("seed", range(25))
def test_against_the_definitions(seed):
    rng = random.Random(seed)
    network = random_network(rng, rng.randint(3, 7), rng.randint(0, 4))
    nodes, everything = range(len(network.labels)), frozenset(network.taxa)
    topologies = {
        frozenset(taxa_reached(network, kept, node) for node in nodes) - {frozenset()}
        for kept in itertools.product(*network.edges_above[1:])
    }
    trees = displayed_trees(network)
    assert len(trees) == len(topologies)
    assert set(map(clades, trees)) == topologies
    assert_same_network(trees[0], network.major_tree())
    proper = {clade for tree in topologies for clade in tree if 1 < len(clade) < len(everything)}
    assert set(clusters(network)) == proper

    expected = set()
    for node in set(nodes) - {0, *network.leaves}:
        around = taxa_reached(network, [e for e in network.edges if e.child != node], 0)
        below = network.taxa_below[node]
        expected.add((below - around, below & around, everything - below))
    assert set(tripartitions(network)) == expected


def test_multiplicity_does_not_depend_on_the_order_of_children():
    one = Network.from_newick("((C,((A)#H2)#H1),(B,(#H2,#H1)));")
    other = Network.from_newick("((B,(((A)#H2)#H1,#H2)),(C,#H1));")
    assert tripartitions(one) == tripartitions(other)


def test_displayed_trees_convert_to_ete3():
    major, minor = (tree.to_ete3() for tree in displayed_trees(Network.from_newick(WITH_NUMBERS)))
    assert major.get_distance("B", "C") == 3.0
    assert minor.get_distance("A", "B") == 4.0


def test_inheritance_probabilities_and_supports_are_accepted(run_nexus):
    assert_same_trees(
        run_nexus("Charnet net -m TREE;", net=WITH_NUMBERS).out,
        "(A:3.0,(B:1.5,C:1.5):1.5); ((A:2.0,B:2.0):1.0,C:3.0);",
    )


def test_a_leaf_that_is_a_reticulation_keeps_its_name(run_nexus):
    out = run_nexus("Charnet net -m cluster;", net="((A,B#H1),(B#H1,'C c'));").out
    assert out.splitlines()[2:] == ["A B", "B 'C c'"]


def test_too_many_reticulations_are_refused_before_anything_runs(run_nexus):
    network = random_network(random.Random(0), 30, 17)
    with pytest.raises(LimitError, match="16 reticulations"):
        displayed_trees(network)
    outcome = run_nexus("Charnet net -m tri; Charnet net -m cluster;", net=network.to_newick())
    assert (outcome.status, outcome.out) == (1, "")
    assert run_nexus("Charnet net -m tri;", net=network.to_newick()).status == 0


@pytest.mark.parametrize(
    ("switches", "message"), [("", "needs the switch -m"), ("-m x", "Expected tree, cluster, tri")]
)
def test_the_method_is_required(run_nexus, switches, message):
    assert message in run_nexus(f"Charnet net {switches};", net=WITH_NUMBERS).err


def test_nexus_out_collects_trees_until_the_next_one(run_nexus, tmp_path):
    commands = """Nexus_Out one; Charnet tree -m tree; SimGTinNetwork net 2; charnet tree -m tree;
                  Nexus_Out two; Charnet tree -m cluster;"""
    outcome = run_nexus(commands, net=WITH_NUMBERS, tree="((A,B),C);")
    assert outcome.out.startswith("\nNexus_Out one\n\nCharnet tree -m tree\n((A,B),C);\n")
    assert (tmp_path / "one").read_text() == (
        "#NEXUS\n\nBEGIN TREES;\n\n2_Charnet_1 = ((A,B),C);\n4_charnet_1 = ((A,B),C);\n\nEND;"
    )
    assert (tmp_path / "two").read_text() == "#NEXUS\n\nBEGIN TREES;\n\nEND;"


def test_nexus_out_leaves_its_file_alone_if_nothing_runs(run_nexus, tmp_path):
    (tmp_path / "kept").write_text("earlier")
    assert run_nexus("Nexus_Out kept; Charnet nothing -m tree;").status == 1
    assert (tmp_path / "kept").read_text() == "earlier"
    assert "is the input file" in run_nexus("Nexus_Out input.nex;").err


def test_nexus_out_recorded_case(run, tmp_path):
    case = CASES / "commands/nexus_out-two-commands.nex"
    printed = run(case).out
    written = (tmp_path / "nexus_out-two-commands.trees").read_text()
    for ours, suffix in ((printed, ".out"), (written, ".written")):
        theirs = case.with_suffix(suffix).read_text()
        assert NEWICK.sub("", ours) == NEWICK.sub("", theirs)
        assert len(NEWICK.findall(ours)) == 3
        assert_same_trees(*(NEWICK.findall(text)[2] for text in (ours, theirs)))
        assert_same_trees(*(" ".join(NEWICK.findall(text)[:2]) for text in (ours, theirs)))

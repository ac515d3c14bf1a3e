"""Forms that pipelines really give to InferNetwork_MPL."""

import re

import pytest

from phylonet_py import Network

TREES = [
    *["((((Rosa,Lutea),Nigra),Viridis),Out);"] * 4,
    *["(((Rosa,(Lutea,Nigra)),Viridis),Out);"] * 3,
    "((((Rosa,Nigra),Lutea),Viridis),Out);",
    "(((Rosa,Lutea),(Nigra,Viridis)),Out);",
]
NAMES = ["Rosa", "Lutea", "Nigra", "Viridis", "Out"]


@pytest.fixture
def infer(run_nexus):
    def infer(switches="", trees=TREES, *arguments, **networks):
        command = f"InferNetwork_MPL (all) 1 -x 2 -n 1 -rs 1 {switches};"
        return run_nexus(command, trees, *arguments, **networks)

    return infer


def best(outcome):
    assert outcome.status == 0, outcome.err
    found = re.search(r"Network #1:\n(.*)\nTotal log probability: (.*)", outcome.out)
    return Network.from_newick(found[1]), pytest.approx(float(found[2]), rel=1e-6)


def assert_same_result(one, other):
    assert best(one)[0].same_topology(best(other)[0])
    assert best(one)[1].expected == best(other)[1]


def renamed(names):
    new = dict(zip(NAMES, names, strict=True))
    return [re.sub(r"\w+", lambda name: new[name[0]], tree) for tree in TREES]


@pytest.mark.parametrize("field", ["{}:0.1", ":0.1:{}", "12.5/{}:0.1", ":0.1[{}]"])
def test_support_in_any_place_collapses_the_same_edges(infer, field):
    weak, strong = field.format(20), field.format(90)
    marked = f"((((Rosa,Viridis){weak},Nigra){strong},Lutea){strong},Out);"
    collapsed = "(((Rosa,Viridis,Nigra),Lutea),Out);"
    assert_same_result(infer("-b 50", [*TREES, marked]), infer("", [*TREES, collapsed]))


def test_a_weight_counts_as_repeats(infer):
    weighted = [f"[&W {TREES.count(tree)}] {tree}" for tree in dict.fromkeys(TREES)]
    assert_same_result(infer("", weighted), infer())


def test_a_map_over_several_lines_with_odd_tip_names(infer):
    tips = ["MZ-4-1", "09c.2", "herb_x-7", "5120", "o"]
    entries = ";\n ".join(f"{species}: {tip}" for species, tip in zip(NAMES, tips, strict=True))
    assert_same_result(infer(f"-a < {entries} >", renamed(tips)), infer())


def test_a_tip_missing_from_the_map_is_named_with_a_tree(infer):
    entries = ";".join(f"{name}:{name}" for name in NAMES)
    outcome = infer(f"-a <{entries}>", [*TREES, "((Rosa,r2),Out);"])
    assert (outcome.status, outcome.out) == (1, "")
    assert "Tip 'r2' of tree gt10 (input.nex, line 14) is not in the taxon map." in outcome.err


def test_quoted_names_are_quoted_in_every_newick(infer):
    outcome = infer("-di", renamed(["'R. alba (south)'", "'l''ami'", "N", "V", "Out"]))
    printed = re.findall(r"\(.*;$", outcome.out, re.MULTILINE)
    assert len(printed) == 4
    for newick in printed:
        assert set(Network.from_newick(newick).taxa) == {
            "R. alba (south)",
            "l'ami",
            "N",
            "V",
            "Out",
        }


def test_an_outgroup_roots_unrooted_trees_without_editing_the_file(infer):
    unrooted = [tree[1:].replace("),Out)", ",Out)") for tree in TREES]
    assert "look unrooted" in infer("", unrooted).err
    rooted = best(infer("", unrooted, "--outgroup", "Out"))
    assert rooted[1].expected == best(infer("", TREES, "--outgroup", "Out"))[1]
    assert "marked unrooted" in infer("", [f"[&U] {tree}" for tree in unrooted]).err


def test_a_name_after_di_leaves_the_result_on_stdout(infer, tmp_path):
    outcome = infer("-di found.txt")
    assert "Visualize in Dendroscope : " in outcome.out
    assert "'found.txt' right after -di is ignored" in outcome.err
    assert not (tmp_path / "found.txt").exists()
    assert infer("-di -pl 1 found.txt").out.endswith(f"output to {tmp_path / 'found.txt'}\n")
    assert (tmp_path / "found.txt").read_text().startswith("\nInferred Network #1:\n")


def test_a_switch_without_its_dash(infer):
    assert (
        "'o' is neither a switch nor a value, and is ignored; did you mean -o?"
        in infer("o -di").err
    )
    assert "'di' is taken as the name of the result file; did you mean -di?" in infer("di").err


def test_a_start_tree_with_a_taxon_that_has_no_data(infer):
    outcome = infer("-s start", start="(((Rosa,Extra),(Lutea,Nigra)),(Viridis,Out));")
    assert sorted(best(outcome)[0].taxa) == sorted(NAMES)
    assert "'Extra': in no gene tree" in outcome.err


def test_trees_without_information_are_counted(infer):
    outcome = infer("", [*TREES, "(Rosa,Out);", "(Rosa,Lutea,Nigra);", "((Rosa,Lutea),Out);"])
    assert "2 of 12 gene trees carry no information" in outcome.err


def test_trees_of_weight_zero_alone_are_refused(infer):
    outcome = infer("", [f"[&W 0] {tree}" for tree in TREES])
    assert (outcome.status, outcome.out) == (1, "")
    assert "weight above 0" in outcome.err

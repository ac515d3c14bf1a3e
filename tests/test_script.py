"""The NEXUS dialect, and how a command's parameters are read."""

import pytest

from phylonet_py.commands.script import Script
from phylonet_py.commands.script_options import ScriptOptions

TREES = ["(((A,B),C),D);", "(((A,C),B),D);", "((A,B),(C,D));", "(((A,B),C),D);", "((A,D),(B,C));"]
SPECIES = "(((A,B),C),D);"
CLEAN = """#NEXUS
BEGIN TREES;
Tree gt1 = [&W 0.5] (((A,C),B),D);
Tree gt2 = ((A,B),(C,D));
END;
BEGIN NETWORKS;
Network st = (((A,B),C),D);
END;
BEGIN PHYLONET;
DeepCoalCount_network st (gt1,gt2) -a <A:A; B:B; C:C; D:D>;
END;
"""


@pytest.fixture
def count(run_nexus):
    def count(parameters, trees=TREES, *arguments):
        return run_nexus(f"DeepCoalCount_network st {parameters};", trees, *arguments, st=SPECIES)

    return count


@pytest.fixture
def run_text(run, tmp_path):
    def run_text(text):
        (tmp_path / "text.nex").write_bytes(text.encode())
        return run("text.nex")

    return run_text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("#NEXUS", "\ufeff\n#nexus"),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "\n\n \t"),
        (" ", "\N{NO-BREAK SPACE}"),
        ("(", "( "),
        ("END;", "endblock;"),
        (";\nEND", ";;\nEND"),
        ("BEGIN", "[a [nested] comment; it's\nlong] begin"),
        ("Tree gt1 = ", "UTREE * 'gt1'="),
        ("[&W 0.5]", "[&R] [&W 0.5]"),
        ("D:D>", "D:D;>"),
        ("Deep", "result = Deep"),
        ("Tree gt1 = [&W 0.5] (((A,C)", "Translate 1 A, 2 'C'; Tree gt1 = [&W 0.5] (((1,2)"),
        ("#NEXUS", "#NEXUS BEGIN DATA; FORMAT MISSING=? GAP=-; MATRIX 'a;b' AC-? b' A; END;"),
        ("Tree gt2", "END; BEGIN SETS; charset a = 1-9\\3; END; BEGIN TREES; Tree gt2"),
    ],
)
def test_ways_of_writing_the_same_file(run_text, old, new):
    clean = run_text(CLEAN)
    assert clean.out.endswith("Total number of extra lineages: 1.5\n")
    assert run_text(CLEAN.replace(old, new)) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("D:D>;", "D:D>", "[11,1]: Expected a parameter or the ';' that ends the command"),
        ("(C,D));", "(C,D))", "or a ';' before its END"),
        ("B),D);\nTree", "B),D)\nTree", "Expected ';' at the end of the tree"),
        ("END;\nBEGIN NET", "BEGIN NET", "[5,1]: Expected END; to close the TREES block"),
        ("Tree gt2", "gt2", "Expected 'Tree NAME = (...);' or END;, found 'gt2'"),
        ("(gt1,gt2)", "(gt1 gt2)", "Expected ',' or ')', found 'gt2'"),
        ("(gt1,gt2)", "gt1", "Expected identifier list or set list, found identifier."),
        ("(gt1,gt2)", "({gt1},{gt2})", "takes no set list"),
        ("st (", "ST (", "Unknown identifier 'ST'. Did you mean 'st'?"),
        ("st = ", "st = [&U]", "Networks may not be unrooted."),
        ("st = ", "gt1 = ", "Duplicate identifier 'gt1'."),
        ("B:B", "A:B", "Species 'A' is in the taxa map twice."),
        ("B:B", "B:B,A", "Allele 'A' is listed under both 'A' and 'B'."),
        ("B:B", "B:b", "Only in the gene trees: 'B'. Only in the map: 'b'."),
        ("B:B", "X:B", "Only in the gene trees: 'X'. Only in the"),
        ("-a", "\N{EN DASH}a", "typographic dash"),
        ("_network", "_netwrk", "Did you mean 'DeepCoalCount_network'?"),
        ("DeepCoalCount_network", "MCMC_SEQ", "MCMC_SEQ is not supported"),
    ],
)
def test_a_mistake_is_named_with_its_place(run_text, old, new, message):
    outcome = run_text(CLEAN.replace(old, new))
    assert (outcome.status, outcome.out) == (1, "")
    assert outcome.err.startswith("Error at [")
    assert message in outcome.err


@pytest.mark.parametrize(
    ("typed", "echoed"),
    [
        ("(ALL)", "(gt5, gt4, gt3, gt2, gt1)"),
        ("(gt1-gt2,gt5,gt3-gt4)", "(gt2, gt1, gt5, gt4, gt3)"),
        ("(gt2,gt2)", "(gt2, gt2)"),
        ("(gt1) -M MUL", "(gt1) -M MUL"),
    ],
)
def test_lists_expand_as_in_phylonet(count, typed, echoed):
    assert count(typed).out.splitlines()[1] == f"DeepCoalCount_network st {echoed}"


@pytest.mark.parametrize(
    ("items", "names"),
    [
        (["gt08-gt10"], ["gt10", "gt09", "gt08"]),
        (["1-2"], ["2", "1"]),
        (["gt-a"], ["gt-a"]),
        (["g1-g2"], ["g1-g2"]),
        (["gt10-gt08"], ["gt10-gt08"]),
    ],
)
def test_ranges_and_names_that_look_like_them(tmp_path, items, names):
    trees = "".join(f"Tree {n} = (A,B);" for n in ["gt08", "gt09", "gt10", 1, 2, "gt-a", "g1-g2"])
    (tmp_path / "s.nex").write_text(f"#NEXUS BEGIN TREES; {trees} END;")
    assert Script(tmp_path / "s.nex", ScriptOptions()).expand(items, 7) == names


def test_a_huge_range_ends_at_the_first_missing_tree(count):
    assert "Unknown identifier 'gt6'." in count("(gt1-gt999999999)").err


def test_all_means_the_trees_above_the_block(run_text):
    text = CLEAN.replace("gt1,gt2", "all") + "BEGIN TREES; Tree late = (A,B); END;"
    assert "(gt2, gt1)" in run_text(text).out


def test_a_map_may_have_one_species(run_nexus):
    outcome = run_nexus("DeepCoalCount_network st (all) -a <A:a,b>;", ["(a,b);"], st=SPECIES)
    assert outcome.out.endswith(": 0.0\n")


@pytest.mark.parametrize(("typed", "name"), [("out.txt", "out.txt"), ('"o 2.txt"', "o 2.txt")])
def test_a_result_file_holds_exactly_the_result(count, tmp_path, typed, name):
    (tmp_path / name).write_text("an earlier and longer result" * 9)
    assert count(f"(gt2) {typed}").out.endswith(f"\nWriting output to {tmp_path / name}\n")
    assert (tmp_path / name).read_text() == "\nTotal number of extra lineages: 1.0"


@pytest.mark.parametrize("name", ["missing/out.txt", ".", '""', "x" * 300, "input.nex"])
def test_a_result_file_that_cannot_be_written_stops_everything(run_nexus, name):
    outcome = run_nexus(f"Charnet st -m tri; Charnet st -m tri {name};", st=SPECIES)
    assert (outcome.status, outcome.out) == (1, "")
    assert "file" in outcome.err


def test_the_value_of_a_last_switch_names_no_file(count, tmp_path):
    assert count("(all) -b 50", ["(((A,C)10,B)90,D);"]).out.endswith(": 0.0\n")
    assert [path.name for path in tmp_path.iterdir()] == ["input.nex"]


def test_a_threshold_of_100_does_nothing_and_says_so(count):
    outcome = count("(all) -b 100", ["(((A,C)10,B)90,D);"])
    assert outcome.out.endswith(": 1.0\n")
    assert "collapses nothing" in outcome.err


def test_which_of_two_supports_is_used(count):
    trees = ["(((A,C)90/10,B),D);"]
    last, first = count("(all) -b 50", trees), count("(all) -b 50", trees, "--support-value=first")
    assert (last.out[-4:], first.out[-4:]) == ("0.0\n", "1.0\n")
    assert "the last is used" in last.err


def test_unrooted_trees_are_pointed_out_and_can_be_rooted(count):
    written = count("(all)", ["(A,B,(C,D));"])
    assert written.out.endswith(": 1.0\n")
    assert "look unrooted" in written.err
    rooted = count("(all)", ["(A,B,(C,D));"], "--outgroup", "D")
    assert (rooted.out[-4:], rooted.err) == ("0.0\n", "")


def test_a_missing_file(run):
    assert run("none.nex") == (1, "", "phylonet-py: error: No such file 'none.nex'\n")


def test_a_newick_file_in_place_of_a_script_is_pointed_to_infer(run, tmp_path):
    (tmp_path / "genes.tre").write_text("((A,B),C);")
    status, _, err = run("genes.tre")
    assert status == 1
    assert "phylonet-py infer" in err

import gzip
import math
import random
import struct

import numpy as np
import pytest

from phylonet_py import InputError, LimitError, Network, read_gene_trees, read_networks
from phylonet_py.model.numbers import java_double
from tests.generators import random_network, random_tree, taxon_names
from tests.recorded import assert_same_network

parse = Network.from_newick
AWKWARD_NAMES = ["a b", "it's", "(x)", "a,b;", "#H1", "[c]", "é:1", '<b>&"x', '"q"', "=1+1", "007"]


def trees_of(source, **options):
    return read_gene_trees(source, keep_lengths=True, **options).to_newick()


def caterpillar(tips):
    return "(" * (tips - 1) + "t0" + "".join(f",t{tip})" for tip in range(1, tips)) + ";"


@pytest.mark.parametrize("seed", range(40))
def test_a_written_network_reads_back_the_same(seed):
    rng = random.Random(seed)
    drawn = random_network(rng, rng.randint(2, 11), rng.randint(0, 5))
    names = dict(zip(drawn.taxa, AWKWARD_NAMES, strict=False))
    edges = [
        edge._replace(
            length=rng.choice([None, 0.0, edge.length * 10.0 ** rng.randint(-12, 12)]),
            support=rng.choice([None, 87.5]),
        )
        for edge in drawn.edges
    ]
    network = Network([names.get(label, rng.choice(["", "I 1"])) for label in drawn.labels], edges)
    text = network.to_newick()
    assert_same_network(parse(text), network)
    assert parse(text).to_newick() == text


@pytest.mark.parametrize("seed", range(10))
def test_the_two_writers_agree(seed):
    rng = random.Random(seed)
    tree = parse(random_tree(rng, taxon_names(9), 0.3))
    labels = [AWKWARD_NAMES[int(label[1:])] if label else "" for label in tree.labels]
    edges = [
        edge._replace(length=rng.choice([None, 1e-5, 2.5]), support=rng.choice([None, 50.0]))
        for edge in tree.edges
    ]
    trees = read_gene_trees(Network(labels, edges), keep_lengths=True)
    assert trees[0].labels == tuple(labels)
    for numbers in (True, False):
        assert trees.to_newick(numbers=numbers) == [trees[0].to_newick(numbers=numbers)]


@pytest.mark.parametrize(
    "text",
    [
        "1.0",
        "0.001",
        "9999999.0",
        "9.0E-4",
        "1.0E7",
        "1.2345678E7",
        "-1.1658187997795977E7",
        "0.0",
        "-0.0",
        "100.0",
        "1.0E-10",
        "1.7976931348623157E308",
        "0.30000000000000004",
        "-Infinity",
        "Infinity",
        "NaN",
    ],
)
def test_numbers_are_spelled_as_in_java(text):
    assert java_double(float(text)) == java_double(np.float64(text)) == text


def test_any_double_survives_its_spelling():
    values = struct.unpack("2000d", random.Random(0).randbytes(16000))
    assert all(float(java_double(value)) == value for value in values if not math.isnan(value))


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("'A x'", "A x"),
        ("'it''s'", "it's"),
        ('"A x"', "A x"),
        ("gi|12|x", "gi|12|x"),
        ("a/b+c", "a/b+c"),
        ("Ab.cd_e", "Ab.cd_e"),
        ("A1.x", "A1.x"),
        ("Müller", "Müller"),
        ("Mu\N{COMBINING DIAERESIS}ller", "Müller"),
    ],
)
def test_names_that_phylonet_misreads(written, name):
    text = f"(({written},B),C);"
    assert read_gene_trees(text).taxa == parse(text).taxa == (name, "B", "C")


@pytest.mark.parametrize(
    ("text", "value"),
    [("1E+2", 100), ("1.", 1), (".5", 0.5), ("00.7", 0.7), ("7E-1", 0.7), ("-2", -2), ("+3", 3)],
)
def test_spellings_of_a_length(text, value):
    assert parse(f"(A:{text},B);").edges[0].length == value


@pytest.mark.parametrize(
    ("tags", "weight"),
    [
        ("[&W 1/2]", 0.5),
        ("[&W 5e-1]", 0.5),
        ("[&W0.5]", 0.5),
        ("[&W 0.5 ]", 0.5),
        ("[&w 2.]", 2),
        ("[&R] [&W 0.5]", 0.5),
        ("[&W 0]", 0),
        ("[&Wobble=3] [W 3]", 1),
    ],
)
def test_weights(tags, weight):
    assert read_gene_trees(f"{tags} ((A,B),C);").weights.tolist() == [weight]


@pytest.mark.parametrize("weight", ["NaN", "-1", "inf", "1/0", "0,5", "", "1e999"])
def test_a_bad_weight_is_refused(weight):
    with pytest.raises(InputError, match=r"\[2,\d+\].*must be a number, zero or more. See tree 2"):
        read_gene_trees(f"((A,B),C);\n[&W {weight}] ((A,B),C);")


BEAST = """#NEXUS
Begin taxa; Dimensions ntax=4; Taxlabels A B C 'D'; End;
Begin trees;
  Translate 1 A, 2 B, 3 C, 4 'D'
;
tree STATE_0 [&lnP=-1.5,joint=-2] = [&R] ((1[&rate=1.0]:1,2:1)
[&height_95%_HPD={0.1,0.3},posterior=0.5]:0.5,3:1,4:[&rate=0.3]1);
End;"""
MRBAYES = """#NEXUS
[ID: 123]
begin trees;
   translate 1 A, 2 B, 3 C, 4 D;
   tree con_50_majrule = [&U] ((1[&prob=1.0e+00]:1.0e+00[&length_mean=1.1],2:1)
   [&prob=5.0e-01,prob_stddev=0.1,prob(percent)="50"]:5.0e-01[&length_mean=0.4],3:1,4:1);
end;"""


@pytest.mark.parametrize(
    "text",
    [
        "((A:1,B:1)0.5:0.5,C:1,D:1);",
        "((A:1,B:1)88.1/0.5:0.5,C:1,D:1);",
        "((A:1,B:1)/0.5:0.5,C:1,D:1):0.0;",
        "((A:1,B:1):0.5[0.5],C:1,D:1);",
        "((A:1,B:1)n7:0.5:0.5,C:1,D:1)root;",
        "((A:1,B:1):0.5[&&NHX:S=x:B=0.5],C:1,D:1);",
        "(((A:1,B:1)'0.5':0.25):0.25,C:1,(D:0.5):0.5);",
        "\ufeff\r\n( ( A : 1 ,\tB:1 ) 0.5 :0.5,\r\n C:1 [a [nested] note; it's],D:1 )\r\n",
        BEAST,
        MRBAYES,
    ],
)
@pytest.mark.parametrize("suffix", [".tre", ".tre.gz"])
def test_the_forms_that_programs_write(tmp_path, text, suffix):
    path = tmp_path / f"genes{suffix}"
    path.write_bytes(gzip.compress(text.encode()) if "gz" in suffix else text.encode())
    assert trees_of(path) == ["((A:1.0,B:1.0):0.5:0.5,C:1.0,D:1.0);"]


def test_the_first_of_two_supports_on_request():
    assert trees_of("((A,B)88.1/95,C,D);", support_value="first") == ["((A,B)::88.1,C,D);"]
    with pytest.raises(InputError, match="'first' or 'last'"):
        trees_of("(A,B);", support_value="second")


def test_sources_of_every_kind_join(tmp_path):
    (tmp_path / "one.nex").write_text(MRBAYES + "\n" + BEAST)
    tree = parse("((A,1),C);")
    trees = read_gene_trees([tmp_path / "one.nex", "((1,B),C)", tree, tree.to_ete3()])
    assert trees.to_newick(numbers=False) == [
        *["((A,B),C,D);"] * 2,
        "((1,B),C);",
        *["((A,1),C);"] * 2,
    ]
    assert trees.unrooted.tolist() == [True, False, False, False, False]
    assert trees.describe(1) == f"tree STATE_0 ({tmp_path / 'one.nex'}, line 13)"


def test_tokens_may_straddle_the_chunks_of_a_large_file():
    tree = "(('é é':0.125,B[note]:1e-3)95:2,C,D);"
    for shift in range(0, len(tree), 3):
        text = " " * (2**20 - shift) + tree * 2
        assert trees_of(text) == ["(('é é':0.125,B:0.001):2.0:95.0,C,D);"] * 2


def test_a_caterpillar_of_5000_tips():
    text = caterpillar(5000)
    assert trees_of(text) == [text]
    network = parse(text)
    assert network.major_tree().to_newick() == text
    assert network.same_topology(read_gene_trees(text)[0])


@pytest.mark.parametrize("read", [parse, read_gene_trees])
def test_a_million_nested_parentheses(read):
    with pytest.raises(LimitError, match="nodes in one tree"):
        read("(" * 10**6 + "A" + ")" * 10**6 + ";")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("((A,B),A);", r"\[1,8\]: Duplicate node A.* See tree 1"),
        ("((A,B),C);\n((A,B),C;", r"\[2,9\]: Unbalanced parentheses: missing '\)'"),
        ("((A,B),C));", r"missing '\('"),
        ("((A,B),C)\n((A,B),C)\n", r"\[2,1\]: Expected ';'"),
        ("((A,B),C);\n((A,", "the end of the text"),
        ("((Poa alba,B),C);", "A name with a space needs single quotes"),
        ("((A,),C);", "A leaf has no name"),
        ("((A#1,B),C);", "A name with '#' needs quotes"),
        ("(('A,B),C);", "quote is not closed"),
        ("((A[,B),C);", "comment has no closing"),
        ("((A:1x,B),C);", "Branch length '1x'"),
        ("gene1\n((A,B),C);", "Expected a tree in parentheses, found 'gene1'"),
        (">seq1\nACGT\n", "found '>seq1'"),
        ("", "No trees in"),
        ("#NEXUS\nbegin trees; translate 1 Poa alba; end;", "needs quotes"),
        ("#NEXUS\nbegin trees; translate 1 A, 2 A; tree t = (1,2); end;", "Duplicate node A"),
        ("#NEXUS\nbegin trees; tree t = (A,B);", "END; to close the trees block"),
    ],
)
def test_a_bad_tree_file_names_the_place_and_the_cause(tmp_path, text, message):
    (tmp_path / "bad.tre").write_text(text)
    with pytest.raises(InputError, match=message) as caught:
        read_gene_trees(tmp_path / "bad.tre")
    assert "bad.tre" in str(caught.value)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.tre", "(A,B);".encode("utf-16"), "not UTF-8"),
        ("t.tre", "(A,B);".encode("utf-16-le"), "not UTF-8"),
        ("t.tre", "(é,B);".encode("latin-1"), "not UTF-8"),
        ("t.tre", gzip.compress(b"(A,B);"), "name it .gz"),
        ("t.gz", gzip.compress(b"(A,B);")[:-9], "Cannot read"),
    ],
    ids=["utf-16", "utf-16 unmarked", "latin-1", "unnamed gzip", "cut gzip"],
)
def test_bytes_that_are_no_text(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_gene_trees(tmp_path / name)


@pytest.mark.parametrize(
    "text",
    [
        "((A,#H7:::0.25),((B)#H7:::0.75,C));",
        "((A,(B)#LGT1:::0.25),(#LGT1:::0.75,C));",
        "((A,(B)X#1:::0.25),(X#R1:::0.75,C));",
        "((A,B#H1:::0.25),(B#H1:::0.75,C));",
        "((A,'B'#H1:::0.25),(#H1:::0.75,C));",
    ],
)
def test_spellings_of_a_reticulation(text):
    assert parse(text).to_newick(inner_labels=False) == "((A,#H1:::0.25),((B)#H1:::0.75,C));"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("((A,(B,#H2)#H1),((C,#H1)#H2,D));", "directed cycle"),
        ("(A,(B,#H1)#H1);", "directed cycle"),
        ("((A,#H1),B)#H1;", "directed cycle"),
        ("((A,(B)#H1),C);", "#H1 appears once"),
        ("((A,(B)#H1),(C)#H1);", "Exactly one occurrence"),
        ("((A,(B)#Q1),#Q1);", "Hybrid node type 'Q' is unknown"),
        ("((A,B),A);", "Duplicate node A"),
        ("((A,(B)X#H1:::0.5),X#H1,X#H1);", "Node X's parents' do not all contain probabilities"),
        ("((A::-1,B),C);", "Support must be between zero and a hundred"),
        ("(A,B); (A,C);", "Expected one network"),
    ],
)
def test_a_bad_network(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_the_tolerance_on_gammas(tmp_path):
    assert parse("((A,(B)#H1:::0.333),#H1:::0.666);").reticulations == 1
    (tmp_path / "n").write_text("((A,(B)#H1:::0.33),#H1:::0.66);\n(A,B);\n")
    assert len(read_networks(tmp_path / "n", 0.02)) == 2
    with pytest.raises(InputError, match="tolerance of 0.001. Found 0.99"):
        read_networks(tmp_path / "n")


def test_names_that_differ_by_a_slip_are_pointed_out(caplog):
    read_gene_trees("((A_1_1,A_11),B); ((Poa_alba,B),C); (('poa alba',B),C);")
    assert caplog.messages == [
        "names that look alike count as different tips: 'Poa_alba', 'poa alba'"
    ]

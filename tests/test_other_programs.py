"""Trees, networks and maps as other programs and people write them."""

import random

import ete3
import pytest

from phylonet_py import InputError, Network, read_gene_trees, read_networks, read_taxon_map
from phylonet_py.errors import did_you_mean, name_list
from tests.generators import random_network

parse = Network.from_newick
NETWORK = "((A,(B)#H1:::0.8),(#H1:::0.2,C));"
TIPS = ["a1", "a2", "b1", "c1"]
MAP = {"A": ["a1", "a2"], "B": ["b1"], "C": ["c1"]}


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "file").write_text(text, encoding="utf-8")
        return tmp_path / "file"

    return saved


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (f"{NETWORK} -Ploglik = 2.5\n Dendroscope: (A,B);\n Time: 3 (s)\n---\n {NETWORK}", 2),
        (f"{NETWORK}, with -loglik 2.5 (best; the rest sorted)\n{NETWORK}, with -loglik 3\n", 2),
        ("((A,(B)#H1:::0.8),(#H1,C));", 1),
        ("((A,(B)#H1),(#H1[&gamma=0.2],C));", 1),
        ("((A,(B)#H1[&rate=2,gamma=0.8]),(#H1,C));", 1),
        ("((A,(B)h#1:::0.8),(h:::0.2,C));", 1),
        ("((A,(B)h:::0.8),(h#H1:::0.2,C));", 1),
        (f"[&U] {NETWORK}\n[&U]{NETWORK}\n", 2),
        (f"#NEXUS\nbegin networks; network n = [&U] {NETWORK} end;", 1),
        (f"\nInferred Network #1:\n[&U] {NETWORK}\nTotal log probability: -1.0", 1),
    ],
)
def test_networks(saved, text, count):
    networks = read_networks(saved(text))
    assert [network.to_newick(inner_labels=False) for network in networks] == [NETWORK] * count


def test_other_text_after_a_network_is_refused(saved):
    with pytest.raises(InputError, match=r"\[2,1\]: Expected a network, found 'B,C\);'"):
        read_networks(saved(f"{NETWORK}\nB,C);\n"))


def test_astrals_posterior_is_the_support_of_a_species_tree():
    assert parse("((A,B)'[q1=0.9;pp1=0.75]':1.5,C);").to_newick() == "((A,B):1.5:0.75,C);"


@pytest.mark.parametrize("length", ["nan", "-nan", "NaN", "inf", "Infinity", "NA", "1e999", "?"])
def test_a_length_that_was_not_estimated_is_absent(length):
    text = f"((A:{length},B:1):{length},C,D);"
    assert parse(text).to_newick() == "((A,B:1.0),C,D);"
    assert read_gene_trees(text, keep_lengths=True).to_newick() == ["((A,B:1.0),C,D);"]


def test_a_length_that_was_not_estimated_is_not_scored(run_nexus):
    outcome = run_nexus("CalGTProb net (all);", ["((A,B),C);"], net="((A:1,B:1):nan,C:1);")
    assert outcome.status == 1 and "length" in outcome.err


@pytest.mark.parametrize("read", [parse, read_gene_trees])
@pytest.mark.parametrize(
    "text",
    [
        "((A:0,15,B:0,27):0,31,C:0,44);",
        "((1:0,15,2:0,27),3);",
        "((A,B):1,5,C);",
        "((A:1,5E-4,B),C);",
        "((A,B)0,95,C);",
    ],
)
def test_decimal_commas_are_refused(read, text):
    with pytest.raises(InputError, match="decimal comma"):
        read(text)


@pytest.mark.parametrize(
    "text", ["((1,2):1,3);", "((1:1,2:1):1,3:2);", "((A,B):1,'3');", "((A,B):1.0,3);"]
)
def test_tips_may_be_numbers(text):
    assert len(parse(text).taxa) == 3


@pytest.mark.parametrize(
    ("labels", "block", "tree"),
    [
        ("A 'B b' C", "tree t = ((1,2),3);", "((A,'B b'),C);"),
        ("A B C", "tree t = ((A,3),2);", "((A,C),B);"),
        ("A B C", "translate 1 C, 2 B, 3 A; tree t = ((1,2),3);", "((C,B),A);"),
        ("3 1 2", "tree t = ((1,2),3);", "((1,2),3);"),
    ],
)
def test_taxon_numbers_follow_the_taxa_block(labels, block, tree):
    text = f"#NEXUS begin taxa; dimensions ntax=3; taxlabels {labels}; end; "
    assert read_gene_trees(f"{text} begin trees; {block} end;").to_newick() == [tree]


def test_utree_is_unrooted():
    text = "#NEXUS begin trees; utree a = ((A,B),(C,D)); tree b = ((A,B),(C,D)); end;"
    assert read_gene_trees(text).unrooted.tolist() == [True, False]


@pytest.mark.parametrize(
    "notes", ["free text\nEND;", "it's the end; really END ;", "a; b\nendblock;\n[next]"]
)
def test_an_unknown_block_may_hold_free_text(notes):
    text = f"#NEXUS\nBEGIN NOTES;\n{notes}\nBEGIN TREES; Tree t = ((A,B),C); END;"
    assert read_gene_trees(f"{text}\nBEGIN NOTES; {notes}").to_newick() == ["((A,B),C);"]


def test_gene_trees_may_stand_in_a_networks_block(run_nexus):
    networks = {"g1": "((A,C),B);", "g2": "[&W 2] ((B,C),A);", "sp": "((A,B),C);", "net": NETWORK}
    commands = "DeepCoalCount_network sp (g1-g2); DeepCoalCount_network sp (all);"
    outcome = run_nexus(commands, ["((A,B),C);"], **networks)
    assert [line for line in outcome.out.splitlines() if line] == [
        "DeepCoalCount_network sp (g2, g1)",
        "Total number of extra lineages: 3.0",
        "DeepCoalCount_network sp (gt1)",
        "Total number of extra lineages: 0.0",
    ]
    assert "cannot be a gene tree" in run_nexus("Infer_ST_MDC (net);", **networks).err


@pytest.mark.parametrize("outgroup", [["Out"], ["D", "E"]])
def test_the_support_that_ete3_makes_up_at_the_root_is_absent(outgroup):
    tree = ete3.Tree("(((A,B)95,C)90,(D,E),Out);")
    tree.set_outgroup(tree.get_common_ancestor(outgroup) if outgroup[1:] else outgroup[0])
    read = read_gene_trees(tree)[0]
    assert [edge.support for edge in read.edges_below[0]] == [None, None]
    assert {90, 95} <= {edge.support for edge in read.edges}


@pytest.mark.parametrize(
    "text",
    [
        "A 2 a1 a2\nB 1 b1\nC 1 c1\n",
        "A\t2\ta1\ta2\r\nB\t1\tb1 # new\r\n\r\nC\t1\tc1",
        "A:a1;a2\nB:b1\nC:c1;\n",
        "A: a1 a2\nB: b1\nC: c1\n",
        "a1\tA # resequenced, twice\na2\tA\t#new\nb1\tB\nc1\tC #\n",
        "tip,species # by hand\na1,A,# 2019 batch\na2,A\nb1,B\nc1,C\n",
        "tip,# reads,species\na1,5,A\na2,6,A\nb1,7,B\nc1,8,C\n",
        "# by hand\n<A:a1,a2; # two\nB:b1; C:c1>\n",
    ],
)
def test_maps(saved, text):
    assert read_taxon_map(saved(text), TIPS) == MAP


def test_a_number_sign_may_be_part_of_a_name(saved):
    text = 'a #x,Poa sp. #1\nb,Poa sp. #2\nc,"Poa # three"\n'
    assert read_taxon_map(saved(text), ["a #x", "b", "c"]) == {
        "Poa sp. #1": ["a #x"],
        "Poa sp. #2": ["b"],
        "Poa # three": ["c"],
    }


def test_a_wrong_count_in_a_map(saved):
    with pytest.raises(InputError, match=r"\[1,1\].*a count and that many tips"):
        read_taxon_map(saved("A 3 a1 a2\nB 1 b1\nC 1 c1\n"), TIPS)


def test_invisible_characters_are_shown():
    name = "\N{ZERO WIDTH SPACE}cé1"
    assert name_list([name]) == str(InputError(f"'{name}'")) == r"'\u200bcé1'"
    assert did_you_mean("cé1", [name]) == r" Did you mean '\u200bcé1'?"


def test_a_subtree_is_written_on_the_major_edge():
    network = parse("((A,(B)#H1:::0.2),(#H1:::0.8,C));")
    assert network.to_newick() == "((A,#H1:::0.2),((B)#H1:::0.8,C));"
    assert network.to_newick(numbers=False) == "((A,#H1),((B)#H1,C));"


@pytest.mark.parametrize("seed", range(30))
def test_writing_keeps_the_major_edge_of_a_tie(seed):
    rng = random.Random(seed)
    drawn = random_network(rng, 6, 3)
    edges = [e._replace(gamma=0.5) if e.child == drawn.hybrids[-1] else e for e in drawn.edges]
    network = Network(drawn.labels, rng.sample(edges, len(edges)))
    assert parse(network.to_newick()).major_tree().same_topology(network.major_tree())

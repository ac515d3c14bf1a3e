import itertools
import random
from dataclasses import replace

import numpy as np
import pytest

from phylonet_py import InputError, Network, collapse, keep_taxa, read_gene_trees, root_on_outgroup
from phylonet_py.data.rootedness import look_unrooted
from phylonet_py.model.editing import resolved, restricted
from tests.generators import random_network, random_tree, taxon_names

parse = Network.from_newick


def clades(tree):
    return {"".join(sorted(clade)) for clade in tree.taxa_below if len(clade) > 1}


def dressed_tree(rng, tips):
    """With a three-way root, and its own length and support on each edge."""
    names = taxon_names(tips)
    parts = [random_tree(rng, names[start::3], 0.2)[:-1] for start in range(3)]
    tree = parse(f"({','.join(parts)});")
    edges = [edge._replace(length=rng.random(), support=rng.uniform(2, 100)) for edge in tree.edges]
    return read_gene_trees(Network(tree.labels, edges), keep_lengths=True)


def ete_clades(tree):
    return {frozenset(node.get_leaf_names()) for node in tree.traverse()}


def split_supports(tree):
    everything = tree.taxa_below[0]
    return {
        frozenset([tree.taxa_below[edge.child], everything - tree.taxa_below[edge.child]]): edge[3]
        for edge in tree.edges
        if edge.support is not None
    }


def assert_same_distances(ours, theirs):
    for pair in itertools.combinations(ours.get_leaf_names(), 2):
        assert ours.get_distance(*pair) == pytest.approx(theirs.get_distance(*pair))


@pytest.mark.parametrize("seed", range(30))
def test_rooting_against_ete3(seed):
    rng = random.Random(seed)
    trees = dressed_tree(rng, rng.randint(4, 10))
    theirs = trees[0].to_ete3()
    node = rng.choice(theirs.get_descendants())
    side = set(node.get_leaf_names())
    outgroup = side if seed % 2 else set(trees.taxa) - side
    theirs.set_outgroup(node)
    ours = root_on_outgroup(trees, sorted(outgroup))[0]
    assert set(ours.taxa_below) == ete_clades(theirs)
    assert_same_distances(ours.to_ete3(), theirs)
    expected = split_supports(trees[0])
    expected.pop(frozenset([frozenset(side), frozenset(trees.taxa) - side]), None)
    assert split_supports(ours) == expected


@pytest.mark.parametrize("seed", range(10))
def test_pruning_against_ete3(seed):
    rng = random.Random(seed)
    trees = dressed_tree(rng, 10)
    kept = rng.sample(trees.taxa, 5)
    theirs = trees[0].to_ete3()
    for ours in (keep_taxa(trees, kept)[0], restricted(trees[0], kept)):
        assert_same_distances(ours.to_ete3(), theirs)
        assert set(ours.taxa_below) == {c & set(kept) for c in ete_clades(theirs)} - {frozenset()}


def test_outgroups_that_no_edge_separates_and_trees_without_them(caplog):
    trees = read_gene_trees("((X,A),(Y,B),C); [&W 2] [&U] ((A,B),Y,C); ((A,B),C); (X,Y);")
    rooted = root_on_outgroup(trees, ["X", "Y"])
    assert list(map(clades, rooted)) == [{"ABCX", "ABC", "BC"}, {"ABCY", "ABC", "AB"}]
    assert (rooted.weights.tolist(), rooted.unrooted.any()) == ([1, 2], False)
    assert "2 of 4 gene trees cannot be rooted" in caplog.text
    assert "in 1 of 4 gene trees no edge separates" in caplog.text
    assert clades(root_on_outgroup(trees, ["Y", "X"])[0]) == {"ABCX", "ABC", "BC"}


def test_an_outgroup_may_be_a_species_or_one_string():
    trees = read_gene_trees("((o1,o2),(A,B),C);")
    assert clades(root_on_outgroup(trees, "Out", {"Out": ["o1", "o2"]})[0]) >= {"o1o2", "ABC"}
    with pytest.raises(InputError, match="Outgroup 'O1' is in no gene tree. Did you mean 'o1'"):
        root_on_outgroup(trees, ["O1"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(((A,B)49,C)50,D,E);", {"ABC", "ABCDE"}),
        ("((((A,B)10,C)10,D)90,E,F);", {"ABCD", "ABCDEF"}),
        ("(((A,B),C)10,D,E);", {"AB", "ABCDE"}),
        ("(((A,B)90::10,C)10::90,D,E);", {"ABC", "ABCDE"}),
        ("((A,B)10,(C,D)90);", {"CD", "ABCD"}),
        ("(((A,B)90,C)10,D);", {"AB", "ABC", "ABCD"}),
        ("(D,((A,B)90,C)10);", {"AB", "ABC", "ABCD"}),
        ("(((A,B)::90,C)::10,D);", {"AB", "ABCD"}),
        ("(A,B,C,D);", {"ABCD"}),
    ],
)
def test_what_a_threshold_of_50_contracts(text, expected):
    assert clades(collapse(read_gene_trees(text), 50)[0]) == expected


def test_collapsing_keeps_depths_and_a_given_root():
    trees = read_gene_trees("(((A:1,B:2)5:1,C:1)5:1,(X:1,Y:1)5:1,D:1);", keep_lengths=True)
    assert collapse(trees, 50).to_newick() == ["(A:3.0,B:4.0,C:2.0,X:2.0,Y:2.0,D:1.0);"]
    assert clades(collapse(root_on_outgroup(trees, ["X", "Y"]), 50)[0]) == {"ABCD", "XY", "ABCDXY"}


@pytest.mark.parametrize(
    ("text", "threshold", "message"),
    [
        ("(((A,B),C),D,E);", 50, "no gene tree has support"),
        ("(((A,B)0.9,C)1,D,E);", 50, "Did you mean 0.5"),
        ("(((A,B)90,C)1,D,E);", float("nan"), "must be a number"),
    ],
)
def test_thresholds_that_make_no_sense(text, threshold, message):
    with pytest.raises(InputError, match=message):
        collapse(read_gene_trees(text), threshold)


def test_doubtful_collapsing_is_noted(caplog):
    collapse(read_gene_trees("(((A,B)90,C)20,D,E); (((A,B),C),D,E);"), 70)
    assert "1 gene trees have no support" in caplog.text


def test_a_low_share_of_three_way_roots_makes_a_set_look_unrooted():
    rooted, unrooted = "(((A,B),C),(D,E));", "((A,B),C,(D,E));"
    assert not look_unrooted(read_gene_trees(rooted * 99 + unrooted)).any()
    assert look_unrooted(read_gene_trees(rooted * 90 + unrooted * 10)).sum() == 10
    assert look_unrooted(read_gene_trees([rooted * 99, unrooted])).sum() == 1


def test_collapsed_trees_do_not_look_unrooted():
    trees = "(((A,B),C),(D,E));" * 50 + "((A,B,C),(D,E));" * 30 + "((A,B),C,(D,E));" * 15
    assert not look_unrooted(read_gene_trees(trees + "(A,B,C,D,E);" * 20)).any()


@pytest.mark.parametrize(
    "change",
    [
        {"parent": np.array([-1, 0, 1, 9, 0], dtype=np.int32)},
        {"parent": np.array([-1, 0, 0, 1, 1], dtype=np.int32)},
        {"taxon": np.array([-1, -1, 0, 1, 3], dtype=np.int32)},
        {"starts": np.array([1])},
        {"sizes": np.array([0], dtype=np.int32)},
        {"length": np.zeros(2)},
    ],
)
def test_broken_arrays_never_reach_a_kernel(change):
    with pytest.raises(InputError, match="do not describe trees"):
        replace(read_gene_trees("((A,B),C);"), **change).to_newick()


def test_restricting_a_network_drops_the_reticulations_that_lose_their_meaning():
    network = parse("((A:1,(B:1)#H1:1::0.25):1,((#H1:2::0.75,C:1):1,D:1):1);")
    assert restricted(network, "ACD").to_newick() == "(A:2.0,(C:2.0,D:1.0):1.0);"
    assert restricted(network, "ABC").reticulations == 1
    assert restricted(network, "B").taxa == ("B",)


def test_resolving_adds_only_edges_of_length_zero():
    network = parse("((A:1,(B:1,C:1,D:1)#H1:1::0.5):1,#H1:1::0.5,E:1,F:1);")
    binary = resolved(network)
    degrees = {
        (len(a), len(b)) for a, b in zip(binary.edges_above, binary.edges_below, strict=True)
    }
    assert degrees == {(0, 2), (1, 2), (2, 1), (1, 0)}
    assert {edge.length for edge in binary.edges[len(network.edges) :]} == {0.0}
    assert set(network.taxa_below) <= set(binary.taxa_below)


def canonical_edges(network):
    """The least edge list over every numbering of the inner nodes."""
    inner = [node for node in range(1, len(network.labels)) if node not in network.leaves]
    forms = []
    for order in itertools.permutations(inner):
        name = dict(enumerate(network.labels)) | {n: str(i) for i, n in enumerate(order)}
        forms.append(sorted((name[edge.parent], name[edge.child]) for edge in network.edges))
    return min(forms)


def test_isomorphism_against_every_numbering():
    rng = random.Random(0)
    networks = [random_network(rng, 2, 2) for _ in range(40)]
    pairs = list(itertools.combinations([(n, canonical_edges(n)) for n in networks], 2))
    verdicts = [one.same_topology(other) for (one, _), (other, _) in pairs]
    assert verdicts == [one == other for (_, one), (_, other) in pairs]
    assert set(verdicts) == {True, False}

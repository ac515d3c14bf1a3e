"""Lists of gene trees as pipelines write them."""

import pytest

from phylonet_py import InputError, Network, read_gene_trees

ONE, TWO = "((A,B),C);", "((A,C),B);"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (f"OG01: {ONE}\nOG02: {TWO}\n", ["OG01", "OG02"]),
        (f"g1.treefile:{ONE}\r\ng2.treefile:[&R]{TWO}\r\n", ["g1.treefile", "g2.treefile"]),
        (f"g1 {ONE}\n{TWO}", ["g1", 2]),
        (f"4471\t{ONE}\n4527\t{TWO}", ["4471", "4527"]),
        (f">g1\n{ONE}\n>g2\n{TWO}\n", ["g1", "g2"]),
        (f"# from a run (2)\ng1 = {ONE}\ng2 = {TWO}\n", ["g1", "g2"]),
        (f'"locus","tree"\n"g1","{ONE}"\n"g2","{TWO}"\n', ["g1", "g2"]),
        (f"chrom\tstart\ttree\tlnL\nc1\t1\t{ONE}\t-3\nc1\t9\t{TWO}\t-4\n", ["c1 1", "c1 9"]),
        (f"Iteration\tPosterior\tpsi\n0\t-9\t{ONE}\n10\t-8\t{TWO}\n", ["STATE_0", "STATE_10"]),
    ],
)
def test_what_stands_before_a_tree_is_its_name(text, names):
    trees = read_gene_trees(text)
    assert (trees.to_newick(), trees.names.tolist()) == ([ONE, TWO], names)
    assert trees.without_tree == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"  12 {ONE}\n  3 {TWO}\n  3 {ONE}\n", r"\[3,3\].*weight or a name"),
        (f"0.75 {ONE}\n", r"\[&W 0.75\]"),
        (f"{ONE}\nA,C),B);\n", r"\[2,1\]: Expected a tree"),
        (f"{ONE}\nSegmentation fault\n", "found 'Segmentation fault'"),
        (f"step\tspecies\tgene\n1\t{ONE}\t{TWO}\n", "several trees"),
    ],
)
def test_other_text_among_trees_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_gene_trees(text)


@pytest.mark.parametrize("gap", ["NA", "NA;", "nan", "None", "g2\tNA", '"g2",NA', "OG02:", ";"])
def test_a_locus_without_a_tree_is_counted_and_left_out(gap):
    trees = read_gene_trees(f"{gap}\n{ONE}\n{gap}\n{TWO}\n{gap}")
    assert trees.to_newick() == [ONE, TWO]
    assert trees.without_tree == trees.select([1]).stripped().without_tree == 3


def test_an_empty_file_is_a_locus_without_a_tree(tmp_path):
    paths = [tmp_path / name for name in "abc"]
    for path, text in zip(paths, [ONE, "\n", TWO], strict=True):
        path.write_text(text)
    trees = read_gene_trees(paths)
    assert (trees.to_newick(), trees.without_tree) == ([ONE, TWO], 1)
    with pytest.raises(InputError, match="No trees in .*b or the others"):
        read_gene_trees([paths[1], paths[1]])


def test_each_text_is_a_source_and_objects_in_a_row_are_one():
    tree = Network.from_newick(ONE)
    trees = read_gene_trees([ONE + TWO, ONE, tree, tree.to_ete3(), TWO, tree])
    assert trees.source_numbers.tolist() == [0, 0, 1, 2, 2, 3, 4]
    assert trees.select([2, 5]).source_numbers.tolist() == [1, 3]


def test_a_tip_may_repeat_on_request():
    trees = read_gene_trees("((A,B),(A,C));", repeated_tips=True)
    assert (trees.taxa, trees.to_newick()) == (("A", "B", "C"), ["((A,B),(A,C));"])


@pytest.mark.parametrize(
    ("label", "choice", "support", "several", "ambiguous"),
    [
        ("95", None, 95, False, False),
        ("88/0.9/95", None, 95, True, False),
        ("88/95/33/52", None, 52, True, True),
        ("88/95/33/52", "last", 52, True, False),
        ("88/95/33/52", 2, 95, True, False),
        ("88/95/NA/NA", "2", 95, True, False),
        ("'[pp1=0.75;pp2=0.24]'", None, 0.75, False, False),
        ("'[q1=0.9;pp2=0.1;pp1=0.5]'", None, 0.5, False, False),
        ("'[CULength=1.2;localPP=0.5;q1=0.9]'", None, 0.5, False, False),
    ],
)
def test_which_number_of_a_label_is_the_support(label, choice, support, several, ambiguous):
    trees = read_gene_trees(f"((A,B){label},C,D);", support_value=choice)
    assert trees.support[1] == support
    assert (trees.several_supports, trees.ambiguous_support) == (several, ambiguous)


def test_a_position_must_be_in_the_label():
    with pytest.raises(InputError, match="'88/95' has no support number 3"):
        read_gene_trees("((A,B)88/95,C,D);", support_value=3)
    with pytest.raises(InputError, match="a position from 1"):
        read_gene_trees(ONE, support_value=0)

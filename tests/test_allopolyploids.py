"""Extra lineages on a network's multi-labelled tree."""

import re
from itertools import count, product
from random import Random

import pytest

import phylonet_py as pn
from phylonet_py import Network
from phylonet_py.criteria.allopolyploid import AllopolyploidScorer
from tests.generators import random_network, random_tree
from tests.recorded import CASES, assert_same_output
from tests.slow_lineages import allele_map, nested, on_tree, random_gene_tree, species_of, tips

TETRAPLOID = {"P": ["p"], "Q": ["q"], "R": ["r"], "S": ["s"], "X": ["x1", "x2"]}
MAP = "<P:p; Q:q; R:r; S:s; X:x1,x2>"


def unfolded(network):
    """Copy 7 of species t1 is the leaf t1.7."""
    numbers = count()

    def copy(tree):
        if isinstance(tree, str):
            return f"{tree}.{next(numbers)}"
        return tuple(map(copy, tree))

    return copy(nested(network))


def by_every_assignment(network, tree):
    species_tree, alleles = unfolded(network), sorted(tips(tree))
    options = [[c for c in tips(species_tree) if c.split(".")[0] == species_of(a)] for a in alleles]

    def placed(part, copy_of):
        if isinstance(part, str):
            return f"{copy_of[part]}_{part}"
        return tuple(placed(child, copy_of) for child in part)

    return min(
        on_tree(species_tree, placed(tree, dict(zip(alleles, choice, strict=True))))
        for choice in product(*options)
    )


def bare(network):
    return Network.from_newick(network.to_newick(numbers=False))


@pytest.mark.parametrize("seed", range(60))
def test_the_count_is_the_least_over_all_assignments_and_resolutions(seed):
    rng = Random(seed)
    species = rng.randint(2, 4)
    network = bare(random_network(rng, species, rng.randint(1, 2)))
    trees = [random_gene_tree(rng, species, 6, 0.2 * (seed % 2)) for _ in range(3)]
    expected = [by_every_assignment(network, nested(Network.from_newick(tree))) for tree in trees]
    scorer = AllopolyploidScorer(trees, allele_map(species))
    assert (list(scorer.locus_scores(network)), scorer.score(network)) == (expected, sum(expected))


def test_on_a_tree_it_is_the_ordinary_count():
    rng = Random(1)
    tree = Network.from_newick(random_tree(rng, list(allele_map(80)), 0.2))
    trees = [random_gene_tree(rng, 80, 150) for _ in range(5)]
    ours, ordinary = (
        pn.score(tree, trees, criterion=name, taxon_map=allele_map(80))
        for name in ("allopolyploid", "parsimony")
    )
    assert ours == ordinary > 0


def test_a_doubled_clade_of_forty_species_needs_no_listing_of_its_assignments():
    names = [f"t{n}" for n in range(40)]
    clade = random_tree(Random(2), names)[:-1]
    first, second = (re.sub(r"(t\d+)", rf"\1_{copy}", clade) for copy in (0, 1))
    alleles = allele_map(40) | {"P": ["p"], "Q": ["q"]}
    scorer = AllopolyploidScorer([f"((p,{first}),(q,{second}));"], alleles)
    assert scorer.score(Network.from_newick(f"((P,({clade})#H1),(Q,#H1));")) == 0
    assert scorer.score(Network.from_newick(f"(((P,Q),({clade})#H1),#H1);")) == 2


def test_a_network_that_unfolds_without_end_is_refused():
    newick = "(A,B)"
    for n in range(1, 30):
        newick = f"((({newick})#H{n},x{n}),#H{n})"
    with pytest.raises(pn.LimitError, match="multi-labelled tree of more than"):
        pn.score(newick + ";", ["(A,B);"], criterion="allopolyploid")


def test_the_recording_is_matched_and_crosschecked(run):
    case = CASES / "commands/mp-allopp.nex"
    status, out, _ = run(case)
    assert status == 0
    recorded = case.with_suffix(".out").read_text()
    assert_same_output(*(re.sub(r"I\d|Running Time.*", "", text) for text in (out, recorded)))
    status, report, _ = run("crosscheck", case, "--java-output", case.with_suffix(".out"))
    assert status == 0 and "The topology is the same" in report


def test_the_trees_of_a_locus_share_its_weight(run_nexus):
    trees = ["(((p,q),x1),((x2,r),s));", "(((p,x1),q),((x2,r),s));", "[&W 3] (((p,q),x1),(r,s));"]
    command = f"DeepCoalCount_AlloppNet net ({{gt1,gt2}},{{gt3}}) -a {MAP};"
    out = run_nexus(command, trees, net="(((P,(X)#H1),Q),((#H1,R),S));").out
    assert out.endswith("Total number of extra lineages: 3.5\n")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("weight", [1, 0.3])
def test_ties_go_to_the_smaller_multi_labelled_tree(seed, weight):
    """A network that doubles four of the five species also counts 2 on these trees."""
    trees = pn.read_gene_trees(CASES / "commands/mp-allopp.nex").select(range(4))
    trees = trees.with_weights(weight * trees.weights)
    best = pn.infer(
        trees, 1, criterion="allopolyploid", taxon_map=TETRAPLOID, seed=seed, runs=3
    ).best
    assert best.score == pytest.approx(2 * weight)
    assert [best.network.taxa_below[node] for node in best.network.hybrids] == [{"X"}]


def test_every_result_displays_a_fixed_start(run_nexus):
    start = Network.from_newick("(((P,R),X),(Q,S));")
    command = f"InferNetwork_MP_Allopp (all) 1 -a {MAP} -s start -fs -n 3;"
    out = run_nexus(command, ["(((p,x1),q),((x2,r),s));"], start=start.to_newick()).out
    results = re.findall(r"Inferred Network #\d:\n(.*)", out)
    assert results and ":" not in "".join(results)
    for newick in results:
        assert any(map(start.same_topology, pn.displayed_trees(Network.from_newick(newick))))

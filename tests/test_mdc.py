"""Extra lineages on species trees: counting, rooting, refining and the MDC tree."""

import random

import pytest

from phylonet_py import (
    InputError,
    LimitError,
    Network,
    count_extra_lineages,
    infer_mdc_tree,
    infer_mdc_trees,
    read_gene_trees,
    refine_polytomies,
    root_on_species_tree,
)
from tests import slow_lineages as slow
from tests.generators import random_tree, taxon_names

tree = Network.from_newick
ALLELES = slow.allele_map(5)


def random_cases(count):
    rng = random.Random(count)
    for _ in range(count):
        yield tree(random_tree(rng, taxon_names(5), 0.15)), slow.random_gene_tree(rng, 5, 7)


def distances(network):
    paths = {0: {}}
    for node in range(1, len(network.labels)):
        (edge,) = network.edges_above[node]
        paths[node] = paths[edge.parent] | {node: edge.length or 0}
    return {
        (network.labels[a], network.labels[b]): sum(
            length for _, length in paths[a].items() ^ paths[b].items()
        )
        for a in network.leaves
        for b in network.leaves
    }


@pytest.mark.parametrize("unrooted", [False, True])
def test_count_is_the_least_over_resolutions_and_roots(unrooted):
    for species, gene in random_cases(100):
        expected = slow.on_tree(slow.nested(species), slow.nested(tree(gene)), unrooted)
        assert count_extra_lineages(species, gene, ALLELES, unrooted=unrooted).total == expected


def test_rooting_and_refining_reach_the_least_count_and_keep_the_splits():
    for species, gene in random_cases(1000):
        least = count_extra_lineages(species, gene, ALLELES, unrooted=True).total
        rooted = root_on_species_tree(gene, species, ALLELES)
        refined = refine_polytomies(rooted, species, ALLELES)
        assert count_extra_lineages(species, rooted, ALLELES).total == least
        assert count_extra_lineages(species, refined, ALLELES).total == least
        before, after = slow.nested(tree(gene)), slow.nested(rooted[0])
        splits = [
            {frozenset([clade, slow.tips(one) - clade]) for clade in slow.clades(one)}
            for one in (before, after)
        ]
        assert splits[0] == splits[1]
        assert slow.clades(after) <= slow.clades(slow.nested(refined[0]))


def test_a_binary_tree_is_rooted_on_an_edge_even_when_roots_tie():
    rng = random.Random(1)
    species = tree(random_tree(rng, taxon_names(5)))
    genes = [slow.random_gene_tree(rng, 5, 9, polytomies=0) for _ in range(300)]
    genes += ["(t0_0,t0_1,t0_2);", "(t0_0,t1_0,t2_0);"]
    assert set(root_on_species_tree(genes, species, ALLELES).summary.root_children) == {2}


@pytest.mark.parametrize(
    "gene", ["(A:1,(C:2,(D:3,E:4):5):6,B:7);", "(A:1,(B:2,C:3,(D:4,E:5):6,F:7):8,G:9);"]
)
def test_rooting_preserves_path_lengths(gene):
    rooted = root_on_species_tree(gene, tree("((A,B,G),(C,D,E,F));"))[0]
    assert not rooted.same_topology(tree(gene))
    assert distances(rooted) == distances(tree(gene))


def test_a_tie_goes_to_the_edge_that_best_separates_the_halves():
    rooted = root_on_species_tree("(A,X,(B,(C,(Y,Z))));", tree("(((A,B),C),((Y,Z),X));"))
    assert rooted[0].same_topology(tree("((((A,X),B),C),(Y,Z));"))


def test_refining_groups_whole_clusters_and_alleles_of_one_species():
    alleles = {name.upper(): [f"{name}{copy}" for copy in "123"] for name in "abcde"}
    genes = "((a1,b1,c1),(a2,d1,e1)); (a1,a2,b1,b2,c1,(d1,b3)); ((a1,b1),a2,b2,c1,d1);"
    refined = refine_polytomies(genes, tree("(((A,B),C),(D,E));"), alleles)
    expected = "((a1,b1,c1),(a2,(d1,e1))); ((a1,a2),(b1,b2),c1,(d1,b3)); (d1,(c1,((a1,b1),a2,b2)));"
    for ours, theirs in zip(refined, read_gene_trees(expected), strict=True):
        assert ours.same_topology(theirs)


@pytest.mark.parametrize("unrooted", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_mdc_trees_against_all_species_trees(seed, unrooted):
    rng = random.Random(seed)
    newicks = [random_tree(rng, [f"{name}_0" for name in ALLELES])]
    newicks += [slow.random_gene_tree(rng, 5, 8) for _ in range(4)]
    genes = read_gene_trees(newicks).with_weights([1, 0.5, 2, 0.25, 1])
    totals = {}
    for one in slow.binary_trees(taxon_names(5)):
        counted = count_extra_lineages(tree(f"{one};"), genes, ALLELES, unrooted=unrooted)
        totals[frozenset(slow.clades(one))] = counted.total
    sides = set()
    for one in map(slow.nested, genes):
        sides |= slow.clades(one) | {slow.tips(one) - c for c in slow.clades(one) if unrooted}
    seen = {frozenset(map(slow.species_of, side)) for side in sides}

    for exhaustive in (False, True):
        allowed = {key: total for key, total in totals.items() if exhaustive or key <= seen}
        least = min(allowed.values())
        options = {"unrooted": unrooted, "exhaustive": exhaustive}
        assert [one.total for one in infer_mdc_trees(genes, ALLELES, **options)] == [least]
        found = infer_mdc_trees(genes, ALLELES, within_percent=25, **options)
        assert [one.total for one in found] == sorted(one.total for one in found)
        assert {frozenset(slow.clades(slow.nested(one.tree))): one.total for one in found} == {
            key: total for key, total in allowed.items() if total <= 1.25 * least
        }


@pytest.mark.parametrize("seed", range(6))
def test_polytomies_are_resolved_at_least_cost(seed):
    # Seven species are no union of two clades of three.
    rng = random.Random(seed)
    genes = read_gene_trees([random_tree(rng, rng.sample("ABCDEFG", 3)) for _ in range(12)])
    (open_tree,) = infer_mdc_trees(genes, resolve=False)
    assert len(open_tree.tree.edges_below[0]) > 2
    least = min(
        count_extra_lineages(tree(f"{one};"), genes).total
        for one in slow.resolutions(slow.nested(open_tree.tree))
    )
    (resolved,) = infer_mdc_trees(genes)
    assert len(resolved.tree.edges) == 12
    assert resolved.total <= least


@pytest.mark.parametrize("seconds", [0, 60])
def test_a_wide_polytomy_is_resolved_greedily_and_says_so(seconds, caplog):
    star = f"({','.join(taxon_names(70))});"
    (found,) = infer_mdc_trees([star, "((t0,t69),t5);"], resolve_seconds=seconds)
    assert (len(found.tree.edges), found.total) == (138, 0)
    assert "greedily" in caplog.text


def test_more_species_than_one_word_holds():
    rng = random.Random(2)
    species, other = (random_tree(rng, taxon_names(150)) for _ in range(2))
    assert infer_mdc_tree([species, species, other]).same_topology(tree(species))
    expected = slow.on_tree(slow.nested(tree(species)), slow.nested(tree(other)))
    assert count_extra_lineages(tree(species), other).total == expected


def test_limits_and_refusals():
    star = f"({','.join(taxon_names(21))});"
    with pytest.raises(LimitError, match="at most 20 species"):
        infer_mdc_trees(star, exhaustive=True)
    with pytest.raises(LimitError, match="More than 10000"):
        infer_mdc_trees("(A,B,C,D,E,F,G);", exhaustive=True, within_percent=0)
    with pytest.raises(InputError, match="reticulations"):
        root_on_species_tree("(A,B,C);", tree("((A,(B)#H1),(#H1,C));"))

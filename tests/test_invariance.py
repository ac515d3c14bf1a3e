"""The result of `infer` does not depend on how the same loci are written."""

from collections import Counter
from random import Random

import pytest

import phylonet_py as pn
from phylonet_py.model.editing import restricted
from phylonet_py.networks.rerooting import rerooted
from tests.generators import random_network


def written(tree, rng, unrooted):
    """From a random node, and with its children in a random order."""
    if unrooted:
        tree = rerooted(tree, rng.choice(tree.edges))
    return (
        "[&U]" * unrooted
        + pn.Network(tree.labels, rng.sample(tree.edges, len(tree.edges))).to_newick()
    )


def case(seed):
    """Loci with alleles, gaps, repeats, and outgroups that are missing or apart."""
    rng = Random(seed)
    inner = random_network(rng, 5, 1).to_newick()[:-1]
    network = pn.Network.from_newick(f"({inner}:1,(O1:1,O2:1):0.5);")
    alleles = {
        name: [f"{name}.{n}" for n in range(1 + (name in ("t0", "O1")))] for name in network.taxa
    }
    trees = pn.simulate_gene_trees(network, 60, taxon_map=alleles, seed=seed)
    trees = [
        restricted(tree, [tip for tip in tree.taxa if rng.random() > 0.25 * (tip[0] == "O")])
        for tree in trees
    ]
    return alleles, [tree for tree in trees for _ in range(rng.randint(1, 3))]


def outcome(sources, scale=1, **preparation):
    levels = pn.analyze(
        pn.read_loci(sources, **preparation), 1, folds=0, runs=2, seed=1, threads=1
    ).levels
    return [level.network.to_newick(numbers=False, inner_labels=False) for level in levels], [
        level.score / scale for level in levels
    ]


@pytest.mark.parametrize("rooting", ["outgroup", "as written", "none"])
@pytest.mark.parametrize("seed", range(3))
def test_orders_roots_and_weights_change_nothing(seed, rooting):
    alleles, trees = case(seed)
    rng, unrooted = Random(seed), rooting != "as written"

    def spelled(scale=1, weighted=False):
        copies = Counter(trees).items() if weighted else [(tree, 1) for tree in trees]
        lines = [f"[&W {count * scale}]{written(tree, rng, unrooted)}" for tree, count in copies]
        rng.shuffle(lines)
        cut = rng.randrange(1, len(lines))
        taxon_map = {
            name: rng.sample(tips, len(tips))
            for name, tips in rng.sample(sorted(alleles.items()), len(alleles))
        }
        outgroup = rng.sample(["O1", "O2"], 2) if rooting == "outgroup" else ()
        files = ["".join(lines[:cut]), "".join(lines[cut:])]
        return outcome(files, scale, taxon_map=taxon_map, outgroup=outgroup)

    networks, scores = spelled()
    for other in (spelled(), spelled(weighted=True), spelled(0.001), spelled(1000, True)):
        assert other == (networks, pytest.approx(scores, rel=1e-6))


def test_counts_and_small_weights_suggest_the_k_of_the_trees_listed():
    counts = {
        "(((A,B),C),D);": 500,
        "(((B,C),A),D);": 400,
        "(((A,C),B),D);": 30,
        "((A,B),(C,D));": 30,
    }
    spellings = [
        "".join(tree * count for tree, count in counts.items()),
        "".join(f"[&W {count}]{tree}" for tree, count in counts.items()),
        "".join(f"[&W 0.001]{tree}" * count for tree, count in counts.items()),
    ]
    for options in ({}, {"folds": 5}):
        found = [pn.analyze(text, 1, runs=2, seed=1, **options) for text in spellings]
        assert [(each.suggested_k, each.data.count) for each in found] == [(1, 960)] * 3
    assert (
        pn.analyze(spellings[1], 1, runs=1, bootstrap=5, seed=1).chosen.support.clades[tuple("ABC")]
        == 100
    )

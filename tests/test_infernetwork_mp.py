"""The search under parsimony."""

import random
from itertools import permutations

import pytest

from phylonet_py import (
    Edge,
    InputError,
    Network,
    ParsimonyScorer,
    displayed_trees,
    infer,
    score,
    simulate_gene_trees,
)
from tests import slow_lineages as slow
from tests.generators import random_network, taxon_names
from tests.recorded import CASES, NEWICK, layout

net = Network.from_newick
GENES = ["((A,B),(C,(D,E)));"] * 3 + ["(A,((B,C),(D,E)));"] * 2 + ["(((A,B),E),(C,D));"]


def with_one_more_edge(tree):
    """Every network of one reticulation that displays the tree."""
    top = len(tree.labels)
    edges = [*tree.edges, Edge(top, 0)]
    for donor, recipient in permutations(edges, 2):
        kept = [edge for edge in edges if edge not in (donor, recipient)]
        for edge, node in ((donor, top + 1), (recipient, top + 2)):
            kept += [Edge(edge.parent, node), Edge(node, edge.child)]
        try:
            yield Network([*tree.labels, "", "", ""], [*kept, Edge(top + 1, top + 2)])
        except InputError:
            continue


def results(outcome):
    assert outcome.status == 0, outcome.err
    blocks = [block.splitlines() for block in outcome.out.split("Inferred Network #")[1:]]
    return [(net(lines[1]), float(lines[2].split(": ")[1])) for lines in blocks]


@pytest.mark.parametrize("seed", range(4))
def test_the_search_finds_the_best_of_all_networks(seed):
    genes = simulate_gene_trees(random_network(random.Random(seed), 5, 2), 30, seed=seed)
    scorer = ParsimonyScorer(genes)
    trees = [net(f"{one};") for one in slow.binary_trees(taxon_names(5))]
    least = min(scorer.score(one) for tree in trees for one in [tree, *with_one_more_edge(tree)])
    found = infer(genes, 1, criterion="parsimony", seed=seed, runs=5)
    assert found.best.score == least == score(found.best.network, genes, criterion="parsimony")
    assert found.by_reticulations[0].score == min(map(scorer.score, trees))


def test_recorded_layout_and_best_network(run):
    case = CASES / "commands" / "infernetwork_mp-layout.nex"
    outcome, recorded = run(case), case.with_suffix(".out").read_text()
    assert layout(outcome.out) == layout(recorded)
    best, total = results(outcome)[0]
    assert total == 2
    assert best.same_topology(net(NEWICK.findall(recorded)[0]))
    gammas = sorted(edge.gamma for edge in best.edges if edge.gamma is not None)
    assert gammas == pytest.approx([4 / 9, 5 / 9])


def test_defaults_are_five_runs_and_one_network(run_nexus):
    outcome = run_nexus("InferNetwork_MP (all) 1;", GENES)
    assert (outcome.out.count("Results after run"), len(results(outcome))) == (5, 1)


def test_a_fixed_start_is_displayed_by_every_result(run_nexus):
    start = "(((A,C),B),(D,E));"
    found = results(run_nexus("InferNetwork_MP (all) 1 -s st -fs -n 4;", GENES, st=start))
    assert found[0][1] == min(map(ParsimonyScorer(GENES).score, with_one_more_edge(net(start))))
    for network, _ in found:
        assert any(tree.same_topology(net(start)) for tree in displayed_trees(network))


def test_named_hybrids(run_nexus):
    for network, _ in results(run_nexus("InferNetwork_MP (all) 1 -h {D} -n 3;", GENES)):
        assert [network.taxa_below[node] for node in network.hybrids] == [{"D"}]


def test_a_zero_weight_forbids_new_reticulations(run_nexus):
    ((network, _),) = results(run_nexus("InferNetwork_MP (all) 2 -w (0,1,1,1,1,1);", GENES))
    assert network.reticulations == 0


def test_a_seed_fixes_the_result_for_any_threads(run_nexus):
    command = "InferNetwork_MP (all) 2 -rs 7 -x 1 -n 3 -m 50 -f 20 -md 3 -rd 4 -pl {};"
    one, two = (run_nexus(command.format(threads), GENES).out for threads in (1, 2))
    assert len(NEWICK.findall(one)) == 6
    assert NEWICK.findall(one) == NEWICK.findall(two)


def test_loci_alleles_and_support(run_nexus):
    genes = ["((a,b):1:90,c);", "((a,c):1:90,b);", "((a,b):1:90,c);", "((b,c):1:10,a);"]
    command = "InferNetwork_MP ({gt1,gt2},{gt3},{gt4}) 0 -b 50 -a <A:a; B:b; C:c>;"
    ((network, total),) = results(run_nexus(command, genes))
    assert network.same_topology(net("((A,B),C);"))
    assert total == 0.5

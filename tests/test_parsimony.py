"""Extra lineages on networks."""

import pickle
import random

import pytest

from phylonet_py import LimitError, Network, ParsimonyScorer, count_extra_lineages, read_gene_trees
from tests import slow_lineages as slow
from tests.generators import random_network, random_tree, taxon_names
from tests.recorded import assert_same_output, cases

net = Network.from_newick
ALLELES = slow.allele_map(4)


@pytest.mark.parametrize("reticulations", [0, 1, 2, 3, 4])
def test_score_is_the_least_over_all_routings_and_resolutions(reticulations):
    rng = random.Random(reticulations)
    for _ in range(30):
        network = random_network(rng, 4, reticulations)
        edges = [
            edge._replace(length=0.0) if rng.random() < 0.15 else edge for edge in network.edges
        ]
        network = Network(network.labels, edges)
        free = [edge for edge in network.edges if edge.length == 0 and edge.gamma is not None]
        genes = [slow.random_gene_tree(rng, 4, 6 if reticulations < 3 else 5) for _ in range(2)]
        first, second = (slow.on_network(network, slow.nested(net(one)), free) for one in genes)
        weighted = read_gene_trees([*genes, genes[0]]).with_weights([1, 0.25, 2])
        assert ParsimonyScorer(weighted, ALLELES).score(network) == 3 * first + second / 4


def test_on_a_large_tree_it_is_the_count_by_clusters():
    rng = random.Random(0)
    species = net(random_tree(rng, taxon_names(90), 0.2))
    genes = [slow.random_gene_tree(rng, 90, 200) for _ in range(20)]
    alleles = slow.allele_map(90)
    expected = count_extra_lineages(species, genes, alleles).total
    assert ParsimonyScorer(genes, alleles).score(species) == expected


def test_gammas_are_shares_of_the_lineages_that_every_best_routing_sends():
    rng = random.Random(5)
    for _ in range(150):
        genes = [slow.random_gene_tree(rng, 4, 6, polytomies=0) for _ in range(3)]
        network = random_network(rng, 4, 2)
        shown, score = ParsimonyScorer(genes, ALLELES).present(network, 6)
        assert shown.same_topology(network)
        assert all(edge.length is None for edge in shown.edges)
        best = []
        for gene in genes:
            routings = slow.routings(shown, slow.nested(net(gene)))
            least = min(cost for cost, _ in routings)
            best.append([on_edge for cost, on_edge in routings if cost == least])
            score -= least
        assert score == 0
        for edges in (shown.edges_above[node] for node in shown.hybrids):
            sent = [
                sum(len(set.intersection(*(set(on[edge]) for on in ties))) for ties in best)
                for edge in edges
            ]
            expected = [count / sum(sent) if any(sent) else 0.5 for count in sent]
            assert [edge.gamma for edge in edges] == pytest.approx(expected)


def test_trees_of_one_locus_share_its_weight_and_the_scorer_pickles():
    genes = read_gene_trees("((A,C),B); ((A,B),C); ((B,C),A);").with_loci([4, 4, 9])
    scorer = pickle.loads(pickle.dumps(ParsimonyScorer(genes)))
    assert scorer.score(net("((A,B),C);")) == 1.5


def test_limits():
    scorer = ParsimonyScorer(f"({','.join(taxon_names(6))});")
    with pytest.raises(LimitError, match="at most 32 reticulations"):
        scorer.score(random_network(random.Random(0), 6, 33))
    rng, alleles = random.Random(0), slow.allele_map(5)
    gene = random_tree(rng, [allele for group in alleles.values() for allele in group])
    with pytest.raises(LimitError, match="too many routes"):
        ParsimonyScorer(gene, alleles).score(random_network(rng, 5, 32))


@cases("commands/deepcoalcount_network*")
def test_recorded_case(run, case):
    assert_same_output(run(case).out, case.with_suffix(".out").read_text())


@pytest.mark.parametrize("method", ["ac", "mul"])
def test_a_reticulation_edge_without_length_is_charged(run_nexus, method):
    command = f"DeepCoalCount_network n (gt1) -m {method};"
    outcome = run_nexus(command, ["(((A,B),C),D);"], n="((A,((B,C))#H1),(#H1,D));")
    assert outcome.out.endswith("lineages: 2.0\n")


def test_every_child_of_a_network_polytomy_counts(run_nexus):
    command = "DeepCoalCount_network n (gt1);"
    outcome = run_nexus(command, ["(((A,D),B),(C,E));"], n="((A,B,C,(E)#H1),(#H1,D));")
    assert outcome.out.endswith("lineages: 2.0\n")


def test_an_unknown_leaf_is_named(run_nexus):
    outcome = run_nexus("DeepCoalCount_network n (gt1);", ["((A,Z),B);"], n="((A,B),C);")
    assert outcome.status != 0
    assert "Taxon 'Z'" in outcome.err


def test_a_final_threshold_is_no_file_name(run_nexus, tmp_path):
    outcome = run_nexus("DeepCoalCount_network n (gt1) -b 50;", ["((A,C):1:9,B);"], n="((A,B),C);")
    assert outcome.out.endswith("lineages: 0.0\n")
    assert not (tmp_path / "50").exists()

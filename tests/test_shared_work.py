"""Runs share work, and a seed still fixes what each of them finds."""

import pickle
from random import Random

import numpy as np
import pytest

from phylonet_py import (
    LikelihoodScorer,
    Network,
    SearchSettings,
    TripleScorer,
    simulate_gene_trees,
)
from phylonet_py._core.support.control import Control
from phylonet_py.search.search import Search
from tests.generators import random_network


def rough_trees(seed, taxa):
    trees = simulate_gene_trees(random_network(Random(seed), taxa, 4), 80, seed=seed)
    return trees.with_weights(np.random.default_rng(seed).uniform(0.5, 3, 80))


def outcome(run):
    return [(found.network.to_newick(), found.score) for found in run(Control()).networks]


@pytest.mark.parametrize(
    ("scorer", "taxa", "seed"),
    [(TripleScorer, 9, 1), (TripleScorer, 14, 2), (LikelihoodScorer, 5, 3)],
)
def test_a_run_finds_the_same_whichever_runs_came_before(scorer, taxa, seed):
    search = Search(scorer(rough_trees(seed, taxa)), SearchSettings(2, runs=4, seed=seed))
    forwards = [outcome(run) for run in search.tasks()]
    backwards = [outcome(run) for run in reversed(search.tasks())]
    alone = [outcome(pickle.loads(pickle.dumps(run))) for run in search.tasks()]
    assert forwards == backwards[::-1] == alone


def test_later_runs_do_not_repeat_the_ascents():
    search = Search(TripleScorer(rough_trees(1, 9)), SearchSettings(2, runs=2, seed=1, patience=0))
    first, second = Control(), Control()
    for run, control in zip(search.tasks(), (first, second), strict=True):
        run(control)
    assert second.steps < first.steps / 2


def test_one_topology_has_one_standard_form():
    newicks = [
        "(((A:1,(B:1)#H1:1::0.6):1,(#H1:1::0.4,C:1):1):1,D:1);",
        "(D:2,((C:2,(B:1)#H1:2::0.5):2,(#H1:1::0.5,A:1):3):2);",
    ]
    networks = [Network.from_newick(text) for text in newicks]
    scorer = TripleScorer(simulate_gene_trees(networks[0], 200, seed=1))
    (run,) = Search(scorer, SearchSettings(1, runs=1)).tasks()
    searcher = run.searcher(scorer, Control())
    one, other = (searcher.start(run.point(network)) for network in networks)
    assert one.identity != other.identity
    assert searcher.standardised(one).identity == searcher.standardised(other).identity
    assert searcher.standardised(one).fingerprint == one.fingerprint

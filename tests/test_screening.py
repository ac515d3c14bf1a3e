"""The estimated gains of new edges, against their definition in docs/search.md."""

from functools import cache
from itertools import combinations
from random import Random

import numpy as np
import pytest

from phylonet_py import Network, TripleScorer, simulate_gene_trees
from phylonet_py._core.support.control import Control
from phylonet_py.tuning import TUNING
from tests.generators import random_network
from tests.textbook import topology_distribution


def slow_gains(network, scorer):
    named = Network([label or f"n{i}" for i, label in enumerate(network.labels)], network.edges)
    assert [edge[:2] for edge in named.edges] == [edge[:2] for edge in network.edges]
    counts, index = scorer.counts(), scorer.species_index
    leaf = {network.labels[node]: node for node in network.leaves}

    @cache
    def chances(start, b, c):
        """Of each to be the odd one out: a lineage that starts at a node, b and c."""
        alleles = {b: [b], c: [c]}
        alleles.setdefault(named.labels[start], []).append("a")
        trees = topology_distribution(named, alleles)
        tips = frozenset(["a", b, c])
        return np.array([trees[frozenset([tips - {odd}, odd])] for odd in ("a", b, c)])

    def paths(edge, a):
        """The probability of each path from the leaf up through the edge."""
        below = network.edges_below[edge.child]
        lower = [1.0] if edge.child == leaf[a] else [p for e in below for p in paths(e, a)]
        return [p * (1 if edge.gamma is None else edge.gamma) for p in lower]

    def gain(donor, recipient):
        start = donor.child if donor.gamma is None else donor.parent
        moved = network.taxa_below[recipient.child]
        slope = curvature = 0.0
        for b, c in combinations(sorted(set(network.taxa) - moved), 2):
            change = chances(start, b, c) - chances(recipient.parent, b, c)
            for a in moved:
                i, j, k = index[a], index[b], index[c]
                seen = np.array([counts[j, k, i], counts[i, k, j], counts[i, j, k]])
                expected = chances(leaf[a], b, c)
                residual = seen - seen.sum() * expected
                one, other, major = np.argsort(expected)
                between = 1 / (expected[one] + expected[other] + TUNING.softening)
                against = between / (expected[major] + TUNING.softening)
                contrast = change[one] - change[other]
                shares = np.array(paths(recipient, a))
                slope += shares.sum() * (
                    against * change[major] * residual[major]
                    + between * contrast * (residual[one] - residual[other])
                )
                square = TUNING.unabsorbed * against * change[major] ** 2 + between * contrast**2
                curvature += (shares**2).sum() * seen.sum() * square
        gamma = min(abs(slope) / curvature, 1) if curvature > 1e-12 else 0
        return gamma * slope - gamma**2 * curvature / 2

    return np.array([[gain(d, r) for r in network.edges] for d in network.edges])


@pytest.mark.parametrize("reticulations", [0, 1, 2])
def test_screening_equals_its_definition(reticulations):
    rng = Random(reticulations)
    scorer = TripleScorer(simulate_gene_trees(random_network(rng, 5, 2), 200, seed=1))
    network = random_network(rng, 5, reticulations)
    fast = scorer.kernel(30, Control()).estimated_gains(network, scorer.species_index)
    assert fast.max() > 10
    assert fast == pytest.approx(slow_gains(network, scorer), rel=1e-6, abs=1e-6)

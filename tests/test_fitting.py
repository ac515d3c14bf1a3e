from random import Random

import numpy as np
import pytest
from scipy.optimize import minimize

from phylonet_py import LikelihoodScorer, Network, TripleScorer, infer, simulate_gene_trees
from tests.generators import random_network

both_criteria = pytest.mark.parametrize("kind", [TripleScorer, LikelihoodScorer])


class Surface:
    """A network's score as a function of its lengths and then one gamma per reticulation."""

    def __init__(self, scorer, network):
        self.compiled = scorer.compile(network)
        self.size = len(network.edges)
        self.pairs = [
            [network.edges.index(e) for e in network.edges_above[h]] for h in network.hybrids
        ]
        lengths = [edge.length for edge in network.edges]
        self.start = np.array(lengths + [network.edges[first].gamma for first, _ in self.pairs])

    def numbers(self, point):
        gammas = np.ones(self.size)
        for (first, second), gamma in zip(self.pairs, point[self.size :], strict=True):
            gammas[first], gammas[second] = gamma, 1 - gamma
        return point[: self.size], gammas

    def score(self, point):
        return self.compiled.score(*self.numbers(point))

    def gradient(self, point):
        by_length, by_gamma = self.compiled.gradient(*self.numbers(point))
        return np.concatenate([by_length, [by_gamma[first] for first, _ in self.pairs]])


def simulated(kind, seed, reticulations):
    network = random_network(Random(seed), 5, reticulations)
    taxon_map = {name: [name] for name in network.taxa} | {"t0": ["t0", "twin"]}
    trees = simulate_gene_trees(network, 150, taxon_map=taxon_map, seed=seed)
    return kind(trees, taxon_map), network


@both_criteria
@pytest.mark.parametrize("seed", range(6))
def test_gradient_equals_finite_differences(kind, seed):
    surface = Surface(*simulated(kind, seed, seed))
    steps = 1e-6 * np.eye(len(surface.start))
    expected = [
        (surface.score(surface.start + s) - surface.score(surface.start - s)) / 2e-6 for s in steps
    ]
    assert surface.gradient(surface.start) == pytest.approx(expected, rel=1e-6, abs=1e-5)


@both_criteria
@pytest.mark.parametrize("gamma", [0.0, 1.0])
def test_gradient_is_valid_at_the_bounds(kind, gamma):
    surface = Surface(*simulated(kind, 1, 2))
    point = surface.start.copy()
    point[-1] = gamma
    step = np.zeros(len(point))
    step[-1] = 1e-6 * (1 - 2 * gamma)
    scores = [surface.score(point + times * step) for times in range(3)]
    expected = (4 * scores[1] - 3 * scores[0] - scores[2]) / (2 * step[-1])
    assert surface.gradient(point)[-1] == pytest.approx(expected, rel=1e-5)


@both_criteria
@pytest.mark.parametrize("seed", range(10))
def test_the_fitter_does_as_well_as_scipy(kind, seed):
    scorer, network = simulated(kind, seed, seed % 4)
    fitted = scorer.fit(network, max_length=6)
    assert fitted.score == pytest.approx(scorer.score(fitted.network), rel=1e-12)
    assert all(0 <= edge.length <= 6 for edge in fitted.network.edges)
    for start in (network, fitted.network):
        surface = Surface(scorer, start)
        best = minimize(
            lambda point, surface=surface: (-surface.score(point), -surface.gradient(point)),
            surface.start,
            jac=True,
            bounds=[(0, 6)] * surface.size + [(0, 1)] * len(surface.pairs),
            options={"ftol": 1e-14},
        )
        assert fitted.score >= -best.fun - 1e-3


def test_a_polytomy_stays_one_when_fitted():
    scorer = TripleScorer("[&W 9] (((A,B),C),D); (((A,B),D),C);")
    fitted = scorer.fit(Network.from_newick("((A,B,C),D);"))
    assert len(fitted.network.edges) == 5
    assert fitted.score == pytest.approx(scorer.score(fitted.network), rel=1e-12)


@pytest.mark.parametrize("weight", [1e-6, 1, 1e12])
def test_the_scale_of_the_weights_does_not_matter(weight):
    trees = f"[&W {8 * weight}] ((A,B),C); [&W {weight}] ((A,C),B); [&W {weight}] ((B,C),A);"
    (length,) = {edge.length for edge in infer(trees, 0, seed=1).best.network.edges} - {1.0}
    assert length == pytest.approx(-np.log(0.3), rel=1e-3)

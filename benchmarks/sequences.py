"""Sequences that evolve under the paper's GTR settings."""

import numpy as np

from phylonet_py import Network

FREQUENCIES = np.array([0.2112, 0.2888, 0.2896, 0.2104])  # A, C, G, T
EXCHANGE_RATES = (0.2173, 0.9798, 0.2575, 0.1038, 1.0, 0.2070)  # AC, AG, AT, CG, CT, GT
# The population mutation rate is per 4N generations, and a coalescent unit is 2N.
SUBSTITUTIONS_PER_UNIT = 0.036 / 2
_BASES = np.frombuffer(b"ACGT", dtype=np.uint8)


def evolve(tree: Network, sites: int, rng: np.random.Generator) -> dict[str, str]:
    """Each tip's sequence. The tree's lengths are in coalescent units."""
    rates = np.zeros((4, 4))
    rates[np.triu_indices(4, 1)] = EXCHANGE_RATES
    rates = (rates + rates.T) * FREQUENCIES
    rates -= np.diag(rates.sum(axis=1))
    rates *= SUBSTITUTIONS_PER_UNIT / -(FREQUENCIES @ rates.diagonal())
    values, vectors = np.linalg.eig(rates)
    inverse = np.linalg.inv(vectors)
    states = [rng.choice(4, sites, p=FREQUENCIES)]
    for [edge] in tree.edges_above[1:]:
        transitions = (vectors * np.exp(values * (edge.length or 0.0))) @ inverse
        thresholds = transitions.cumsum(axis=1)[states[edge.parent], :3]
        states.append((rng.random((sites, 1)) > thresholds).sum(axis=1))
    return {tree.labels[leaf]: _BASES[states[leaf]].tobytes().decode() for leaf in tree.leaves}

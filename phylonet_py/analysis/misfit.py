"""Observed against expected triple frequencies."""

from dataclasses import dataclass

import numpy as np

from phylonet_py.criteria.choice import pseudo_scorer
from phylonet_py.criteria.pseudo import triples_of
from phylonet_py.data.species import as_loci
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.arrays import Floats, Ints
from phylonet_py.model.network import Network

_GRID = 200


@dataclass(frozen=True)
class TripleFit:
    """For taxa a, b, c the frequencies are those of ab|c, ac|b and bc|a."""

    taxa: tuple[str, ...]
    count: float
    observed: tuple[float, ...]
    expected: tuple[float, ...]
    deviance: float


@dataclass(frozen=True, eq=False)
class Fit:
    """Deviances rank misfit. They test nothing, because triples share their gene trees."""

    worst_triples: list[TripleFit]  # worst first
    taxa: dict[str, float]  # the mean deviance of each one's triples, worst first
    mean_difference: float  # absolute, between observed and expected frequencies
    points: Floats  # the distinct (expected, observed) pairs, rounded to 0.005


def triple_fit(network: Network, loci: TreesLike, worst: int = 20) -> Fit:
    """Compares the network with the data on every triple of species that has any."""
    scorer = triples_of(pseudo_scorer(as_loci(loci)))
    counts, probabilities = scorer.counts(), scorer.probabilities(network)
    species = scorer.species
    sums, numbers = np.zeros((2, len(species)))
    grid = np.zeros((_GRID + 1, _GRID + 1), dtype=bool)
    candidates, difference = [], 0.0
    # One block of triples for each last species keeps the work arrays small.
    for last in range(2, len(species)):
        a, b = np.triu_indices(last, 1)
        members = np.column_stack([a, b, np.full_like(a, last)])
        totals = _resolutions(counts, members).sum(axis=1)
        members, totals = members[totals > 0], totals[totals > 0]
        observed = _resolutions(counts, members) / totals[:, None]
        expected = _resolutions(probabilities, members)
        ratios = np.where(observed > 0, observed / np.maximum(expected, 1e-300), 1.0)
        deviances = np.maximum(2 * totals * (observed * np.log(ratios)).sum(axis=1), 0.0)

        sums += np.bincount(members.ravel(), np.repeat(deviances, 3), len(species))
        numbers += np.bincount(members.ravel(), minlength=len(species))
        difference += float(np.abs(observed - expected).sum())
        grid[np.rint(expected * _GRID).astype(int), np.rint(observed * _GRID).astype(int)] = True
        for row in np.argsort(-deviances, kind="stable")[:worst]:
            names = tuple(species[member] for member in members[row])
            shares = tuple(observed[row].tolist()), tuple(expected[row].tolist())
            candidates.append(TripleFit(names, float(totals[row]), *shares, float(deviances[row])))
    means = sums / np.maximum(numbers, 1)
    return Fit(
        sorted(candidates, key=lambda triple: -triple.deviance)[:worst],
        {species[index]: float(means[index]) for index in np.argsort(-means, kind="stable")},
        difference / max(float(numbers.sum()), 1),
        np.argwhere(grid) / _GRID,
    )


def _resolutions(cube: Floats, members: Ints) -> Floats:
    a, b, c = members.T
    return np.column_stack([cube[a, b, c], cube[a, c, b], cube[b, c, a]])

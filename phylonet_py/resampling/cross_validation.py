"""How many reticulations the loci support, judged on loci that the search has not seen."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from phylonet_py.errors import InputError
from phylonet_py.execution.tasks import Execution
from phylonet_py.limits import MAX_RUNS
from phylonet_py.model.arrays import Floats, Ints
from phylonet_py.resampling.loci import Loci
from phylonet_py.resampling.resamples import derived_seed, search_resamples
from phylonet_py.search.settings import SearchSettings

# The noise of a paired difference, in standard errors.
NOISE = 2.0
# Networks that differ only by the fitter's rounding can differ consistently, by next to nothing.
_LEAST_GAIN = 1.0


@dataclass(frozen=True)
class HeldOut:
    """Sums over all loci, each scored while held out, with standard errors across loci."""

    score: float
    standard_error: float
    gain: float  # over one reticulation fewer; 0 for the tree
    gain_error: float  # of that difference, paired by locus


@dataclass(frozen=True)
class CrossValidation:
    folds: int
    by_reticulations: dict[int, HeldOut]
    suggested_k: int  # the smallest k that no larger one beats by more than the noise


def cross_validate(
    loci: Loci,
    settings: SearchSettings,
    folds: int = 5,
    execution: Execution | None = None,
) -> CrossValidation:
    """Searches and fits on all folds but one, for every k, and scores the loci left out."""
    check_folds(loci, folds)
    random = np.random.default_rng(derived_seed(settings.seed, "split"))
    fold_of = random.permutation(len(loci)) % folds
    training = [partial(_outside, fold_of, fold) for fold in range(folds)]
    found = search_resamples("folds", loci, training, settings, execution)

    scores = np.zeros((settings.max_reticulations + 1, len(loci)))
    for fold, networks in enumerate(found):
        weights = loci.trees.weights * (fold_of[loci.of_tree] == fold)
        held_out, kept = loci.scorer.reweighted(weights), weights > 0
        for row, (network, _) in zip(scores, networks, strict=True):
            np.add.at(row, loci.of_tree[kept], weights[kept] * held_out.tree_scores(network))
    summary = {
        k: HeldOut(*_total(row), *_total(row - scores[max(k - 1, 0)]))
        for k, row in enumerate(scores)
    }
    return CrossValidation(folds, summary, smallest_unbeaten(scores))


def check_folds(loci: Loci, folds: int) -> None:
    most = min(len(loci), MAX_RUNS)
    if not 2 <= folds <= most:
        raise InputError(f"With {len(loci)} loci there can be 2 to {most} folds; found {folds}.")


def smallest_unbeaten(scores: Floats) -> int:
    """`scores` is indexed by k and locus."""

    def beats(larger: Floats, smaller: Floats) -> bool:
        gain, error = _total(larger - smaller)
        return gain > max(NOISE * error, _LEAST_GAIN)

    return next(
        k for k, row in enumerate(scores) if not any(beats(other, row) for other in scores[k + 1 :])
    )


def _outside(fold_of: Ints, fold: int) -> Floats:
    return np.asarray(fold_of != fold, dtype=np.float64)


def _total(per_locus: Floats) -> tuple[float, float]:
    """The sum, and its standard error."""
    return float(per_locus.sum()), float(per_locus.std(ddof=1) * np.sqrt(len(per_locus)))

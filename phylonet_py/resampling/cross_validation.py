"""How many reticulations the loci support, judged on loci that the search has not seen."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from phylonet_py.criteria.choice import loci_for, make_scorer
from phylonet_py.criteria.refined import RefinedScorer
from phylonet_py.errors import InputError
from phylonet_py.execution.tasks import Execution
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.limits import MAX_RUNS
from phylonet_py.model.arrays import Floats, Ints
from phylonet_py.model.loci import Loci, total
from phylonet_py.resampling.resamples import derived_seed, search_resamples
from phylonet_py.search.methods import method_maker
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
    loci: TreesLike,
    settings: SearchSettings,
    folds: int = 5,
    execution: Execution | None = None,
    criterion: str = "pseudo",
    method: str = "pseudo",
) -> CrossValidation:
    """Searches and fits on all folds but one, for every k, and scores the loci left out."""
    loci = loci_for(loci, criterion, unrooted=method == "refined")
    check_folds(loci, folds)
    seed = derived_seed(settings.seed, "split")
    training = [partial(_outside, loci, folds, seed, fold) for fold in range(folds)]
    found = search_resamples(
        "folds", loci, training, settings, execution, method_maker(method, criterion)
    )

    scores, copies = [], []
    for fold, levels in enumerate(found):
        inside = loci.resampled(_inside(loci, folds, seed, fold))
        networks = [tied[0].network for tied in levels]
        # Unrooted loci have no triples.
        held_out = (
            make_scorer(inside, criterion, 1)
            if loci.rooted
            else RefinedScorer(inside, None, networks)
        )
        scores.append([held_out.to_loci * held_out.locus_scores(each) for each in networks])
        copies.append(held_out.loci.copies)
    table, counts = np.concatenate(scores, axis=1), np.concatenate(copies)
    # A locus that some network cannot explain at all would decide alone.
    possible = np.isfinite(table).all(axis=0)
    table, counts = table[:, possible], counts[possible]
    summary = {
        k: HeldOut(*total(row, counts), *total(row - table[max(k - 1, 0)], counts))
        for k, row in enumerate(table)
    }
    least = _LEAST_GAIN * held_out.weight_scale
    return CrossValidation(folds, summary, smallest_unbeaten(held_out.sign * table, counts, least))


def check_folds(loci: Loci, folds: int) -> None:
    most = min(loci.count, MAX_RUNS)
    if not 2 <= folds <= most:
        raise InputError(f"With {loci.count} loci there can be 2 to {most} folds; found {folds}.")


def smallest_unbeaten(scores: Floats, copies: Ints, least_gain: float = _LEAST_GAIN) -> int:
    """`scores` is indexed by k and locus."""

    def beats(larger: Floats, smaller: Floats) -> bool:
        gain, error = total(larger - smaller, copies)
        return gain > max(NOISE * error, least_gain)

    return next(
        k for k, row in enumerate(scores) if not any(beats(other, row) for other in scores[k + 1 :])
    )


def _inside(loci: Loci, folds: int, seed: int, fold: int) -> Ints:
    """The copies of each locus in one fold. What does not divide evenly is dealt at random."""
    even, left = np.divmod(loci.copies, folds)
    dealt = np.repeat(np.arange(len(loci)), left)
    here = np.random.default_rng(seed).permutation(len(dealt)) % folds == fold
    return np.asarray(even + np.bincount(dealt[here], minlength=len(loci)))


def _outside(loci: Loci, folds: int, seed: int, fold: int) -> Ints:
    return loci.copies - _inside(loci, folds, seed, fold)

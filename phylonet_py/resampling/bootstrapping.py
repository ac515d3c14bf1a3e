"""Searches on loci drawn with replacement."""

from functools import partial

import numpy as np

from phylonet_py.criteria.choice import loci_for
from phylonet_py.errors import InputError
from phylonet_py.execution.tasks import Execution
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.limits import MAX_RUNS
from phylonet_py.model.arrays import Ints
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.resampling.resamples import Winners, derived_seed, search_resamples
from phylonet_py.search.methods import MethodMaker, method_maker
from phylonet_py.search.settings import SearchSettings


def bootstrap(
    loci: TreesLike,
    settings: SearchSettings,
    replicates: int = 100,
    execution: Execution | None = None,
    criterion: str = "pseudo",
    method: str = "pseudo",
) -> dict[int, list[Network]]:
    """For each k, every replicate's best network. Each search starts from its own loci alone."""
    loci = loci_for(loci, criterion, unrooted=method == "refined")
    found = replicate_winners(
        loci, settings, replicates, execution, method_maker(method, criterion)
    )
    return {
        k: [each[k][0].network for each in found] for k in range(settings.max_reticulations + 1)
    }


def replicate_winners(
    loci: Loci,
    settings: SearchSettings,
    replicates: int,
    execution: Execution | None,
    maker: MethodMaker,
) -> list[Winners]:
    check_replicates(loci, replicates)
    seeds = (derived_seed(settings.seed, "draw", number) for number in range(replicates))
    draws = [partial(_drawn, loci, seed) for seed in seeds]
    return search_resamples("replicates", loci, draws, settings, execution, maker)


def check_replicates(loci: Loci, replicates: int) -> None:
    if not 1 <= replicates <= MAX_RUNS:
        raise InputError(f"There must be from 1 to {MAX_RUNS:,} bootstrap replicates.")
    if loci.count < 2:
        raise InputError("A bootstrap needs at least two loci.")


def _drawn(loci: Loci, seed: int) -> Ints:
    random = np.random.default_rng(seed)
    if (loci.copies == 1).all():
        return np.bincount(random.integers(len(loci), size=len(loci)), minlength=len(loci))
    return random.multinomial(loci.count, loci.copies / loci.count)

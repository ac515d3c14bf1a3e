"""Whether one more reticulation gains more than a search finds by chance.

The gain is divided by its standard error over loci. A search takes the best of many candidates, so
without any reticulation this z is near 1, not 0. Its distribution comes from loci simulated on the
smaller network and searched in the same way, and is taken to be Gumbel's, as for any maximum.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import Scorer
from phylonet_py.execution.tasks import Execution, WithinTask
from phylonet_py.model.arrays import Floats
from phylonet_py.model.loci import Loci, total
from phylonet_py.model.network import Network
from phylonet_py.resampling.null import simulated_like
from phylonet_py.resampling.resamples import brief_settings, bytes_per_resample
from phylonet_py.search.methods import MethodMaker
from phylonet_py.search.results import RunResult
from phylonet_py.search.settings import SearchSettings

# A false hybrid costs more than a missed one.
SIGNIFICANCE = 0.01
# The standard deviation of z is much the same from 5 to 50 species. A few replicates estimate it
# poorly, so this value is averaged in with the weight of so many.
_USUAL_SPREAD = 0.33
_USUAL_WEIGHT = 8
# Two fits of one network differ consistently, by next to nothing: this many log units.
_LEAST_GAIN = 0.5


@dataclass(frozen=True)
class Gain:
    """Of the larger network over the smaller, both fitted under one criterion."""

    smaller: Network
    larger: Network
    per_locus: Floats
    value: float
    standard_error: float

    @property
    def z(self) -> float:
        return self.value / self.standard_error if self.standard_error else 0.0


@dataclass(frozen=True)
class Null:
    mean: float
    spread: float
    replicates: int

    def p_value(self, z: float) -> float:
        return -math.expm1(-math.exp(min((self.mean - z) / self._scale - np.euler_gamma, 50)))

    def critical(self, p_value: float) -> float:
        """The z that has this p-value."""
        return self.mean - self._scale * (math.log(-math.log1p(-p_value)) + np.euler_gamma)

    @property
    def _scale(self) -> float:
        """Gumbel's, widened for the error in the mean."""
        return self.spread * math.sqrt(6 * (1 + 1 / self.replicates)) / math.pi


def gain_under(scorer: Scorer, smaller: Network, larger: Network, max_length: float) -> Gain:
    smaller, larger = (
        scorer.fit(each, max_length=max_length, restarts=0).network for each in (smaller, larger)
    )
    gains = scorer.locus_leads(scorer.locus_scores(larger), scorer.locus_scores(smaller))
    value, error = total(gains, scorer.loci.copies)
    floor = _LEAST_GAIN * float(scorer.loci.weights.sum()) / scorer.loci.count
    return Gain(smaller, larger, gains, value, max(error, min(floor, _LEAST_GAIN)))


@dataclass(frozen=True)
class NullReplicate:
    """Its one number is the z of the step to `settings.max_reticulations`."""

    loci: Loci
    network: Network
    settings: SearchSettings
    maker: MethodMaker

    def __call__(self, control: Control) -> RunResult:
        began, settings, here = time.monotonic(), self.settings, WithinTask(control)
        method = self.maker(
            simulated_like(self.loci, self.network, settings.seed), settings, True, control
        )
        k = settings.max_reticulations
        smaller = method.step(k - 1, self.network, here)[0].network
        larger = method.step(k, smaller, here)[0].network
        z = gain_under(method.tester(larger), smaller, larger, settings.max_length).z
        return RunResult([], time.monotonic() - began, numbers=(z,))


def null_distribution(
    loci: Loci,
    network: Network,
    settings: SearchSettings,
    replicates: int,
    maker: MethodMaker,
    execution: Execution,
) -> Null:
    """Of the step from `network` to the settings' number of reticulations."""
    label = f"null replicates, k = {settings.max_reticulations}"
    tasks = [
        NullReplicate(loci, network, brief_settings(settings, label, number, runs=1), maker)
        for number in range(replicates)
    ]
    return _fitted(
        [result.numbers[0] for result in execution.all(label, tasks, bytes_per_resample(loci))]
    )


def _fitted(values: Sequence[float]) -> Null:
    mean = float(np.mean(values))
    squares = sum((value - mean) ** 2 for value in values) + _USUAL_WEIGHT * _USUAL_SPREAD**2
    return Null(mean, math.sqrt(squares / (len(values) - 1 + _USUAL_WEIGHT)), len(values))

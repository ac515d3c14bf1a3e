"""The choice of k: each added reticulation is tested, and then checked for error."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from phylonet_py.analysis.doubts import Doubt, doubt_about
from phylonet_py.execution.tasks import Execution
from phylonet_py.model.network import Network
from phylonet_py.networks.canonical import canonical
from phylonet_py.resampling.gain_test import SIGNIFICANCE, Null, gain_under, null_distribution
from phylonet_py.search.method import Method
from phylonet_py.search.methods import MethodMaker

# The null distribution hardly changes from step to step, so it is simulated only where it can
# decide: for a z below this. A few replicates do, unless they leave the p-value in this range.
_OVERWHELMING = 4.5
_FIRST_REPLICATES = 4
_MORE_REPLICATES = 20
_CLOSE = (2e-4, 0.1)

Verdict = Literal["supported", "doubtful", "not significant", "not reached"]


@dataclass(frozen=True)
class Step:
    """From the best network with at most k - 1 reticulations to that with at most k."""

    k: int
    gain: float
    standard_error: float
    z: float
    null: Null
    p_value: float
    verdict: Verdict


def tested_steps(
    method: Method, maker: MethodMaker, networks: Sequence[Network], execution: Execution
) -> tuple[list[Step], list[Doubt]]:
    """`networks` has the best for each k from 0."""
    settings, gains, nulls = method.settings, {}, dict[int, Null]()
    for k in range(1, len(networks)):
        execution.require_running()
        scorer = method.tester(networks[k])
        gains[k] = scorer, gain_under(scorer, networks[k - 1], networks[k], settings.max_length)

    def simulate(k: int, replicates: int) -> Null:
        wanted = replace(settings, max_reticulations=k)
        return null_distribution(
            method.loci, canonical(networks[k - 1]), wanted, replicates, maker, execution
        )

    for k, (_, gain) in gains.items():
        if gain.z < _OVERWHELMING or (k == len(gains) and not nulls):
            nulls[k] = simulate(k, _FIRST_REPLICATES)
            if _CLOSE[0] < nulls[k].p_value(gain.z) < _CLOSE[1]:
                nulls[k] = simulate(k, _MORE_REPLICATES)
            if nulls[k].p_value(gain.z) > SIGNIFICANCE:
                break

    steps, doubts = [], []
    for k, (scorer, gain) in gains.items():
        null = nulls[min(nulls, key=lambda simulated: abs(simulated - k))]
        verdict: Verdict = (
            "supported" if null.p_value(gain.z) <= SIGNIFICANCE else "not significant"
        )
        if networks[k].reticulations <= networks[k - 1].reticulations:
            verdict = "not reached"
        execution.require_running()
        if verdict == "supported" and (
            doubt := doubt_about(k, scorer, gain, null, settings.max_length)
        ):
            verdict = "doubtful"
            doubts.append(doubt)
        steps.append(
            Step(k, gain.value, gain.standard_error, gain.z, null, null.p_value(gain.z), verdict)
        )
    return steps, doubts


def last_supported(steps: Sequence[Step], given: int = 0) -> int:
    """The k up to which every step is supported. The first `given` ones are the user's."""
    return next((s.k - 1 for s in steps if s.k > given and s.verdict != "supported"), len(steps))

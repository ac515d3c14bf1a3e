"""The sampler as its callers see it: checks, reports, a clean stop and notes on the result."""

from collections.abc import Callable

from phylonet_py.criteria.choice import make_scorer
from phylonet_py.criteria.smooth import SmoothScorer
from phylonet_py.errors import InputError, LimitError, notes
from phylonet_py.execution.tasks import Execution
from phylonet_py.limits import require_memory
from phylonet_py.model.loci import Loci
from phylonet_py.sampling.results import PosteriorSample, Sample
from phylonet_py.sampling.run import Run
from phylonet_py.sampling.settings import ChainSettings
from phylonet_py.sampling.starts import start_networks

# Told the samples that are new since the last call.
SampleReport = Callable[[list[Sample]], None]

ENOUGH_EFFECTIVE_SAMPLES = 200
_BYTES_PER_SAMPLED_SPECIES = 1_000


class Sampler:
    """Checks the settings against the data when made; the work is done by `run`."""

    def __init__(self, loci: Loci, criterion: str, settings: ChainSettings) -> None:
        if criterion not in ("likelihood", "pseudo"):
            raise InputError(f"Cannot sample under '{criterion}'; choose likelihood or pseudo.")
        scorer = make_scorer(loci, criterion)
        assert isinstance(scorer, SmoothScorer)
        if len(scorer.species) < 2:
            raise InputError("Sampling networks needs at least two species.")
        size = (len(scorer.species) + settings.max_reticulations) * _BYTES_PER_SAMPLED_SPECIES
        require_memory(settings.last_sample * size, f"Keeping {settings.last_sample:,} samples")
        self.scorer, self.settings, self._criterion = scorer, settings, criterion
        self._starts = start_networks(scorer, settings)

    def run(self, execution: Execution, report: SampleReport | None = None) -> PosteriorSample:
        """If it ends early, `execution.stopped` says why, and the result holds what there is."""
        self._note_caveats()
        run = Run(self.scorer, self.settings, self._starts, execution.control, execution.threads)
        reported = 0
        # The chains pause every second, so that this thread can report.
        while not (run.finished or execution.stopped):
            try:
                list(execution.map("sampling", [run.stretch]))
                if report:
                    new, reported = run.trace[reported:], len(run.trace)
                    report(new)
            except (KeyboardInterrupt, LimitError) as reason:
                execution.stop(reason)
        run.close()
        if report:
            report(run.trace[reported:])
        moves = run.chains.moves() if run.chains else {}
        result = PosteriorSample(self.settings, run.trace, moves, run.finished)
        _note_poor_mixing(result)
        return result

    def _note_caveats(self) -> None:
        if self._criterion == "pseudo":
            notes.warning(
                "the pseudo-likelihood treats overlapping triples as independent, so its "
                "percentages are not calibrated probabilities: they overstate certainty and "
                "favour extra reticulations"
            )
        if self.settings.temperatures[0] != 1:
            notes.warning("the first temperature is not 1, so the samples are not the posterior's")


def _note_poor_mixing(result: PosteriorSample) -> None:
    if not result.samples:
        notes.warning("the chain was stopped within its burn-in, so there is nothing to summarise")
        return
    name, size = min(result.effective_sizes().items(), key=lambda item: item[1])
    if size < ENOUGH_EFFECTIVE_SAMPLES:
        notes.warning(
            "low effective sample size: %.0f of %d samples for the %s, where %d is wanted. "
            "The percentages are unreliable; run a longer chain, or add heated ones",
            size,
            len(result.samples),
            name,
            ENOUGH_EFFECTIVE_SAMPLES,
        )

"""The chains of one run on their criterion, and the samples that they have given."""

import math
import time
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

from phylonet_py._core.network.point import Point
from phylonet_py._core.sampling.posterior import Posterior
from phylonet_py._core.support.control import Control
from phylonet_py.criteria.likelihood import LikelihoodScorer
from phylonet_py.criteria.mixture import MixtureScorer
from phylonet_py.criteria.pseudo import TripleScorer, triples_of
from phylonet_py.criteria.smooth import SmoothScorer
from phylonet_py.model.network import Network
from phylonet_py.sampling.chains import Chains
from phylonet_py.sampling.memory import Allowance
from phylonet_py.sampling.results import Sample
from phylonet_py.sampling.settings import ChainSettings
from phylonet_py.sampling.starts import searched_networks

# Longer than the interval at which an Execution looks at its time limit.
_SECONDS_PER_STRETCH = 1.0


class Run:
    """Advanced in stretches, by whichever thread is given one. Pauses change no result."""

    def __init__(
        self,
        scorer: SmoothScorer,
        settings: ChainSettings,
        starts: list[Network],
        control: Control,
        threads: int,
    ) -> None:
        self._scorer, self._settings, self._control = scorer, settings, control
        self._blocks = self._advance(starts, min(threads, len(starts)))
        self.chains: Chains | None = None
        self.trace: list[Sample] = []
        self.finished = False

    def stretch(self, control: Control) -> None:
        pause = time.monotonic() + _SECONDS_PER_STRETCH
        self.finished = not any(time.monotonic() > pause for _ in self._blocks)

    def close(self) -> None:
        self._blocks.close()

    def _advance(self, starts: list[Network], threads: int) -> Generator[None, None, None]:
        triples = triples_of(self._scorer, 1)
        self.chains = chains = self._start(starts, triples)
        self._record(chains)
        candidates = map(self._points, searched_networks(triples, self._settings, self._control))
        with ThreadPoolExecutor(threads) if threads > 1 else nullcontext() as pool:
            for done in chains.run(candidates, pool):
                if done % self._settings.sample_every == 0:
                    self._record(chains)
                yield

    def _start(self, starts: list[Network], triples: TripleScorer) -> Chains:
        scorer = self._scorer
        # The full likelihood costs some fifty times more to compile than to evaluate.
        costly = isinstance(scorer, LikelihoodScorer)
        allowance = Allowance() if costly else None
        posteriors = [self._posterior(scorer, allowance) for _ in starts]
        chains = Chains(posteriors, self._points(starts), self._settings)
        if costly and triples.table.any():
            # A tree of n tips has about as much to say as n - 2 independent triples.
            independent = triples.trees.weights @ (triples.trees.summary.tips - 2).clip(0)
            for chain in chains.chains:
                chain.guide = self._posterior(triples)
                chain.guide_scale = min(independent / triples.table.sum(), 1)
        return chains

    def _posterior(self, scorer: SmoothScorer, allowance: Allowance | None = None) -> Posterior:
        return Posterior(
            scorer.kernel(math.inf, self._control),
            self._settings.max_reticulations,
            self._settings.poisson_mean,
            allowance,
            (scorer.species, scorer.score) if isinstance(scorer, MixtureScorer) else None,
        )

    def _points(self, networks: list[Network]) -> list[Point]:
        return [Point(network, self._scorer.species_index, False) for network in networks]

    def _record(self, chains: Chains) -> None:
        chain = chains.chains[0]
        point = chain.point()
        network = point.network(self._scorer.species)
        self.trace.append(Sample(network, chain.likelihood, chain.prior, point.fingerprint))

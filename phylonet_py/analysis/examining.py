"""From a method's networks to levels: their rivals, their evidence and their limits."""

from dataclasses import replace
from typing import Any

import numpy as np

from phylonet_py.analysis.comparing import compared
from phylonet_py.analysis.doubts import locus_fits
from phylonet_py.analysis.evidence import evidence_for, locus_support, reversals
from phylonet_py.analysis.identifiable import equivalent_networks, full_likelihoods, identifiability
from phylonet_py.analysis.results import Level
from phylonet_py.criteria.base import ScoredNetwork
from phylonet_py.execution.tasks import Execution
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.networks.canonical import canonical
from phylonet_py.networks.clades import reticulations_of
from phylonet_py.networks.rerooting import same_semidirected
from phylonet_py.search.method import Method, Ranked
from phylonet_py.search.presenting import Presenter

# A rival this many log units behind in the full likelihood no longer leaves a direction open.
_CLEAR_LIKELIHOOD_LEAD = 5.0


class Examiner:
    """`loci` are all of them; the method may have had some set aside."""

    def __init__(
        self, loci: Loci, method: Method, name: str, found: list[Ranked], execution: Execution
    ) -> None:
        self._loci, self._method, self._name, self._execution = loci, method, name, execution
        self._found, self._max_length = found, method.settings.max_length
        self.presenter = Presenter(loci, [ranked[0].network for ranked in found], self._max_length)

    def bare_levels(self) -> list[Level]:
        """With only what takes no time."""
        shown = (self.presenter.scored(ranked[0].network) for ranked in self._found)
        return [
            Level(k, network, score, [], reticulations_of(network))
            for k, (network, score) in enumerate(shown)
        ]

    def examine(self, level: Level) -> None:
        best, *others = self._found[level.k]
        rivals = [each for each in others if each.reticulations == best.reticulations]
        self._execution.require_running()
        level.rivals = [self.presenter.scored(each.network) for each in rivals]
        level.equivalent = [
            shown.network
            for shown, found in zip(level.rivals, rivals, strict=True)
            if abs(found.score - best.score) < (self._method.tie if self._name == "refined" else 1)
        ]
        if self._name == "pseudo":
            level.equivalent = equivalent_networks(level.network, level.equivalent, self._loci)
        self._compare(level, best.network, [each.network for each in rivals])
        self._describe(level)

    def promote_by_full_likelihood(self, level: Level) -> None:
        """Of those that are not significantly worse, the best on whole gene trees leads."""
        listed = [level.network, *(each.network for each in level.plausible)]
        listed += [each for each in level.equivalent if not any(map(each.same_topology, listed))]
        scores = full_likelihoods(listed, self._loci, self._method.settings, self._execution)

        def score_of(network: Network) -> float:
            return next(
                s for each, s in zip(listed, scores, strict=True) if each.same_topology(network)
            )

        winner = listed[int(np.argmax(np.round(np.subtract(scores, scores[0]), 1)))]
        if winner is not level.network:
            former = ScoredNetwork(level.network, level.score)
            tied = [each for each in level.equivalent if not each.same_topology(winner)]
            level.equivalent = [former.network, *tied] if len(tied) < len(level.equivalent) else []
            level.rivals = [
                former,
                *(each for each in level.rivals if not each.network.same_topology(winner)),
            ]
            level.network, level.score = self.presenter.scored(winner)
            level.reticulations = reticulations_of(level.network)
            self._compare(
                level, winner, [each for each in listed if each is not winner], turn=False
            )
        level.plausible = [
            replace(each, full_likelihood=score_of(each.network)) for each in level.plausible
        ]
        level.full_likelihoods = [score_of(each) for each in (level.network, *level.equivalent)]
        self._describe(level)

    def locus_table(
        self, levels: list[Level], chosen: Level, whole: Method
    ) -> dict[str, list[Any]]:
        """`whole` is the method on all loci. A locus is named by its first tree."""
        loci, trees = self._loci, self._loci.trees
        first = np.unique(loci.of_tree, return_index=True)[1]
        judge = whole.judge([level.network for level in levels[::-1]])
        table: dict[str, list[Any]] = {
            "locus": list(range(1, len(loci) + 1)),
            "name": [str(name) for name in trees.names[first]],
            "file": trees.sources[first].tolist(),
            "line": trees.lines[first].tolist(),
            "weight": loci.weights.tolist(),
            "fit": np.round(locus_fits(judge, chosen.network), 5).tolist(),
        }
        for level in levels:
            for number, reticulation in enumerate(level.reticulations, 1):
                self._execution.require_running()
                support = locus_support(judge, level.network, reticulation.node)
                table[f"support_k{level.k}_{number}"] = np.round(support, 5).tolist()
        return table

    def _compare(
        self, level: Level, best: Network, rivals: list[Network], turn: bool = True
    ) -> None:
        same = Network.same_topology if self._loci.rooted else same_semidirected
        for turned in reversals(best) if turn else ():
            if not any(same(turned, each) for each in (best, *rivals)):
                rivals.append(canonical(turned))
        judge = self._method.judge([best, *rivals[:2]])
        fitted = []
        for network in (best, *rivals):
            self._execution.require_running()
            fitted.append(judge.fit(network, max_length=self._max_length, restarts=0).network)
        found = compared(judge, fitted[0], fitted[1:], self.presenter)
        level.plausible = sorted(
            (each for each in found if not each.worse), key=lambda each: each.difference
        )

    def _describe(self, level: Level) -> None:
        rivals = [each.network for each in level.plausible]
        if level.full_likelihoods:
            least = level.full_likelihoods[0] - _CLEAR_LIKELIHOOD_LEAD
            rivals = [
                each.network for each in level.plausible if (each.full_likelihood or 0) > least
            ]
        level.evidence = evidence_for(level.network, rivals, self._loci.rooted)
        level.parameters = identifiability(level.network, self._loci, self._max_length, self._name)

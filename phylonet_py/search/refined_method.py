"""The refined method: balanced triples propose networks, and the refined score chooses."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.balanced import BalancedTriples
from phylonet_py.criteria.base import Scorer
from phylonet_py.criteria.choice import pseudo_scorer
from phylonet_py.criteria.pseudo import triples_of
from phylonet_py.criteria.refined import QuartetScorer, RefinedScorer
from phylonet_py.criteria.subsets import SIZE, allele_counts
from phylonet_py.data.trial_roots import rooted_on_species, trial_outgroups
from phylonet_py.errors import InputError
from phylonet_py.execution.tasks import Execution
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.networks.canonical import canonical
from phylonet_py.networks.rerooting import rerooted, root_edges, rooted_on
from phylonet_py.search.guide import Guide
from phylonet_py.search.method import Method, Ranked
from phylonet_py.search.refining import TIE, Refining
from phylonet_py.search.run import Run
from phylonet_py.search.settings import SearchSettings
from phylonet_py.tuning import MoveWeights

# The networks that the triples propose for each k; fewer in a resample.
_PROPOSED = 10
_PROPOSED_BRIEFLY = 4
# The subsets are drawn around the best of them.
_FOCUS = 3
_TRIAL_ROOTS = 3
# How many of a tree's edges are tried as its root; the climb does the rest.
_ROOT_EDGES = 40


class Refined(Method):
    """Unrooted loci are rooted on a few species in turn, only to propose networks."""

    tie = TIE

    def __init__(
        self,
        loci: Loci,
        settings: SearchSettings,
        brief: bool = False,
        control: Control | None = None,
    ) -> None:
        super().__init__(loci, settings, brief)
        self._control, self._threads = control, 1 if brief else loci.cache.get("threads")
        self._by_root: dict[str, BalancedTriples] = {}
        if not loci.rooted:
            if len(loci.species) == 3:
                raise InputError(
                    "Three species have only one unrooted tree, so unrooted gene trees cannot show "
                    "their history. Root them with an outgroup, or take them as rooted if they are."
                )
            self._triples = self._proposers(None)[0]
        elif brief:
            self._triples = BalancedTriples.of(loci.averaged(), 1, control)
        else:
            self._triples = BalancedTriples(triples_of(pseudo_scorer(loci)))
        # Four species have one quartet, which the triples beside an outgroup hold as well.
        self._has_quintets = allele_counts(loci).sum() >= SIZE

    def judge(self, networks: Sequence[Network], control: Control | None = None) -> Scorer:
        if self.loci.rooted:
            return RefinedScorer(self.loci, self._triples, networks, control)
        return (
            RefinedScorer(self.loci, None, networks, control)
            if self._has_quintets
            else self._triples
        )

    def tester(self, network: Network) -> Scorer:
        """Errors in estimated trees shift the quintets' gain, but hardly smaller subsets'."""
        if self.loci.rooted or not self._has_quintets:
            return self._triples
        return QuartetScorer(self.loci, None, [canonical(network)])

    def for_noise(self) -> "Refined":
        """Brief, and without polishing: fits of noise are many, alike and slow to tell apart."""
        method, moves = copy(self), MoveWeights(*self.settings.move_weights)._replace(replace=0.0)
        method.brief, method.settings = True, replace(self.settings, move_weights=tuple(moves))
        return method

    def step(self, k: int, fewer: Network | None, execution: Execution) -> Ranked:
        keep = _PROPOSED_BRIEFLY if self.brief else _PROPOSED
        settings = replace(self.settings_for(k), keep=keep, keep_each_size=False)
        proposers = (
            [self._triples]
            if self.loci.rooted or not self._has_quintets
            else self._proposers(fewer)
        )
        proposed: list[Ranked] = []
        for triples in proposers:
            if not (proposed and execution.stopped):
                proposed.append(
                    self._proposals(triples, len(proposers), settings, fewer, execution)
                )
        if execution.stopped or not (self.loci.rooted or self._has_quintets):
            return proposed[0]
        leaders = [
            each.network for ranked in proposed for each in ranked[: _FOCUS // len(proposed)]
        ]
        judge = self.judge([canonical(each) for each in leaders], execution.control)
        candidates = [each.network for ranked in proposed for each in ranked]
        if not self.loci.rooted:
            candidates = self._with_other_roots(candidates, fewer)
        fixed = settings.fix_start and settings.start and settings.start.reticulations == k
        if fewer is not None and not fixed and not (settings.hybrids and not fewer.hybrids):
            candidates.append(fewer)
        if settings.fix_start:
            # The candidates no longer know their fixed edges, so all are taken as fixed.
            settings = replace(settings, move_weights=(0.0,) * 7)
        strategy = Refining(tuple(candidates), self._triples, self.brief)
        task = Run(judge, Guide(self._triples), strategy, settings, 0, execution.threads)
        results = dict(execution.map(f"refining, k = {k}", [task]))
        return results[0].networks if results and results[0].networks else proposed[0]

    def _proposers(self, fewer: Network | None) -> list[BalancedTriples]:
        """Rooted on species that are no hybrids in the start, nor in the network to go on from."""
        known = [each for each in (self.settings.start, fewer) if each is not None]
        names = trial_outgroups(self.loci, _TRIAL_ROOTS - self.brief, known)
        self._by_root = {
            name: self._by_root.get(name)
            or BalancedTriples.of(
                rooted_on_species(self.loci.averaged(), name), self._threads, self._control
            )
            for name in names
        }
        return list(self._by_root.values())

    def _proposals(
        self,
        triples: BalancedTriples,
        sharing: int,
        settings: SearchSettings,
        fewer: Network | None,
        execution: Execution,
    ) -> Ranked:
        """`sharing` is the number of proposers, which divide the runs."""
        label = "runs"
        if not self.loci.rooted:
            outgroup, runs = triples.loci.outgroup, math.ceil(settings.runs / sharing)
            settings = replace(
                settings, outgroup=outgroup, runs=runs, keep=math.ceil(settings.keep / 2)
            )
            fewer = fewer and (
                rooted_on(fewer, outgroup) or rooted_on(fewer.major_tree(), outgroup)
            )
            label += f" rooted on {outgroup[0]}"
        search = self.search(triples, settings, fewer)
        return search.run(execution, label=f"{label}, k = {settings.max_reticulations}").networks

    def _with_other_roots(self, candidates: list[Network], fewer: Network | None) -> list[Network]:
        """Quintets see the root faintly, but enough for a wrong one to distort the fit."""
        if fewer is None:
            edges = root_edges(candidates[0])
            spread = np.unique(np.linspace(0, len(edges) - 1, _ROOT_EDGES).astype(int))
            return candidates + [rerooted(candidates[0], edges[place]) for place in spread]
        side = min((fewer.taxa_below[edge.child] for edge in fewer.edges_below[0]), key=len)
        return [rooted_on(each, side) or each for each in candidates]

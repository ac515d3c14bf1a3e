"""The refined method: balanced triples propose networks, and the refined score chooses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.balanced import BalancedTriples
from phylonet_py.criteria.base import Scorer
from phylonet_py.criteria.choice import pseudo_scorer
from phylonet_py.criteria.pseudo import TripleScorer, triples_of
from phylonet_py.criteria.refined import RefinedScorer
from phylonet_py.criteria.subsets import SIZE, allele_counts
from phylonet_py.data.trial_roots import rooted_on_species, trial_outgroups
from phylonet_py.errors import Cancelled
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
        threads = 1 if brief else loci.cache.get("threads")
        if not loci.rooted:
            outgroups = trial_outgroups(
                loci, _TRIAL_ROOTS - brief, [*filter(None, [self.settings.start])]
            )
            views = [rooted_on_species(loci.averaged(), name) for name in outgroups]
            plain = (TripleScorer.of(view, threads, control) for view in views)
        elif brief:
            plain = (TripleScorer.of(each.averaged(), threads, control) for each in [loci])
        else:
            plain = (triples_of(pseudo_scorer(each)) for each in [loci])
        self._proposers = [BalancedTriples(each) for each in plain]

    def judge(self, networks: Sequence[Network], control: Control | None = None) -> Scorer:
        first = self._proposers[0]
        if self.loci.rooted:
            return RefinedScorer(self.loci, first, networks, control)
        # Four species have one quartet, which the triples beside an outgroup hold as well.
        too_few = allele_counts(self.loci).sum() < SIZE
        return first if too_few else RefinedScorer(self.loci, None, networks, control)

    def tester(self, networks: Sequence[Network]) -> tuple[Scorer, list[Network]]:
        """The triples alone: errors in estimated trees shift the quintets' gain, but hardly theirs."""
        if self.loci.rooted:
            return self._proposers[0], list(networks)
        for triples in self._proposers:
            if all(rooted_on(each, triples.loci.outgroup) for each in networks):
                break
        else:
            (name,) = trial_outgroups(self.loci, 1, networks)
            triples = BalancedTriples.of(rooted_on_species(self.loci.averaged(), name), 1)
        return triples, [rooted_on(each, triples.loci.outgroup) or each for each in networks]

    def step(self, k: int, fewer: Network | None, execution: Execution) -> Ranked:
        settings = replace(
            self.settings_for(k),
            keep=_PROPOSED_BRIEFLY if self.brief else _PROPOSED,
            keep_each_size=False,
        )
        proposed = [self._proposals(each, settings, fewer, execution) for each in self._proposers]
        if execution.stopped:
            return proposed[0]
        leaders = [
            each.network for ranked in proposed for each in ranked[: _FOCUS // len(proposed)]
        ]
        judge = self.judge([canonical(each) for each in leaders], execution.control)
        candidates = [each.network for ranked in proposed for each in ranked]
        if judge is self._proposers[0]:
            return proposed[0]
        if not self.loci.rooted:
            candidates = self._with_other_roots(candidates, fewer)
        fixed = settings.fix_start and settings.start and settings.start.reticulations == k
        if fewer is not None and not fixed and not (settings.hybrids and not fewer.hybrids):
            candidates.append(fewer)
        strategy = Refining(tuple(candidates), self._proposers[0], self.brief)
        if settings.fix_start:
            # The candidates no longer know their fixed edges, so all are taken as fixed.
            settings = replace(settings, move_weights=(0.0,) * 7)
        task = Run(judge, Guide(self._proposers[0]), strategy, settings, 0, execution.threads)
        results = dict(execution.map(f"refining, k = {k}", [task]))
        return results[0].networks if results and results[0].networks else proposed[0]

    def _proposals(
        self,
        triples: BalancedTriples,
        settings: SearchSettings,
        fewer: Network | None,
        execution: Execution,
    ) -> Ranked:
        label = "runs"
        if not self.loci.rooted:
            outgroup = triples.loci.outgroup
            runs = settings.runs and -(-settings.runs // len(self._proposers))
            settings = replace(settings, outgroup=outgroup, runs=runs, keep=-(-settings.keep // 2))
            fewer = fewer and (
                rooted_on(fewer, outgroup) or rooted_on(fewer.major_tree(), outgroup)
            )
            label += f" rooted on {outgroup[0]}"
        try:
            return (
                self.search(triples, settings, fewer)
                .run(execution, label=f"{label}, k = {settings.max_reticulations}")
                .networks
            )
        except (Cancelled, KeyboardInterrupt):
            if triples is self._proposers[0]:
                raise
            return []

    def _with_other_roots(self, candidates: list[Network], fewer: Network | None) -> list[Network]:
        """Quintets see the root faintly, but enough for a wrong one to distort the fit."""
        if fewer is None:
            edges = root_edges(candidates[0])
            spread = np.unique(np.linspace(0, len(edges) - 1, _ROOT_EDGES).astype(int))
            return candidates + [rerooted(candidates[0], edges[place]) for place in spread]
        side = min((fewer.taxa_below[edge.child] for edge in fewer.edges_below[0]), key=len)
        return [rooted_on(each, side) or each for each in candidates]

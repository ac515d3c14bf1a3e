"""What the quintets add to a plain search: the refined method's result, or a choice among ties."""

from dataclasses import replace

from phylonet_py.criteria.balanced import BalancedTriples
from phylonet_py.criteria.base import ScoredNetwork, Scorer
from phylonet_py.criteria.pseudo import triples_of
from phylonet_py.criteria.refined import RefinedScorer
from phylonet_py.execution.tasks import Execution
from phylonet_py.networks.canonical import canonical, topology_text
from phylonet_py.search.presenting import Presenter
from phylonet_py.search.refined_method import Refined
from phylonet_py.search.refining import TIE
from phylonet_py.search.results import SearchResult
from phylonet_py.search.settings import SearchSettings

# Converged fits of networks with the same triple probabilities agree to within this.
SAME_SCORE = 1e-3


def refined_result(method: Refined, execution: Execution) -> SearchResult:
    """Ranked by the refined score, each with its pseudo-likelihood."""
    settings, levels = method.settings, list(method.levels(execution))
    presenter = Presenter(
        method.loci, [ranked[0].network for ranked in levels], settings.max_length
    )
    shown = {
        k: [presenter.scored(each.network) for each in ranked[: max(settings.keep, 1)]]
        for k, ranked in enumerate(levels)
    }
    return SearchResult(shown[len(levels) - 1], shown, settings.seed, not execution.stopped)


def with_ties_broken(
    result: SearchResult, scorer: Scorer, settings: SearchSettings
) -> SearchResult:
    """The quintets order the networks that share the best pseudo-likelihood, and `keep` remain."""

    def ordered(ranked: list[ScoredNetwork]) -> list[ScoredNetwork]:
        least = ranked[0].score - SAME_SCORE * scorer.weight_scale - 1e-11 * abs(ranked[0].score)
        tied = [each for each in ranked if each.score >= least]
        if len(tied) > 1 and result.finished:
            ranked = _by_quintets(tied, scorer, settings, least) + ranked[len(tied) :]
        return ranked[: max(settings.keep, 1)]

    levels = {k: ordered(ranked) for k, ranked in result.ranked_by_reticulations.items()}
    return replace(result, networks=levels[max(levels)], ranked_by_reticulations=levels)


def _by_quintets(
    tied: list[ScoredNetwork], scorer: Scorer, settings: SearchSettings, least: float
) -> list[ScoredNetwork]:
    longest, tied = settings.max_length, sorted(tied, key=lambda each: topology_text(each.network))
    networks = [canonical(each.network) for each in tied]
    judge = RefinedScorer(scorer.loci, BalancedTriples(triples_of(scorer)), networks)
    fits = [judge.fit(network, max_length=longest, restarts=1) for network in networks]
    best = max(fit.score for fit in fits)
    order = sorted(
        range(len(tied)),
        key=lambda place: -fits[place].score if fits[place].score < best - TIE else -best,
    )
    # From there the triples move only the numbers that they determine.
    refit = scorer.fit(fits[order[0]].network, max_length=longest, restarts=0)
    first = refit if refit.score >= least else tied[order[0]]
    return [first, *(tied[place] for place in order[1:])]

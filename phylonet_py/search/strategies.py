"""Which strategy a search follows."""

from phylonet_py.criteria.base import Scorer
from phylonet_py.errors import InputError
from phylonet_py.search.alternating import alternating
from phylonet_py.search.run import Strategy
from phylonet_py.search.settings import SearchSettings
from phylonet_py.search.staged import fit_only, paper, staged

# By `Scorer.strategy` and `SearchSettings.search`.
_STRATEGIES: dict[tuple[str, str], Strategy] = {
    ("staged", "default"): staged,
    ("staged", "paper"): paper,
    ("em", "default"): alternating,
}


def strategy_for(scorer: Scorer, settings: SearchSettings) -> Strategy:
    if (scorer.strategy, settings.search) not in _STRATEGIES:
        raise InputError("The paper's search takes one tree per locus, not a set list.")
    return _STRATEGIES[scorer.strategy, settings.search] if settings.runs else fit_only

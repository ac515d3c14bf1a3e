"""Where the chains start, and the first networks that they can jump to."""

from collections.abc import Iterator

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.pseudo import TripleScorer
from phylonet_py.criteria.smooth import SmoothScorer
from phylonet_py.data.mdc_tree import infer_mdc_tree
from phylonet_py.model.editing import resolved, restricted
from phylonet_py.model.network import Edge, Network
from phylonet_py.sampling.settings import ChainSettings
from phylonet_py.search.search import Search
from phylonet_py.search.settings import PHYLONET_MAX_LENGTH, SearchSettings
from phylonet_py.search.starts import checked_start

_LONGEST_START = 100.0  # its prior is e ** -100, which a double still holds with room to spare
# Of the search, for 0, 1, ... reticulations. Each makes a run several times slower, so those past
# the last are left to the chains.
_RUNS = (2, 6, 6, 3, 2, 2)
_ITERATIONS_PER_RUN = 50_000  # so that a short chain does not wait for a long search
_KEPT_OF_EACH_SIZE = 12


def start_networks(scorer: SmoothScorer, settings: ChainSettings) -> list[Network]:
    """One for each chain, binary and on the sampled species. Missing lengths stand for 1."""
    starts = [_checked(start, scorer, settings) for start in settings.starts]
    if not starts:
        tree = infer_mdc_tree(scorer.loci.averaged(), unrooted=bool(scorer.trees.unrooted.any()))
        starts = [Network(tree.labels, [Edge(edge.parent, edge.child) for edge in tree.edges])]
    return starts * (len(settings.temperatures) // len(starts))


def searched_networks(
    triples: TripleScorer, settings: ChainSettings, control: Control
) -> Iterator[list[Network]]:
    """The best trees by pseudo-likelihood, then the best networks of one reticulation, and on."""
    if not triples.table.any():
        return
    best: list[Network] = []
    for count, runs in enumerate(_RUNS[: settings.max_reticulations + 1]):
        runs = min(runs, 1 + settings.iterations // _ITERATIONS_PER_RUN)
        wanted = SearchSettings(
            count, runs, _KEPT_OF_EACH_SIZE, seed=settings.seed, max_length=PHYLONET_MAX_LENGTH
        )
        result = Search(triples, wanted, earlier=best, first_stage=count).run_here(control)
        best = [found.network for found in result.networks]
        yield best


def _checked(start: Network, scorer: SmoothScorer, settings: ChainSettings) -> Network:
    checked_start(SearchSettings(settings.max_reticulations, start=start), scorer.species)
    start = resolved(restricted(start, scorer.species))
    edges = [
        e if e.length is None else e._replace(length=min(max(e.length, 0.0), _LONGEST_START))
        for e in start.edges
    ]
    return Network(start.labels, edges)

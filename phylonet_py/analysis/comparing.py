"""Given networks, fitted to the same loci and compared locus by locus."""

from collections.abc import Sequence
from dataclasses import dataclass

from phylonet_py.criteria.base import Scorer
from phylonet_py.data.reading import read_loci
from phylonet_py.errors import InputError
from phylonet_py.execution.tasks import Execution
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.editing import restricted
from phylonet_py.model.loci import Loci, total
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import require_species
from phylonet_py.networks.canonical import canonical
from phylonet_py.networks.rerooting import rerooted, root_edges, rooted_on
from phylonet_py.resampling.cross_validation import NOISE
from phylonet_py.search.methods import method_maker
from phylonet_py.search.presenting import Presenter
from phylonet_py.search.settings import SearchSettings

# Fits of one set of probabilities differ consistently, by less than this many log units a locus.
_ROUNDING = 2e-5


@dataclass(frozen=True)
class Comparison:
    """One network against the best, in the method's own score."""

    network: Network  # as fitted
    score: float  # its log pseudo-likelihood
    difference: float  # how far it is behind
    standard_error: float  # of that difference, paired by locus
    worse: bool  # whether significantly so
    full_likelihood: float | None = None


def compare(
    trees: TreesLike,
    networks: Sequence[Network | str],
    *,
    method: str = "refined",
    max_length: float = 30.0,
    execution: Execution | None = None,
) -> list[Comparison]:
    """Fits each tree or network, and compares it with the best of them; in the order given.

    Each is rooted on the loci's outgroup, or where it fits best if its own root means nothing.
    """
    execution = execution or Execution()
    loci = trees if isinstance(trees, Loci) else read_loci(trees)
    if not networks:
        raise InputError("There is no network to compare.")
    given = [_on_species(each, loci, number) for number, each in enumerate(networks, 1)]
    judge = method_maker(method)(loci, SearchSettings(0, max_length=max_length)).judge(given)
    fitted = []
    for network in given:
        execution.require_running()
        if len(network.edges_below[0]) > 2 or not loci.rooted:
            network = _best_rooted(judge, network, max_length)
        fitted.append(judge.fit(network, max_length=max_length, control=execution.control))
    best = max(fitted, key=lambda each: each.score).network
    presenter = Presenter(loci, [*(each.network for each in fitted), best], max_length)
    return compared(judge, best, [each.network for each in fitted], presenter)


def compared(
    judge: Scorer, best: Network, networks: Sequence[Network], presenter: Presenter
) -> list[Comparison]:
    """All have been fitted under `judge`."""
    loci, ours = judge.loci, judge.locus_scores(best)
    rounding = _ROUNDING * float(loci.weights.sum())
    found = []
    for network in networks:
        behind = judge.locus_leads(ours, judge.locus_scores(network))
        difference, error = total(behind, loci.copies)
        worse = difference > max(NOISE * error, rounding)
        found.append(Comparison(*presenter.scored(network), difference, error, worse))
    return found


def _on_species(network: Network | str, loci: Loci, number: int) -> Network:
    if isinstance(network, str):
        network = Network.from_newick(network)
    require_species(loci.species, network.taxa, f"network number {number}")
    network = restricted(network, loci.species)
    # One that contradicts the outgroup is a hypothesis too, and is fitted as it is.
    return canonical((loci.outgroup and rooted_on(network, loci.outgroup)) or network)


def _best_rooted(judge: Scorer, network: Network, max_length: float) -> Network:
    fits = (
        judge.fit(rerooted(network, edge), max_length=max_length, restarts=0)
        for edge in root_edges(network)
    )
    return max(fits, key=lambda fit: fit.score).network

"""The criteria by name."""

from phylonet_py.criteria.base import Scorer
from phylonet_py.criteria.likelihood import LikelihoodScorer
from phylonet_py.criteria.mixture import MixtureScorer
from phylonet_py.criteria.parsimony import ParsimonyScorer
from phylonet_py.criteria.pseudo import TripleScorer
from phylonet_py.errors import InputError
from phylonet_py.formats.tree_files import TreesLike, read_gene_trees
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap


def make_scorer(
    trees: TreesLike,
    criterion: str = "pseudo",
    taxon_map: TaxonMap | None = None,
    normalize_alleles: bool = False,
    threads: int | None = None,
) -> Scorer:
    trees = read_gene_trees(trees)
    if criterion == "pseudo" and trees.locus is not None:
        return MixtureScorer(trees, taxon_map, normalize_alleles=normalize_alleles)
    if criterion == "pseudo":
        return TripleScorer(trees, taxon_map, normalize_alleles=normalize_alleles, threads=threads)
    others: dict[str, type[Scorer]] = {
        "likelihood": LikelihoodScorer,
        "parsimony": ParsimonyScorer,
    }
    if criterion not in others:
        raise InputError(f"Unknown criterion '{criterion}'; choose pseudo, {' or '.join(others)}.")
    if normalize_alleles:
        raise InputError("Only the pseudo-likelihood can normalise alleles.")
    return others[criterion](trees, taxon_map)


def score(
    network: Network | str,
    trees: TreesLike,
    *,
    criterion: str = "pseudo",
    taxon_map: TaxonMap | None = None,
    normalize_alleles: bool = False,
) -> float:
    """The log pseudo-likelihood, log likelihood or extra lineages of a network or its Newick."""
    if isinstance(network, str):
        network = Network.from_newick(network)
    return make_scorer(trees, criterion, taxon_map, normalize_alleles).score(network)

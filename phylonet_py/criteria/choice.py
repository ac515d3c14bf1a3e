"""The criteria by name."""

from dataclasses import replace

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.allopolyploid import AllopolyploidScorer
from phylonet_py.criteria.base import Scorer
from phylonet_py.criteria.branch_lengths import BranchLengthScorer
from phylonet_py.criteria.likelihood import LikelihoodScorer
from phylonet_py.criteria.mixture import MixtureScorer
from phylonet_py.criteria.parsimony import ParsimonyScorer
from phylonet_py.criteria.pseudo import TripleScorer
from phylonet_py.data.preparation import Preparation, prepared
from phylonet_py.data.rootedness import IfUnrooted
from phylonet_py.data.species import as_loci
from phylonet_py.errors import InputError
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap

# Each one's class for a plain list of trees, and for a set list.
CRITERIA: dict[str, tuple[type[Scorer], type[Scorer]]] = {
    "pseudo": (TripleScorer, MixtureScorer),
    "likelihood": (LikelihoodScorer, LikelihoodScorer),
    "parsimony": (ParsimonyScorer, ParsimonyScorer),
    "branch-lengths": (BranchLengthScorer, BranchLengthScorer),
    "allopolyploid": (AllopolyploidScorer, AllopolyploidScorer),
}


def criterion_class(name: str, normalize_alleles: bool | None = None) -> type[Scorer]:
    """That for a plain list, whose attributes say what the criterion needs of the trees."""
    if name not in CRITERIA:
        raise InputError(f"Unknown criterion '{name}'; choose {', '.join(CRITERIA)}.")
    if normalize_alleles and name != "pseudo":
        raise InputError("Only the pseudo-likelihood can normalise alleles.")
    return CRITERIA[name][0]


def loci_for(
    trees: TreesLike, criterion: str, wanted: Preparation | None = None, unrooted: bool = False
) -> Loci:
    """The trees as a search under the criterion takes them, or may be `unrooted`."""
    kind = criterion_class(criterion)
    wanted = replace(
        wanted or Preparation(),
        if_unrooted=IfUnrooted.KEEP if unrooted else IfUnrooted.REFUSE,
        sums_over_roots=kind.sums_over_roots,
        for_search=True,
        keep_lengths=kind.needs_lengths,
    )
    return prepared(trees, wanted)


def make_scorer(
    loci: Loci,
    criterion: str = "pseudo",
    threads: int | None = None,
    control: Control | None = None,
) -> Scorer:
    criterion_class(criterion)
    return CRITERIA[criterion][loci.trees.locus is not None].of(loci, threads, control)


def pseudo_scorer(loci: Loci) -> Scorer:
    """The pseudo-likelihood of these loci, which is counted only once."""
    if "pseudo" not in loci.cache:
        loci.cache["pseudo"] = make_scorer(loci, threads=loci.cache.get("threads"))
    scorer: Scorer = loci.cache["pseudo"]
    return scorer


def score(
    network: Network | str,
    trees: TreesLike,
    *,
    criterion: str = "pseudo",
    taxon_map: TaxonMap | None = None,
    normalize_alleles: bool | None = None,
) -> float:
    """The log pseudo-likelihood, log likelihood or extra lineages of a network or its Newick."""
    if isinstance(network, str):
        network = Network.from_newick(network)
    lengths = criterion_class(criterion, normalize_alleles).needs_lengths
    loci = as_loci(trees, taxon_map, normalize_alleles=normalize_alleles, keep_lengths=lengths)
    return make_scorer(loci, criterion).score(network)

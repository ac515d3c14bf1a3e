"""Everything that `import phylonet_py` offers."""

from phylonet_py._core.fitting.compiled import CompiledNetwork
from phylonet_py.analysis.comparing import Comparison, compare
from phylonet_py.analysis.identifiable import (
    Parameter,
    equivalent_networks,
    full_likelihoods,
    identifiability,
)
from phylonet_py.analysis.misfit import Fit, triple_fit
from phylonet_py.analysis.rescoring import Rescored
from phylonet_py.analysis.results import Analysis, AnalysisInterrupted, Level
from phylonet_py.analysis.workflow import analyze
from phylonet_py.commands.crosschecking import CommandCheck, crosscheck
from phylonet_py.conveniences import add_conveniences
from phylonet_py.criteria.allopolyploid import AllopolyploidScorer
from phylonet_py.criteria.base import ScoredNetwork, Scorer
from phylonet_py.criteria.branch_lengths import BranchLengthScorer
from phylonet_py.criteria.choice import score
from phylonet_py.criteria.likelihood import LikelihoodScorer
from phylonet_py.criteria.mixture import MixtureScorer
from phylonet_py.criteria.parsimony import ParsimonyScorer
from phylonet_py.criteria.pseudo import TripleScorer
from phylonet_py.data.collapsing import collapse
from phylonet_py.data.extra_lineages import TreeLineages, count_extra_lineages
from phylonet_py.data.mdc_tree import infer_mdc_tree, infer_mdc_trees
from phylonet_py.data.outgroup import root_on_outgroup
from phylonet_py.data.pruning import keep_taxa
from phylonet_py.data.reading import read_loci
from phylonet_py.data.reconciling import refine_polytomies, root_on_species_tree
from phylonet_py.drawing.exports import export
from phylonet_py.drawing.layout import tip_order
from phylonet_py.drawing.network_figure import draw
from phylonet_py.drawing.style import FigureStyle
from phylonet_py.errors import Cancelled, InputError, LimitError, PhyloNetError
from phylonet_py.execution.tasks import Execution
from phylonet_py.formats.phylonet_output import SavedNetwork, read_phylonet_output
from phylonet_py.formats.taxon_maps import read_taxon_map
from phylonet_py.formats.tree_files import read_gene_trees, read_networks
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Edge, Network
from phylonet_py.networks.displayed import Tripartition, clusters, displayed_trees, tripartitions
from phylonet_py.networks.distances import (
    Distance,
    TreeDifference,
    network_distance,
    symmetric_difference,
)
from phylonet_py.networks.marks import Mark, marked, marks_of
from phylonet_py.networks.simulation import simulate_gene_trees
from phylonet_py.report.folder import write_results
from phylonet_py.report.loading import read_results
from phylonet_py.resampling.bootstrapping import bootstrap
from phylonet_py.resampling.cross_validation import CrossValidation, cross_validate
from phylonet_py.resampling.support import Support, support
from phylonet_py.sampling.results import PosteriorSample, SamplingInterrupted
from phylonet_py.sampling.sample import sample_networks
from phylonet_py.sampling.settings import ChainSettings
from phylonet_py.search.infer import infer
from phylonet_py.search.results import Interrupted, SearchResult
from phylonet_py.search.settings import SearchSettings

add_conveniences()

__all__ = [
    "AllopolyploidScorer",
    "BranchLengthScorer",
    "Analysis",
    "AnalysisInterrupted",
    "Cancelled",
    "ChainSettings",
    "CommandCheck",
    "Comparison",
    "CompiledNetwork",
    "CrossValidation",
    "Distance",
    "Edge",
    "Execution",
    "FigureStyle",
    "Fit",
    "GeneTrees",
    "InputError",
    "Interrupted",
    "Level",
    "LikelihoodScorer",
    "LimitError",
    "Loci",
    "Mark",
    "MixtureScorer",
    "Network",
    "Parameter",
    "ParsimonyScorer",
    "PhyloNetError",
    "PosteriorSample",
    "Rescored",
    "SamplingInterrupted",
    "SavedNetwork",
    "ScoredNetwork",
    "Scorer",
    "SearchResult",
    "SearchSettings",
    "Support",
    "TreeDifference",
    "TreeLineages",
    "Tripartition",
    "TripleScorer",
    "analyze",
    "bootstrap",
    "clusters",
    "collapse",
    "compare",
    "count_extra_lineages",
    "crosscheck",
    "cross_validate",
    "displayed_trees",
    "draw",
    "equivalent_networks",
    "export",
    "full_likelihoods",
    "identifiability",
    "infer",
    "infer_mdc_tree",
    "infer_mdc_trees",
    "keep_taxa",
    "marked",
    "marks_of",
    "network_distance",
    "read_gene_trees",
    "read_loci",
    "read_networks",
    "read_phylonet_output",
    "read_results",
    "read_taxon_map",
    "refine_polytomies",
    "root_on_outgroup",
    "root_on_species_tree",
    "sample_networks",
    "score",
    "simulate_gene_trees",
    "support",
    "symmetric_difference",
    "tip_order",
    "tripartitions",
    "triple_fit",
    "write_results",
]

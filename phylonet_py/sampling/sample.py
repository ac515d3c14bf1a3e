"""The one call from gene trees to a sample of networks."""

from typing import Any

from phylonet_py.criteria.choice import loci_for
from phylonet_py.data.preparation import Preparation
from phylonet_py.errors import LimitError
from phylonet_py.execution.tasks import Execution, Progress
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.taxon_map import TaxonMap
from phylonet_py.sampling.results import PosteriorSample, SamplingInterrupted
from phylonet_py.sampling.sampler import Sampler
from phylonet_py.sampling.settings import ChainSettings


def sample_networks(
    trees: TreesLike,
    *,
    criterion: str = "likelihood",
    taxon_map: TaxonMap | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> PosteriorSample:
    """Networks from their posterior, given rooted gene-tree topologies, as MCMC_GT draws them.

    `criterion` is "likelihood" or "pseudo". Other keywords are the fields of ChainSettings. At the
    time limit the result is marked unfinished; Ctrl-C raises SamplingInterrupted, which holds it.
    """
    execution = Execution(threads, time_limit, progress)
    loci = loci_for(trees, criterion, Preparation(taxon_map))
    result = Sampler(loci, criterion, ChainSettings(**settings)).run(execution)
    if isinstance(execution.stopped, KeyboardInterrupt):
        raise SamplingInterrupted(result)
    if isinstance(execution.stopped, LimitError):
        raise execution.stopped
    return result

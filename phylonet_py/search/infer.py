"""The one call from gene trees to networks."""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any

from phylonet_py.criteria.choice import criterion_class, loci_for, make_scorer
from phylonet_py.data.preparation import Preparation
from phylonet_py.data.species import as_loci
from phylonet_py.execution.tasks import Execution, Progress
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap
from phylonet_py.search.methods import method_maker
from phylonet_py.search.plan import Plan
from phylonet_py.search.results import Interrupted, SearchResult
from phylonet_py.search.settings import SearchSettings, fresh_seed


def infer(
    trees: TreesLike,
    max_reticulations: int,
    *,
    criterion: str = "pseudo",
    method: str = "pseudo",
    taxon_map: TaxonMap | None = None,
    normalize_alleles: bool | None = None,
    outgroup: Sequence[str] = (),
    root_on: Network | None = None,
    as_rooted: bool = False,
    rerank: bool = False,
    seed: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
    **settings: Any,
) -> SearchResult:
    """The best networks with at most that many reticulations.

    Trees that look unrooted need `outgroup`, `root_on`, `as_rooted` or `method="refined"`, which
    chooses as `analyze` does; the default maximises the criterion. Other keywords, such as `runs`,
    `keep`, `start` and `max_length`, are the fields of SearchSettings. At the time limit the result
    is marked unfinished; Ctrl-C raises Interrupted, which holds it. `rerank` refits and ranks the
    networks found under the full likelihood.
    """
    execution = Execution(threads, time_limit, progress, executor)
    criterion_class(criterion, normalize_alleles)
    method_maker(method, criterion)
    names = tuple([outgroup] if isinstance(outgroup, str) else outgroup)
    rooting = Preparation(taxon_map, outgroup=names, root_on=root_on, as_rooted=as_rooted)
    loci = loci_for(trees, criterion, rooting, unrooted=method == "refined")
    loci = as_loci(loci, normalize_alleles=normalize_alleles)
    seed = fresh_seed() if seed is None else seed
    wanted = SearchSettings(max_reticulations, seed=seed, outgroup=loci.outgroup, **settings)
    plan = Plan(
        make_scorer(loci, criterion, threads),
        wanted,
        threads,
        method if criterion == "pseudo" else None,
        rerank,
    )
    result = plan.rerank(plan.run(execution), execution)
    if isinstance(execution.stopped, KeyboardInterrupt):
        raise Interrupted(result)
    return result

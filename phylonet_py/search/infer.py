"""The one call from gene trees to networks."""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any

from phylonet_py.criteria.choice import make_scorer
from phylonet_py.data.outgroup import outgroup_species, refuse_unrooted
from phylonet_py.data.rooting import Rooting
from phylonet_py.execution.tasks import Execution, Progress
from phylonet_py.formats.tree_files import TreesLike, read_gene_trees
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap
from phylonet_py.search.results import Interrupted, SearchResult
from phylonet_py.search.search import Search
from phylonet_py.search.settings import SearchSettings, fresh_seed


def infer(
    trees: TreesLike,
    max_reticulations: int,
    *,
    criterion: str = "pseudo",
    taxon_map: TaxonMap | None = None,
    normalize_alleles: bool = False,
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

    Trees that look unrooted need `outgroup`, `root_on` or `as_rooted`. Other keywords, such as
    `runs`, `keep`, `start` and `max_length`, are the fields of SearchSettings. At the time limit
    the result is marked unfinished; Ctrl-C raises Interrupted, which holds it. `rerank`
    refits and ranks the networks found under the full likelihood.
    """
    execution = Execution(threads, time_limit, progress, executor)
    rooting = Rooting(
        (outgroup,) if isinstance(outgroup, str) else tuple(outgroup), root_on, as_rooted
    )
    trees = rooting.apply(read_gene_trees(trees), taxon_map)
    # The full likelihood sums over the rootings of a tree that is marked unrooted.
    if not rooting.chosen and not (criterion == "likelihood" and trees.unrooted.any()):
        refuse_unrooted(trees)
    wanted = SearchSettings(
        max_reticulations,
        seed=fresh_seed() if seed is None else seed,
        outgroup=outgroup_species(trees, rooting.outgroup, taxon_map),
        **settings,
    )
    search = Search(make_scorer(trees, criterion, taxon_map, normalize_alleles, threads), wanted)
    search.note_unused_data()
    full = make_scorer(trees, "likelihood", taxon_map) if rerank else None
    result = search.run(execution)
    if full and result.finished:
        return search.rerank(result, full, execution)
    if isinstance(execution.stopped, KeyboardInterrupt):
        raise Interrupted(result)
    return result

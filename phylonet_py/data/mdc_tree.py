"""The species tree that minimises deep coalescences (MDC)."""

import math
import time
from collections.abc import Iterator
from functools import cache, cached_property
from heapq import heapify, heappop, heappush
from itertools import combinations, islice

import numpy as np
from numpy.typing import NDArray

from phylonet_py._core.parsimony.cluster_trees import ClusterTable
from phylonet_py._core.parsimony.clusters import cluster_costs, gene_clusters
from phylonet_py.data.extra_lineages import TreeLineages, as_rows
from phylonet_py.data.species import as_loci
from phylonet_py.errors import InputError, LimitError, name_list, notes
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.limits import MAX_SPECIES
from phylonet_py.model.arrays import Floats
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Edge, Network
from phylonet_py.model.taxon_map import TaxonMap

MAX_EXHAUSTIVE_SPECIES = 20
MAX_EXACT_POLYTOMY = 16
MAX_LISTED_TREES = 10_000

# A set of species is an integer with one bit each. A tree maps its sets to their children.
ClusterTree = dict[int, list[int]]


def infer_mdc_tree(
    trees: TreesLike, taxon_map: TaxonMap | None = None, *, unrooted: bool = False
) -> Network:
    """The binary species tree with the fewest extra lineages among those made of gene clades."""
    return infer_mdc_trees(trees, taxon_map, unrooted=unrooted)[0].tree


def infer_mdc_trees(
    trees: TreesLike,
    taxon_map: TaxonMap | None = None,
    *,
    unrooted: bool = False,
    exhaustive: bool = False,
    within_percent: float | None = None,
    resolve: bool = True,
    resolve_seconds: float = math.inf,
) -> list[TreeLineages]:
    """The best species tree, or all within that percentage of it, best first.

    Trees are made of the species sets of the gene trees' clades; if `exhaustive`, of any sets.
    Where the clades make no binary tree, `resolve` adds the sets that resolve it at least cost;
    after `resolve_seconds` it does so greedily.
    """
    if not (0 <= (within_percent or 0) < math.inf and resolve_seconds >= 0):
        raise InputError("within_percent and resolve_seconds must be numbers, zero or more.")
    problem = MdcProblem(as_loci(trees, taxon_map), unrooted, exhaustive)
    if absent := sorted(set(taxon_map or ()).difference(problem.species)):
        notes.warning("species in no gene tree are left out: %s", name_list(absent))
    candidates = problem.candidates()
    best, _ = next(candidates.cheap_trees(0))
    if resolve and (polytomies := [parts for parts in best.values() if len(parts) > 2]):
        deadline = time.monotonic() + resolve_seconds
        added = [problem.resolution(parts, time.monotonic() < deadline) for parts in polytomies]
        candidates = problem.extended(candidates, set().union(*added))
    wanted = 1 if within_percent is None else MAX_LISTED_TREES + 1
    found = list(islice(candidates.cheap_trees(within_percent or 0), wanted))
    if len(found) > MAX_LISTED_TREES:
        raise LimitError(
            f"More than {MAX_LISTED_TREES} species trees lie within {within_percent:g}% of the "
            "best, and no more than that are listed."
        )
    return sorted((problem.as_result(*one) for one in found), key=lambda one: one.total)


class MdcProblem:
    """Gene trees that are fit for the search, and what each set of species costs on them."""

    def __init__(self, loci: Loci, unrooted: bool, exhaustive: bool) -> None:
        self.trees, self.unrooted, self.exhaustive = loci.trees, unrooted, exhaustive
        self.species, self.species_of_taxon = loci.species, loci.species_of_taxon
        self.singles = [1 << index for index in range(len(self.species))]
        most = MAX_EXHAUSTIVE_SPECIES if exhaustive else MAX_SPECIES
        if not self.species:
            raise InputError("There are no gene trees.")
        if len(self.species) > most:
            search = "The exhaustive search (-x)" if exhaustive else "The search"
            raise LimitError(
                f"{search} for the species tree takes at most {most} species, "
                f"and the gene trees have {len(self.species)}."
            )

    def candidates(self) -> "Candidates":
        if self.exhaustive:
            return self._unions(self.singles)
        of_taxon = [self.singles[index] for index in self.species_of_taxon]
        found = gene_clusters(self.trees, of_taxon, self.unrooted)
        return self._priced(sorted(found | {*self.singles, sum(self.singles)}))

    def extended(self, candidates: "Candidates", more: set[int]) -> "Candidates":
        known = dict(zip(candidates.clusters, candidates.costs, strict=True))
        added = self._priced(sorted(more))
        known.update(zip(added.clusters, added.costs, strict=True))
        clusters = sorted(known)
        rows = as_rows(clusters, len(self.species))
        return Candidates(clusters, rows, np.array([known[cluster] for cluster in clusters]))

    def resolution(self, parts: list[int], exact: bool) -> set[int]:
        """The sets that resolve a polytomy."""
        most = MAX_EXACT_POLYTOMY if exact else 2
        left, joined = set(parts), set()
        if len(parts) > most:
            notes.warning("a %d-way polytomy is resolved greedily, not exactly", len(parts))
        pairs = self._priced_pairs(list(combinations(parts, 2))) if len(parts) > most else []
        heapify(pairs)
        while len(left) > most:
            *_, first, second = heappop(pairs)
            if {first, second} <= left:
                left -= {first, second}
                for pair in self._priced_pairs([(first | second, other) for other in left]):
                    heappush(pairs, pair)
                left.add(first | second)
                joined.add(first | second)
        return joined.union(next(self._unions(sorted(left)).cheap_trees(0))[0])

    def as_result(self, tree: ClusterTree, costs: dict[int, float]) -> TreeLineages:
        node = {cluster: index for index, cluster in enumerate(tree)}
        labels = ["" if tree[one] else self.species[one.bit_length() - 1] for one in tree]
        pairs = [(cluster, part) for cluster, parts in tree.items() for part in sorted(parts)]
        network = Network(labels, [Edge(node[cluster], node[part]) for cluster, part in pairs])
        return TreeLineages(network, tuple(costs[part] for _, part in pairs))

    def _priced(self, clusters: list[int]) -> "Candidates":
        rows = as_rows(clusters, len(self.species))
        costs = cluster_costs(self.trees, self.species_of_taxon, rows, self.unrooted)
        return Candidates(clusters, rows, costs)

    def _priced_pairs(self, pairs: list[tuple[int, int]]) -> list[tuple[float, int, int]]:
        costs = self._priced([first | second for first, second in pairs]).costs.tolist()
        return [(cost, *pair) for cost, pair in zip(costs, pairs, strict=True)]

    def _unions(self, parts: list[int]) -> "Candidates":
        """Every union of the parts. The kernels see one bit for each part."""
        unions = [0]
        for part in parts:
            unions += [union | part for union in unions]
        bits = [next((i for i, p in enumerate(parts) if p & one), -1) for one in self.singles]
        bit_of_taxon = np.array(bits, dtype=np.int32)[self.species_of_taxon]
        rows = np.arange(1, len(unions), dtype=np.uint64)[:, None]
        costs = cluster_costs(self.trees, bit_of_taxon, rows, self.unrooted)
        return Candidates(unions[1:], rows, costs)


class Candidates:
    """Sets of species with their costs; each comes after its subsets, and the last holds all."""

    def __init__(self, clusters: list[int], rows: NDArray[np.uint64], costs: Floats) -> None:
        self.clusters, self.rows, self.costs = clusters, rows, costs

    @cached_property
    def table(self) -> ClusterTable:
        return ClusterTable(self.rows, self.costs)

    def cheap_trees(self, percent: float) -> Iterator[tuple[ClusterTree, dict[int, float]]]:
        """The most resolved trees within `percent` of the best, with the costs of their sets."""
        root = len(self.clusters) - 1
        # The allowance is for rounding in sums of weights.
        slack = self.table.cost(root) * (percent / 100 + 1e-12)
        divisions = cache(lambda row: sorted(self.table.divisions(row, slack), reverse=True))
        # Every partial tree can be finished at no further excess, so none is a dead end.
        partial: list[tuple[float, list[int], dict[int, list[int]]]] = [(slack, [root], {})]
        while partial:
            room, undivided, tree = partial.pop()
            if not undivided:
                yield self._named(tree)
                continue
            row, *others = undivided
            for excess, parts in divisions(row)[-MAX_LISTED_TREES - 1 :]:
                if excess <= room:
                    partial.append((room - excess, others + parts, tree | {row: parts}))

    def _named(self, tree: dict[int, list[int]]) -> tuple[ClusterTree, dict[int, float]]:
        name = self.clusters
        children = {name[row]: [name[part] for part in parts] for row, parts in tree.items()}
        return children, {name[row]: float(self.costs[row]) for row in tree}

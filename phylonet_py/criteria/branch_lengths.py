"""The likelihood of gene trees with branch lengths."""

from contextlib import suppress
from typing import Any

import numpy as np

from phylonet_py._core.likelihood.density import GeneTreeDensity
from phylonet_py._core.likelihood.timed_trees import TimedTrees
from phylonet_py._core.network.net import Binary
from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import Breadth, ScoredNetwork, Scorer
from phylonet_py.data.coalescent_times import check_times
from phylonet_py.errors import Cancelled, InputError, notes
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.arrays import Floats
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.network import Edge, Network
from phylonet_py.model.taxon_map import TaxonMap
from phylonet_py.networks.heights import is_ultrametric, node_heights, with_heights

# A coalescence of two species this early, in coalescent units, is one of identical sequences.
_AT_ONCE = 1e-5
# A kick disturbs only one part of a fit.
_KICKS_PER_RESTART = 4


class BranchLengthScorer(Scorer):
    """The log density of binary gene trees whose lengths are times in coalescent units.

    A locus of several trees counts for their weighted mean. Fitted networks are ultrametric, and
    since their heights are those of coalescences, `max_length` does not bind them.
    """

    needs_lengths = True
    # New edges are ranked by the topologies alone, and one early coalescence can outweigh those.
    breadth = Breadth(shortlist=50, beam=2, proposals=40, escapes=1)

    def __init__(self, trees: TreesLike, taxon_map: TaxonMap | None = None) -> None:
        super().__init__(trees, taxon_map)
        loci = self.loci
        grouped = loci.trees.locus is not None
        shares = loci.trees.locus_shares()[1] if grouped else np.sign(loci.trees.weights)
        group = loci.of_tree if grouped else np.arange(len(shares))
        # The kernel's trees, as places in `self.trees`; then the first of each of its loci.
        self._used = np.flatnonzero(shares)[np.argsort(group[shares > 0], kind="stable")]
        _, firsts, sizes = np.unique(group[self._used], return_index=True, return_counts=True)
        self._firsts = self._used[firsts]
        self._weights = np.ones(len(sizes)) if grouped else loci.trees.weights[self._used]
        used = loci.trees.with_weights(shares).select(self._used)
        self._objection = check_times(used)
        self._times = self._timed(used, sizes, self._weights)
        if not self._objection and len(self.species) > 1:
            self._note_instant_coalescence()

    def __reduce__(self) -> tuple[Any, ...]:
        return BranchLengthScorer, (self.loci,)

    def check(self, network: Network) -> None:
        """Refuses a network that cannot be scored."""
        node_heights(network)
        for edge in network.edges:
            if edge.child in network.hybrids and not (
                edge.gamma is not None and 0 <= edge.gamma <= 1
            ):
                raise InputError(
                    f"The network's {network.describe_edge(edge)} needs an inheritance "
                    "probability from 0 to 1."
                )

    def check_for_search(self) -> None:
        """Refuses lengths that are no times; the best network for them would mean nothing."""
        if self._objection:
            raise InputError(f"{self._objection}.")

    def score(self, network: Network, control: Control | None = None) -> float:
        densities = self._log_densities(network, control)
        self._note_objection()
        if not is_ultrametric(network):
            notes.warning(
                "the network is not ultrametric; each node is put as high as its shortest path "
                "to a leaf"
            )
        if (impossible := np.flatnonzero(densities == -np.inf)).size:
            tree = int(self._firsts[impossible[0]])
            notes.warning(
                "%d of %d loci cannot arise on this network; one is %s%s",
                len(impossible),
                len(densities),
                self.trees.describe(tree),
                self._conflict(network, tree),
            )
        return float(self._weights @ densities)

    def locus_scores(self, network: Network) -> Floats:
        weighted = self._weights * self._log_densities(network)
        sums = np.bincount(self.loci.of_tree[self._firsts], weighted, len(self.loci))
        return np.asarray(sums / np.maximum(self.loci.copies, 1))

    def kernel(self, max_length: float, control: Control) -> GeneTreeDensity:
        self.check_for_search()
        return GeneTreeDensity(self._times, control)

    def present(self, network: Network, max_length: float) -> ScoredNetwork:
        return self._fitted(network, GeneTreeDensity(self._times, Control()), 0, 0)

    def fit(
        self,
        network: Network,
        *,
        max_length: float = 30.0,
        restarts: int = 5,
        seed: int = 0,
        control: Control | None = None,
    ) -> ScoredNetwork:
        """The topology, with its polytomies resolved, at its best heights and gammas."""
        self._note_objection()
        kernel = GeneTreeDensity(self._times, control or Control())
        edges = [e._replace(length=e.length and e.length / kernel.unit) for e in network.edges]
        # Candidate trees make the likelihood rough even on a tree.
        roughness = network.reticulations + (self.trees.locus is not None)
        kicks = _KICKS_PER_RESTART * restarts * roughness
        return self._fitted(Network(network.labels, edges), kernel, kicks, seed % 2**64)

    def settle(self, network: Network, max_length: float, control: Control) -> list[ScoredNetwork]:
        """The search fits each topology from one start, and this from many."""
        with suppress(Cancelled):
            return [self.fit(network, control=control)]
        return []

    def _note_instant_coalescence(self) -> None:
        times, trees = self._times.first_coalescences()
        one, other = divmod(int(times.argmin()), len(times))
        if times[one, other] < _AT_ONCE:
            notes.warning(
                "'%s' and '%s' coalesce at height %g in %s, as identical sequences do. No network "
                "can keep them apart for longer than that",
                self.species[one],
                self.species[other],
                times[one, other],
                self.trees.describe(int(self._used[trees[one, other]])),
            )

    def _note_objection(self) -> None:
        if self._objection:
            notes.warning("%s", self._objection)

    def _timed(self, trees: GeneTrees, sizes: Any, weights: Floats) -> TimedTrees:
        sizes = np.asarray(sizes, dtype=np.intc)
        return TimedTrees(trees, self.species_of_taxon, len(self.species), sizes, weights)

    def _log_densities(self, network: Network, control: Control | None = None) -> Floats:
        self.check(network)
        heights = node_heights(network)
        spans = [(heights[edge.parent], heights[edge.child]) for edge in network.edges]
        kernel = GeneTreeDensity(self._times, control or Control())
        return kernel.log_densities(Binary(network, self.species_index), spans)

    def _fitted(
        self, network: Network, kernel: GeneTreeDensity, kicks: int, seed: int
    ) -> ScoredNetwork:
        binary = Binary(network, self.species_index)
        network = binary.network
        heights, edges = [0.0] * len(network.labels), []
        for edge, (top, bottom, gamma) in zip(
            network.edges, kernel.fitted(binary, kicks, seed), strict=True
        ):
            heights[edge.parent], heights[edge.child] = top, bottom
            hybrid = edge.child in network.hybrids
            edges.append(Edge(edge.parent, edge.child, gamma=gamma if hybrid else None))
        fitted = with_heights(Network(network.labels, edges), heights)
        return ScoredNetwork(fitted, float(self._weights @ self._log_densities(fitted)))

    def _conflict(self, network: Network, tree: int) -> str:
        """The pair of species that coalesces longest before the network lets it, if any does."""
        alone = self.trees.select([tree]).with_weights([1.0])
        times, _ = self._timed(alone, [1], np.ones(1)).first_coalescences()
        meetings = np.full_like(times, np.inf)
        for height, taxa in zip(node_heights(network), network.taxa_below, strict=True):
            below = [self.species_index[name] for name in taxa.intersection(self.species)]
            meetings[np.ix_(below, below)] = np.minimum(meetings[np.ix_(below, below)], height)
        one, other = divmod(int((meetings - times).argmax()), len(times))
        if meetings[one, other] <= times[one, other]:
            return ""
        return (
            f", in which '{self.species[one]}' and '{self.species[other]}' coalesce at height "
            f"{times[one, other]:g}, though they cannot meet below {meetings[one, other]:g}"
        )

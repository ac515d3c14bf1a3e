"""How far apart two networks, or two trees, are. Inheritance probabilities play no part."""

from collections import Counter
from typing import Literal, NamedTuple, get_args

import numpy as np

from phylonet_py.errors import InputError, LimitError, did_you_mean, name_list
from phylonet_py.limits import MAX_PAIRED_TREES, require_memory
from phylonet_py.model.arrays import Floats
from phylonet_py.model.network import Network
from phylonet_py.networks.displayed import (
    cluster_masks,
    require_few_trees,
    require_room_for_trees,
    tripartition_masks,
)
from phylonet_py.networks.tree_sets import branch_score, split_errors, splits

Method = Literal["cluster", "tri", "tree", "luay", "rnbs", "apd", "normapd", "wapd", "normwapd"]
METHODS: tuple[Method, ...] = get_args(Method)


class Distance(NamedTuple):
    """The methods `cluster`, `tri` and `tree` also give the two sides of `value`."""

    value: float
    false_negative: float | None = None  # what only the first network has
    false_positive: float | None = None


class TreeDifference(NamedTuple):
    """Counts of inner edges."""

    false_positives: int  # only in the estimate
    false_negatives: int  # only in the model
    model_edges: int
    estimate_edges: int

    @property
    def false_positive_rate(self) -> float:
        return _ratio(self.false_positives, self.estimate_edges)

    @property
    def false_negative_rate(self) -> float:
        return _ratio(self.false_negatives, self.model_edges)

    @property
    def normalized(self) -> float:
        return (self.false_positive_rate + self.false_negative_rate) / 2


def symmetric_difference(
    model: Network, estimate: Network, *, rooted: bool = False
) -> TreeDifference:
    """Robinson and Foulds (1981): compares the splits of two trees, or if `rooted` their clades."""
    check_trees(model, estimate)
    ours, theirs = cluster_masks(model), cluster_masks(estimate)
    if not rooted:
        ours, theirs = splits(ours, len(model.taxa)), splits(theirs, len(model.taxa))
    return TreeDifference(len(theirs - ours), len(ours - theirs), len(ours), len(theirs))


def network_distance(first: Network, second: Network, method: Method) -> Distance:
    """Compares two networks on the same taxa.

    `cluster`, `tri` and `tree` (Than, Ruths and Nakhleh 2008) and `luay` (Nakhleh 2010) compare
    topologies. The others (Yakici, Ogilvie and Nakhleh 2022) need every branch length.
    """
    check_comparison(first, second, method)
    if method == "cluster":
        return _unshared(Counter(cluster_masks(first)), Counter(cluster_masks(second)))
    if method == "tri":
        return _unshared(Counter(tripartition_masks(first)), Counter(tripartition_masks(second)))
    if method == "tree":
        return Distance(*split_errors(first, second))
    if method == "luay":
        shapes: dict[object, int] = {}
        ours, theirs = _nested_labels(first, shapes), _nested_labels(second, shapes)
        return Distance(((ours - theirs).total() + (theirs - ours).total()) / 2)
    if method == "rnbs":
        return Distance(branch_score(first, second))
    return Distance(_path_distance(first, second, "wapd" in method, "norm" in method))


def check_trees(model: Network, estimate: Network) -> None:
    require_same_taxa(model, estimate)
    if model.reticulations or estimate.reticulations:
        raise InputError("The symmetric difference is for trees; Cmpnets compares networks.")


def check_comparison(first: Network, second: Network, method: str) -> None:
    if method not in METHODS:
        raise InputError(f"Unknown method '{method}'.{did_you_mean(method, METHODS)}")
    require_same_taxa(first, second)
    for which, network in (("first", first), ("second", second)):
        if method == "cluster":
            require_few_trees(network)
        elif method in ("tree", "rnbs"):
            require_room_for_trees(network, MAX_PAIRED_TREES)
        for edge in network.edges if method == "rnbs" or "apd" in method else ():
            if edge.length is None:
                raise InputError(
                    f"The method {method} needs every branch length. In the {which} network the "
                    f"{network.describe_edge(edge)} has none."
                )


def require_same_taxa(
    first: Network, second: Network, names: tuple[str, str] = ("first", "second")
) -> None:
    sides = (first, second, names), (second, first, names[::-1])
    problems = [
        f"Taxon {name_list(extra)} in network '{here}' does not appear in the network '{there}'."
        for one, other, (here, there) in sides
        if (extra := sorted(set(one.taxa).difference(other.taxa)))
    ]
    if problems:
        raise InputError(" ".join(problems))


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _unshared(ours: Counter[object], theirs: Counter[object]) -> Distance:
    missed = _ratio(len(ours.keys() - theirs.keys()), ours.total())
    added = _ratio(len(theirs.keys() - ours.keys()), theirs.total())
    return Distance((missed + added) / 2, missed, added)


def _nested_labels(network: Network, shapes: dict[object, int]) -> Counter[int]:
    """Each node labelled by the multiset of its children's labels, and those numbered."""
    label = [0] * len(network.labels)
    counts: Counter[int] = Counter()

    def count(shape: object) -> int:
        number = shapes.setdefault(shape, len(shapes))
        counts[number] += 1
        return number

    for node in reversed(range(len(label))):
        children = tuple(sorted(label[edge.child] for edge in network.edges_below[node]))
        parents = len(network.edges_above[node])
        passed_through = len(children) == 1 and parents > 0
        label[node] = children[0] if passed_through else count(children or network.labels[node])
        if parents > 1:
            label[node] = count((label[node],))
    return counts


def _path_distance(first: Network, second: Network, weighted: bool, normalized: bool) -> float:
    with np.errstate(all="ignore"):
        one, other = _mean_paths(first, weighted), _mean_paths(second, weighted)
        apart, *sizes = (float(np.linalg.norm(matrix)) for matrix in (one - other, one, other))
    if not np.isfinite([apart, *sizes]).all():
        raise LimitError("The paths are too many or too long to add up.")
    return _ratio(apart, min(sizes)) if normalized else apart


def _mean_paths(network: Network, weighted: bool) -> Floats:
    """Between taxa, the mean length of the pairs of paths that share only their first node.

    Of two nodes, the later is no ancestor of the other, so its path can be followed up one edge
    without a meeting being missed. `weighted` shares a path equally among a node's parents.
    """
    size = len(network.labels)
    require_memory(32 * size**2, "Comparing path lengths")
    pairs, total = np.eye(size), np.zeros((size, size))
    for node, edges in enumerate(network.edges_above):
        share = 1 / len(edges) if weighted and edges else 1.0
        for edge in edges:
            above = pairs[edge.parent, :node]
            pairs[node, :node] += share * above
            total[node, :node] += share * (total[edge.parent, :node] + (edge.length or 0) * above)
        pairs[:node, node], total[:node, node] = pairs[node, :node], total[node, :node]
    leaves = sorted(network.leaves, key=network.labels.__getitem__)
    means: Floats = total[np.ix_(leaves, leaves)] / pairs[np.ix_(leaves, leaves)]
    return means

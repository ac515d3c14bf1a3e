"""Slow twins of the kernels, written straight from the definitions."""

import math
from collections import Counter, defaultdict
from itertools import combinations, product

import mpmath


def nested(tree, node=0):
    """A tree as nested frozensets of tip names."""
    below = tree.edges_below[node]
    return frozenset(nested(tree, edge.child) for edge in below) if below else tree.labels[node]


def newick(topology):
    def text(part):
        return part if isinstance(part, str) else "(" + ",".join(sorted(map(text, part))) + ")"

    return text(topology) + ";"


def triple_counts(tree, species_of=None, normalize=False):
    """{(a, b, c): count of ab|c}, with a < b, over all sets of three tips."""
    species = (species_of or {}).get
    alleles = Counter(species(tip, tip) for tip in tree.taxa)
    counts = Counter()
    for tips in combinations(tree.taxa, 3):
        names = [species(tip, tip) for tip in tips]
        if len(set(names)) < 3:
            continue
        weight = 1 / math.prod(alleles[name] for name in names) if normalize else 1
        pairs = [clade & set(tips) for clade in tree.taxa_below if len(clade & set(tips)) == 2]
        for odd in range(3):
            key = (*sorted(names[:odd] + names[odd + 1 :]), names[odd])
            counts[key] += weight * (tips[odd] not in pairs[0]) if pairs else weight / 3
    return counts


def lineages_left(entering, leaving, length):
    """Tavare's (1984) sum, with enough digits to survive its cancellation."""
    if length == math.inf:
        return float(leaving == 1)
    with mpmath.workdps(200):
        return float(
            sum(
                mpmath.exp(-k * (k - 1) * mpmath.mpf(length) / 2)
                * (2 * k - 1)
                * (-1) ** (k - leaving)
                * mpmath.rf(leaving, k - 1)
                * mpmath.ff(entering, k)
                / (math.factorial(leaving) * math.factorial(k - leaving) * mpmath.rf(entering, k))
                for k in range(leaving, entering + 1)
            )
        )


def along_edge(lineages, length):
    """The distribution of a set of lineages at the top of an edge."""
    outcomes, current = {}, {lineages: 1.0}
    for count in range(len(lineages), 0, -1):
        chance = lineages_left(len(lineages), count, length)
        outcomes.update({state: share * chance for state, share in current.items() if chance})
        merged = defaultdict(float)
        for state, share in current.items():
            for pair in map(frozenset, combinations(state, 2)):
                merged[state - pair | {pair}] += share / math.comb(count, 2)
        current = merged
    return outcomes or {lineages: 1.0}


def topology_distribution(network, alleles):
    """The probability of every gene tree, by following all lineages from the leaves to the root."""
    empty = frozenset()
    start = tuple(frozenset(alleles.get(label, ())) for label in network.labels)
    states = {start: 1.0}
    for node in range(len(start) - 1, 0, -1):
        edges = network.edges_above[node]
        moved = defaultdict(float)
        for state, chance in states.items():
            lineages = list(state[node])
            for choices in product(edges, repeat=len(lineages)):
                routed = math.prod(1 if edge.gamma is None else edge.gamma for edge in choices)
                groups = [
                    frozenset(x for x, chosen in zip(lineages, choices, strict=True) if chosen is e)
                    for e in edges
                ]
                tops = [along_edge(g, e.length).items() for g, e in zip(groups, edges, strict=True)]
                for outcome in product(*tops):
                    after = [*state[:node], empty]
                    for edge, (top, _) in zip(edges, outcome, strict=True):
                        after[edge.parent] |= top
                    moved[tuple(after)] += chance * routed * math.prod(p for _, p in outcome)
        states = moved
    trees = defaultdict(float)
    for state, chance in states.items():
        for (tree,), share in along_edge(state[0], math.inf).items():
            trees[tree] += chance * share
    return trees


def triple_probability(network, a, b, c):
    distribution = topology_distribution(network, {name: [name] for name in (a, b, c)})
    return distribution[frozenset([frozenset([a, b]), c])]


def all_topologies(tips):
    """Every rooted binary tree on the tips."""

    def insertions(tree, tip):
        yield frozenset([tree, tip])
        if not isinstance(tree, str):
            for part in tree:
                for grown in insertions(part, tip):
                    yield tree - {part} | {grown}

    trees = [tips[0]]
    for tip in tips[1:]:
        trees = [grown for tree in trees for grown in insertions(tree, tip)]
    return trees

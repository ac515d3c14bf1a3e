"""Extra lineages by their definitions. A tree is a name or a tuple of trees."""

from itertools import combinations, product

from tests.generators import random_tree, taxon_names


def nested(network, node=0):
    below = network.edges_below[node]
    return tuple(nested(network, edge.child) for edge in below) or network.labels[node]


def tips(tree):
    return frozenset([tree]) if isinstance(tree, str) else frozenset().union(*map(tips, tree))


def clades(tree):
    return {tips(tree)}.union(*map(clades, () if isinstance(tree, str) else tree))


def binary_trees(parts):
    first, *others = parts
    if not others:
        yield first
    for size in range(len(others)):
        for chosen in combinations(others, size):
            rest = [part for part in others if part not in chosen]
            yield from product(binary_trees([first, *chosen]), binary_trees(rest))


def resolutions(tree):
    if isinstance(tree, str):
        return [tree]
    return [one for parts in product(*map(resolutions, tree)) for one in binary_trees(parts)]


def rootings(tree):
    """Of a binary tree."""
    found = [tree]
    pending = [] if isinstance(tree, str) else [tree, tree[::-1]]
    while pending:
        down, up = pending.pop()
        if not isinstance(down, str):
            turned = [(down[0], (down[1], up)), (down[1], (down[0], up))]
            found += turned
            pending += turned
    return found


def species_of(tip):
    return tip.split("_")[0]


def lineages_leaving(cluster, tree):
    if set(map(species_of, tips(tree))) <= cluster:
        return 1
    return 0 if isinstance(tree, str) else sum(lineages_leaving(cluster, part) for part in tree)


def on_tree(species_tree, tree, unrooted=False):
    options = resolutions(tree)
    if unrooted:
        options = [rooted for option in options for rooted in rootings(option)]
    clusters = clades(species_tree)
    return min(
        sum(max(lineages_leaving(cluster, option) - 1, 0) for cluster in clusters)
        for option in options
    )


def routings(network, tree, free=()):
    """For every routing of a binary gene tree: its extra lineages, and the lineages per edge."""
    siblings = [(one, two) for one, two in combinations(clades(tree), 2) if not one & two]
    siblings = [pair for pair in siblings if pair[0] | pair[1] in clades(tree)]
    partial = [{}]
    for node in reversed(range(1, len(network.labels))):
        grown = []
        for on_edge in partial:
            here = {frozenset([t]) for t in tips(tree) if species_of(t) == network.labels[node]}
            here = here.union(*(on_edge[edge] for edge in network.edges_below[node]))
            while pair := next((pair for pair in siblings if here.issuperset(pair)), None):
                here = here.difference(pair) | {pair[0] | pair[1]}
            above = network.edges_above[node]
            for choice in product(above, repeat=len(here)):
                taken = list(zip(here, choice, strict=True))
                grown.append(on_edge | {e: [one for one, to in taken if to == e] for e in above})
        partial = grown
    return [
        (sum(max(len(on) - 1, 0) for edge, on in on_edge.items() if edge not in free), on_edge)
        for on_edge in partial
    ]


def on_network(network, tree, free=()):
    return min(cost for one in resolutions(tree) for cost, _ in routings(network, one, free))


def allele_map(species):
    return {name: [f"{name}_{copy}" for copy in range(3)] for name in taxon_names(species)}


def random_gene_tree(rng, species, most_tips, polytomies=0.25):
    """With several alleles of some species and none of others."""
    alleles = [allele for group in allele_map(species).values() for allele in group]
    return random_tree(rng, rng.sample(alleles, rng.randint(2, most_tips)), polytomies)

"""What the preparation can do to the data, and how each count is told."""

from collections import Counter

CHANGES = {
    "loci_without_tree": "{} loci have no tree, and are left out",
    "burnin_trees": "{} trees are dropped as burn-in",
    "tips_pruned": "{} tips of other taxa are pruned",
    "trees_emptied": "{} of {} gene trees hold none of the taxa, and are left out",
    "trees_unrootable": "{} of {} gene trees cannot be rooted, and are left out",
    "trees_without_outgroup": "{} of {} gene trees lack the outgroup, and are rooted on a "
    "species tree",
    "trees_outgroup_apart": "in {} of {} gene trees no edge separates the outgroup; its tips "
    "outside its largest clade are pruned",
    "trees_outgroup_scattered": "in {} of {} gene trees the outgroup has no largest clade; it is "
    "pruned, and they are rooted on a species tree",
    "edges_without_length": "{} edges without support and of length next to 0 are contracted",
    "edges_weak": "{} edges are contracted for their low support",
    "trees_without_support": "{} of {} gene trees have no support values; their edges are kept",
    "trees_uninformative": "{} of {} gene trees carry no information on the topology: they are "
    "stars or have fewer than three tips",
}
# The user asked for these in so many words.
EXPECTED = ("burnin_trees", "tips_pruned", "edges_weak")


def told(changes: Counter[str], trees: int) -> dict[str, str]:
    return {
        kind: text.format(changes[kind], trees) for kind, text in CHANGES.items() if changes[kind]
    }

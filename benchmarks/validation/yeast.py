"""Figure 3: networks of 23 yeasts. The one with two reticulations is the simulations' model."""

from collections.abc import Iterator

from benchmarks import tables
from benchmarks.simulation import PHYLONET_MAX_LENGTH
from benchmarks.validation.study import Study
from phylonet_py import (
    GeneTrees,
    Network,
    infer,
    read_gene_trees,
    read_networks,
    root_on_species_tree,
)
from phylonet_py.networks.clades import Reticulation, reticulations_of

TREES = "yeast_full_only.tre.gz"
SPECIES_TREE = "yeast_reference_rooted.tre"
HEADER = ("K", "Score", "Hybrid clade", "Major sister", "Minor sister", "Minor γ")


def run(study: Study) -> Iterator[str]:
    trees, species_tree = _read(study)
    found = infer(trees, 3, seed=study.seed, max_length=PHYLONET_MAX_LENGTH).by_reticulations
    rows: list[list[object]] = []
    for k in range(4):
        network, score = found[k]
        events = list(map(_event, reticulations_of(network))) or [["", "", "", ""]]
        rows.append([k, tables.score(score), *events[0]])
        rows += [["", "", *event] for event in events[1:]]
    yield tables.table(HEADER, rows)
    ours, theirs = set(found[0].network.taxa_below), set(species_tree.taxa_below)
    yield (
        f"Clades only in the best tree: {_clades(ours - theirs)}. "
        f"Clades only in the published species tree: {_clades(theirs - ours)}."
    )
    yield study.drawing("yeast", "The yeast network with two reticulations", found[2].network)


def _read(study: Study) -> tuple[GeneTrees, Network]:
    if study.yeast is None:
        raise SystemExit("This part needs the yeast trees: give --yeast FOLDER.")
    [species_tree] = read_networks(study.yeast / SPECIES_TREE)
    trees = read_gene_trees(study.yeast / TREES)
    return root_on_species_tree(trees, species_tree), species_tree


def _event(found: Reticulation) -> list[str]:
    clades = found.hybrid, found.major_sister, found.minor_sister
    return [*map(" ".join, clades), f"{found.gamma:.2f}"]


def _clades(clades: set[frozenset[str]]) -> str:
    return "; ".join(sorted(" ".join(sorted(clade)) for clade in clades)) or "none"

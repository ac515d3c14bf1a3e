"""Gene trees with a known history: simulated from a seed, or public ones from a folder."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

import phylonet_py as pn
from benchmarks.simulation import random_network
from phylonet_py.data.first_pass import neighbour_joining
from phylonet_py.model.editing import restricted

OUTGROUP = "Out"
STEM = 3.0  # coalescent units from the ingroup's root to the root
SITES = 500
SUBSTITUTIONS_PER_UNIT = 0.012
RATE_SIGMA = 0.4
SWAPPED_SHARE = 0.04
ROGUE_SHARE = 0.15
RARE_GAMMA = "(((((A:1,(B:0.7)#H1:0.3::0.97):1,(C:0.7,#H1:0::0.03):1.3):1,D:3):1,E:4):3,Out:7);"
YEAST_MODEL = Path(__file__).with_name("yeast-model.nwk")


@dataclass(frozen=True)
class KnownSet:
    truth: pn.Network
    newicks: list[str]
    outgroup: str | None  # None if the trees are rooted and have none


def with_outgroup(network: pn.Network) -> pn.Network:
    age, node = 0.0, network.leaves[0]
    while node:
        edge = network.edges_above[node][0]
        age, node = age + (edge.length or 0.0), edge.parent
    return pn.Network.from_newick(f"({network.to_newick()[:-1]}:{STEM},{OUTGROUP}:{STEM + age});")


def true_trees(network: pn.Network, loci: int, rng: random.Random) -> list[str]:
    return pn.simulate_gene_trees(network, loci, seed=rng.getrandbits(32)).to_newick()


def estimated_trees(network: pn.Network, loci: int, rng: random.Random) -> list[str]:
    """Neighbour joining on Jukes-Cantor sequences, with a log-normal rate for each locus and for
    each species. A branch of a gene tree takes the mean log rate of the species below it."""
    draw = np.random.default_rng(rng.getrandbits(32))
    log_rate = dict(zip(network.taxa, draw.normal(0, RATE_SIGMA, len(network.taxa)), strict=True))
    newicks = []
    for tree in pn.simulate_gene_trees(network, loci, seed=rng.getrandbits(32), keep_lengths=True):
        locus_rate = SUBSTITUTIONS_PER_UNIT * draw.lognormal(0, RATE_SIGMA)
        bases = np.zeros((len(tree.labels), SITES), dtype=np.int8)
        chances, jumps = draw.random(bases.shape), draw.integers(4, size=bases.shape)
        for parent, child, length, *_ in tree.edges:
            rates = [log_rate[name] for name in sorted(tree.taxa_below[child])]
            expected = (length or 0.0) * locus_rate * np.exp(sum(rates) / len(rates))
            redrawn = chances[child] < 1 - np.exp(-4 / 3 * expected)
            bases[child] = np.where(redrawn, jumps[child], bases[parent])
        # In a random order, so that ties between distances favour no species.
        leaves = draw.permutation(tree.leaves)
        differing = (bases[leaves, None] != bases[leaves]).mean(axis=2)
        distances = -0.75 * np.log(np.maximum(1 - 4 / 3 * differing, 0.01))
        joined = neighbour_joining([tree.labels[leaf] for leaf in leaves], distances)
        newicks.append("[&U] " + joined.to_newick())
    return newicks


def mislabelled(fixed: bool, network: pn.Network, loci: int, rng: random.Random) -> list[str]:
    """Estimated trees, some with two labels exchanged: always the same pair, or a random one."""
    ingroup = sorted(set(network.taxa) - {OUTGROUP})
    pair, newicks = rng.sample(ingroup, 2), estimated_trees(network, loci, rng)
    for place in rng.sample(range(loci), round(loci * (SWAPPED_SHARE if fixed else ROGUE_SHARE))):
        one, other = pair if fixed else rng.sample(ingroup, 2)
        exchange = {one: other, other: one}
        newicks[place] = "".join(
            exchange.get(word, word) for word in re.split(r"(\w+)", newicks[place])
        )
    return newicks


Trees = Callable[[pn.Network, int, random.Random], list[str]]


def simulated(
    trees: Trees, taxa: tuple[int, ...], k: int, loci: int, number: int, rng: random.Random
) -> KnownSet:
    truth = with_outgroup(random_network(taxa[number % len(taxa)], k, rng))
    return KnownSet(truth, trees(truth, loci, rng), OUTGROUP)


def from_model(newick: str, loci: int, number: int, rng: random.Random) -> KnownSet:
    truth = pn.Network.from_newick(newick)
    return KnownSet(truth, true_trees(truth, loci, rng), OUTGROUP)


# Mostly small, as the large ones cost most.
_TREE_SIZES = (5, 8, 12, 6, 20, 10, 7, 15, 30, 9, 5, 8, 12, 6, 20, 10, 7, 15, 25, 50)
SIMULATED: dict[str, Callable[[int, random.Random], KnownSet]] = {
    **{f"yeast-{n}": partial(from_model, YEAST_MODEL.read_text(), n) for n in (100, 250, 1000)},
    "estimated-12": partial(simulated, estimated_trees, (12,), 2, 200),
    "estimated-50": partial(simulated, estimated_trees, (50,), 3, 500),
    "tree-true": partial(simulated, true_trees, _TREE_SIZES, 0, 300),
    "tree-estimated": partial(simulated, estimated_trees, _TREE_SIZES, 0, 300),
    "swapped": partial(simulated, partial(mislabelled, True), (12,), 0, 500),
    "rogue": partial(simulated, partial(mislabelled, False), (12,), 0, 500),
    "rare": partial(from_model, RARE_GAMMA, 10_000),
}
# The folders of each kind, its gene trees and its outgroup.
PUBLIC = {
    "snaq-n10r1": ("snaq-n10r1/[0-9]*", "genes.nwk", "10"),
    "cao-trees": ("cao-5taxa/net0*", "genes.nwk", None),
    "cao-networks": ("cao-5taxa/net1*", "genes.nwk", None),
    "camus-n15": ("camus-n15/[0-9]*", "genes_resimulated.nwk", None),
}


def known_sets(kind: str, count: int, seed: int, public: Path | None) -> Iterator[KnownSet]:
    if kind in SIMULATED:
        for number in range(count):
            yield SIMULATED[kind](number, random.Random(f"{seed} {kind} {number}"))
        return
    if public is None:
        raise SystemExit(f"{kind} needs --public FOLDER.")
    folders, genes, outgroup = PUBLIC[kind]
    for folder in sorted(public.glob(folders))[:count]:
        trees = pn.read_gene_trees(folder / genes)
        truth = restricted(pn.read_networks(folder / "true_net.nwk")[0], trees.tips)
        yield KnownSet(truth, trees.to_newick(numbers=False), outgroup)

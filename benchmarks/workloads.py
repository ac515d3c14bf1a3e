"""The PhyloNet files that both programs run."""

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.dataset import Dataset
from benchmarks.inputs import Inputs
from benchmarks.simulation import simulate
from benchmarks.variations import estimated, half_missing, ladder, with_alleles, written
from phylonet_py import Network


class Workload(NamedTuple):
    command: str
    size: str
    script: str
    slow: bool = False  # PhyloNet needs a minute or more


def searches(inputs: Inputs) -> Iterator[Workload]:
    """The standard and real sets, then sets of other kinds, then the full likelihood."""
    seed = inputs.seed
    for name in ("n15h3", "n30h3", "n50h3", "n100h5"):
        yield _search(inputs.standard(name))
    if yeast := inputs.yeast():
        yield _search(yeast, reticulations=3)
    yield _search(estimated(100, 5, 300, seed))
    yield _search(half_missing(40, 3, 500, seed))
    yield _search(ladder(40, 3, 500, seed))
    data, taxon_map = with_alleles(inputs.simulated("n20h2", 500), 4, seed)
    search = _search(data)
    yield search._replace(script=data.script(f"InferNetwork_MPL (all) 2 -a {written(taxon_map)}"))
    if seasnake := inputs.seasnake():
        yield _search(seasnake, "InferNetwork_ML", 2)
    for name, loci in (("n8h1", 100), ("n10h1", 50), ("n12h1", 25)):
        yield _search(inputs.simulated(name, loci), "InferNetwork_ML")
    yield _workload(inputs.simulated("n12h2", 1000), "CalGTProb net (all)")


def _search(data: Dataset, name: str = "InferNetwork_MPL", reticulations: int = 0) -> Workload:
    most = reticulations or data.network.reticulations
    size = f"{data.name}, {len(data.newicks):,} trees"
    return Workload(f"{name} {most}", size, data.script(f"{name} (all) {most}"))


def full_likelihood(inputs: Inputs) -> Iterator[Workload]:
    for name, loci in (("n6h1", 300), ("n8h2", 300)):
        data = inputs.simulated(name, loci)
        yield _workload(data, "CalGTProb net (all) -o", slow=name != "n6h1")
    yield _workload(inputs.simulated("n12h2", 1000), "CalGTProb net (all)", slow=True)
    for name, loci in (("n6h1", 300), ("n6h2", 300), ("n8h1", 100)):
        data = inputs.simulated(name, loci)
        yield _workload(data, f"InferNetwork_ML (all) {data.network.reticulations}", slow=True)


def companions(inputs: Inputs) -> Iterator[Workload]:
    small, large = inputs.simulated("n6h1", 300), inputs.simulated("n30h3", 2000)
    yield _workload(small, "CalGTProb net (all) -pseudo")
    yield _workload(large, "CalGTProb net (all) -pseudo")
    yield _workload(inputs.simulated("n10h2", 300), "InferNetwork_MP (all) 2", slow=True)
    yield _workload(large, "DeepCoalCount_network net (all)")
    yield _workload(large, "DeepCoalCount_tree {tree} (all)")
    yield _workload(large, "Infer_ST_MDC (all)", slow=True)
    yield _workload(large.first(300), "Infer_ST_MDC_UR (all)", slow=True)
    names = ",".join(f"gt{number}" for number in range(len(large.newicks)))
    yield _workload(large, f"ProcessGT {{tree}} {{{names}}} -u")._replace(command="ProcessGT -u")
    yield _workload(large.first(0), "SimGTinNetwork net 20000")
    yield from _comparisons(inputs.simulated("n200h5", 1).first(0), inputs.seed)


def _comparisons(data: Dataset, seed: int) -> Iterator[Workload]:
    network = data.network
    other = simulate(len(network.taxa), network.reticulations, 1, seed + 1).network
    networks = {"a": _without_gammas(network), "b": _without_gammas(other)}
    trees = {"a": network.major_tree().to_newick(), "b": other.major_tree().to_newick()}
    for command in ("Charnet a -m tree", "Cmpnets a b -m cluster", "Cmpnets a b -m luay"):
        yield Workload(command, data.name, data.script(command, **networks))
    command = "SymmetricDifference a b"
    yield Workload(command, f"{len(network.taxa)} taxa", data.script(command, **trees))


def _workload(data: Dataset, command: str, *, slow: bool = False) -> Workload:
    tree = data.network.major_tree().to_newick(numbers=False)
    size = f"{data.name}, {len(data.newicks):,} trees" if data.newicks else data.name
    script = data.script(command, net=data.truth, tree=tree)
    return Workload(command.replace(" (all)", ""), size, script, slow)


def _without_gammas(network: Network) -> str:
    """PhyloNet's Charnet and Cmpnets cannot read them."""
    edges = [edge._replace(gamma=None) for edge in network.edges]
    return Network(network.labels, edges).to_newick()

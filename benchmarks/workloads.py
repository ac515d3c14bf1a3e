"""The PhyloNet files that both programs run, beyond InferNetwork_MPL on the standard sets."""

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.dataset import Dataset
from benchmarks.inputs import Inputs
from benchmarks.simulation import simulate
from phylonet_py import Network


class Workload(NamedTuple):
    command: str
    size: str
    script: str
    slow: bool = False  # PhyloNet needs a minute or more


def stages(inputs: Inputs) -> Iterator[Workload]:
    """Each file does what the one before it does, and one thing more."""
    yield Workload("Start", "no trees", "#NEXUS\nBEGIN PHYLONET;\nEND;\n")
    for name in ("n10h2", "n50h3"):
        data = inputs.standard(name)
        fit = f"InferNetwork_MPL (all) {data.network.reticulations} -s net -x 0"
        yield _workload(data, "")._replace(command="Read")
        yield _workload(data, "CalGTProb net (all) -pseudo")
        yield _workload(data, fit, slow=name != "n10h2")


def full_likelihood(inputs: Inputs) -> Iterator[Workload]:
    for name, loci in (("n6h1", 300), ("n8h2", 300)):
        data = inputs.simulated(name, loci)
        yield _workload(data, "CalGTProb net (all) -o", slow=name != "n6h1")
    for name, loci in (("n6h1", 300), ("n6h2", 300), ("n8h1", 100)):
        data = inputs.simulated(name, loci)
        yield _workload(data, f"InferNetwork_ML (all) {data.network.reticulations}", slow=True)


def companions(inputs: Inputs) -> Iterator[Workload]:
    """Each command on a small input, then on a large one."""
    small = inputs.simulated("n6h1", 300)
    large = inputs.simulated("n30h3", 2000)
    huge = inputs.simulated("n200h5", 1)
    for data in (small, large):
        yield _workload(data, "CalGTProb net (all) -pseudo")
    for data in (small, inputs.simulated("n12h2", 1000)):
        yield _workload(data, "CalGTProb net (all)")
    for data in (small, inputs.simulated("n10h2", 300)):
        command = f"InferNetwork_MP (all) {data.network.reticulations}"
        yield _workload(data, command, slow=data is not small)
    for command in ("DeepCoalCount_network net (all)", "DeepCoalCount_tree {tree} (all)"):
        yield from (_workload(data, command) for data in (small, large))
    for command, larger in (("Infer_ST_MDC", large), ("Infer_ST_MDC_UR", large.first(300))):
        for data in (small, larger):
            yield _workload(data, f"{command} (all)", slow=data is larger)
    for data in (small, large):
        names = ",".join(f"gt{number}" for number in range(len(data.newicks)))
        yield _workload(data, f"ProcessGT {{tree}} {{{names}}} -u")._replace(command="ProcessGT -u")
    for data, count in ((small, 100), (large, 20000)):
        yield _workload(data.first(0), f"SimGTinNetwork net {count}")
    for data in (small, huge):
        yield from _comparisons(data.first(0), inputs.seed)


def _comparisons(data: Dataset, seed: int) -> Iterator[Workload]:
    network = data.network
    other = simulate(len(network.taxa), network.reticulations, 1, seed + 1).network
    networks = {"a": _without_gammas(network), "b": _without_gammas(other)}
    trees = {"a": network.major_tree().to_newick(), "b": other.major_tree().to_newick()}
    commands = [f"Charnet a -m {method}" for method in ("tree", "cluster", "tri")]
    commands += [f"Cmpnets a b -m {method}" for method in ("tree", "cluster", "luay", "apd")]
    commands += ['Nexus_Out "trees.nex"; Charnet a -m tree']
    for command in commands:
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

"""The cost of bootstrap support, in default inferences."""

from collections.abc import Iterator

from benchmarks import tables
from benchmarks.bench import Bench
from benchmarks.timing import timed
from phylonet_py import SearchSettings, bootstrap, infer, read_loci

HEADER = ("Set", "One default inference", "Replicates", "CPU", "In default inferences")


def run(bench: Bench) -> Iterator[str]:
    name, replicates = ("n8h1", 3) if bench.quick else ("n20h2", 100)
    data, seed = bench.inputs.standard(name), bench.inputs.seed
    trees, reticulations = data.trees, data.network.reticulations
    once, _ = timed(lambda: infer(trees, reticulations, seed=seed))
    settings = SearchSettings(reticulations, seed=seed)
    cpu, _ = timed(lambda: bootstrap(read_loci(trees), settings, replicates))
    row = [name, tables.seconds(once), replicates, tables.seconds(cpu), tables.rounded(cpu / once)]
    yield tables.table(HEADER, [row])

"""InferNetwork_MPL at default switches, as a whole process, beside PhyloNet."""

from collections.abc import Iterator

from benchmarks import tables
from benchmarks.bench import Bench
from benchmarks.dataset import Dataset
from benchmarks.recorded import recorded
from benchmarks.simulation import fitted_score

# Beyond this PhyloNet's ten runs take hours, so one is made.
_MOST_TAXA_FOR_TEN_RUNS = 10


def run(bench: Bench) -> Iterator[str]:
    rows = []
    for name in ["n8h1"] if bench.quick else ["n10h2", "n15h3", "n20h2"]:
        data = bench.inputs.standard(name)
        truth = tables.score(fitted_score(data.network, data.trees))
        rows.append([name, truth, *_compared(bench, data, data.network.reticulations)])
    if yeast := bench.inputs.yeast():
        rows.append(["yeast, K = 2", "", *_compared(bench, yeast, 2)])
    yield tables.table(["Set", "Fitted true network", *tables.COMPARISON_HEADER], rows)


def _compared(bench: Bench, data: Dataset, reticulations: int) -> list[str]:
    script = data.script(f"InferNetwork_MPL (all) {reticulations}")
    if len(data.trees.tips) <= _MOST_TAXA_FOR_TEN_RUNS:
        theirs = bench.phylonet.run(script, slow=True)
    else:
        theirs = bench.phylonet.scaled_inference(data, reticulations)
    return tables.comparison(bench.run(script), theirs or recorded(script))

"""InferNetwork_MPL at sizes that PhyloNet cannot search, priced in its score evaluations."""

from collections.abc import Iterator

from benchmarks import tables
from benchmarks.bench import Bench
from benchmarks.simulation import fitted_score

HEADER = (
    "Set",
    "Fitted true network",
    "Score",
    "CPU",
    "Wall",
    "Memory",
    "One PhyloNet evaluation",
    "Our whole inference, in those evaluations",
)
# Each set, and the one on which PhyloNet's evaluation is timed.
_SETS = {"n30h3": "n30h3", "n50h3": "n50h3", "n100h5": "n100h5", "n200h5": "n100h5"}


def run(bench: Bench) -> Iterator[str]:
    rows = []
    for name, yardstick in ({"n8h1": "n8h1"} if bench.quick else _SETS).items():
        data = bench.inputs.standard(name)
        ours = bench.run(data.script(f"InferNetwork_MPL (all) {data.network.reticulations}"))
        price = ["not run", ""]
        if evaluation := bench.phylonet.evaluation_seconds(bench.inputs.standard(yardstick)):
            note = "" if yardstick == name else f" (of {yardstick})"
            price = [tables.seconds(evaluation) + note, tables.rounded(ours.cpu / evaluation)]
        truth = tables.score(fitted_score(data.network, data.trees))
        rows.append([name, truth, *tables.usage(ours), *price])
    yield tables.table(HEADER, rows)

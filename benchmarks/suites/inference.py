"""InferNetwork_MPL at default switches, as a whole process, beside PhyloNet."""

from collections.abc import Iterator

from benchmarks import tables
from benchmarks.bench import Bench
from benchmarks.dataset import Dataset
from benchmarks.phylonet import DEFAULT_RUNS
from benchmarks.process import Measurement
from benchmarks.simulation import fitted_score

# PhyloNet 3.8.5 on an AMD EPYC, where it also took this long for one evaluation of n20h2.
_YEAST_CPU_OF_ONE_RUN = 57 * 60
_YEAST_CPU_OF_THE_REST = 4060 - _YEAST_CPU_OF_ONE_RUN
_YEAST_OUTPUT = "Total log probability: -353933.758"
_EVALUATION_THEN = 0.012


def run(bench: Bench) -> Iterator[str]:
    rows = []
    for name in ["n8h1"] if bench.quick else ["n10h2", "n15h3", "n20h2"]:
        data = bench.inputs.standard(name)
        reticulations = data.network.reticulations
        script = data.script(f"InferNetwork_MPL (all) {reticulations}")
        if len(data.network.taxa) <= 10:
            theirs = bench.phylonet.run(script, slow=True)
        else:
            theirs = bench.phylonet.scaled_inference(data, reticulations)
        truth = tables.score(fitted_score(data.network, data.trees))
        rows.append([name, truth, *tables.comparison(bench.run(script), theirs)])
    if yeast := bench.inputs.yeast():
        ours = bench.run(yeast.script("InferNetwork_MPL (all) 2"))
        rows.append(["yeast, K = 2", "", *tables.comparison(ours, _on_yeast(bench, yeast))])
    yield tables.table(["Set", "Fitted true network", *tables.COMPARISON_HEADER], rows)


def _on_yeast(bench: Bench, yeast: Dataset) -> Measurement | None:
    if measured := bench.phylonet.scaled_inference(yeast, 2):
        return measured
    evaluation = bench.phylonet.evaluation_seconds(bench.inputs.standard("n20h2"))
    if evaluation is None:
        return None
    then = DEFAULT_RUNS * _YEAST_CPU_OF_ONE_RUN + _YEAST_CPU_OF_THE_REST
    remark = "one run on another machine, scaled to ten and to this machine"
    return Measurement(then * evaluation / _EVALUATION_THEN, None, None, _YEAST_OUTPUT, remark)

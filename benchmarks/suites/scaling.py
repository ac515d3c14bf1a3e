"""Ten times the gene trees, and ten times the alleles."""

from collections.abc import Iterator

from benchmarks import tables
from benchmarks.bench import Bench
from benchmarks.timing import mean_seconds
from benchmarks.variations import with_alleles, written
from phylonet_py import TripleScorer

HEADER = (
    "Network",
    "Trees",
    "Alleles a species",
    "Reading and counting",
    "Growth",
    "Whole inference",
    "Growth",
    "Memory",
    "Growth",
)
# Pairs of (trees, alleles a species).
_SIZES = {"n20h2": [(10_000, 1), (100_000, 1)], "n10h2": [(1000, 5), (1000, 50)]}
_QUICK_SIZES = {"n8h1": [(20, 1), (20, 10)]}


def run(bench: Bench) -> Iterator[str]:
    rows = []
    for name, sizes in (_QUICK_SIZES if bench.quick else _SIZES).items():
        costs = [_cost(bench, name, *size) for size in sizes]
        for (trees, alleles), cost in zip(sizes, costs, strict=True):
            cells = [name, f"{trees:,}", str(alleles)]
            spellings = (tables.seconds, tables.seconds, tables.megabytes)
            for spell, value, base in zip(spellings, cost, costs[0], strict=True):
                cells += [spell(value), tables.ratio(value, base)]
            rows.append(cells)
    yield tables.table(HEADER, rows)


def _cost(bench: Bench, name: str, count: int, alleles: int) -> list[float | None]:
    data, taxon_map = with_alleles(bench.inputs.standard(name), alleles, bench.inputs.seed, count)
    counting = mean_seconds(
        lambda text: TripleScorer(text, taxon_map), lambda: ["\n".join(data.newicks)]
    )
    command = f"InferNetwork_MPL (all) {data.network.reticulations} -a {written(taxon_map)}"
    whole = bench.run(data.script(command))
    return [counting, whole.cpu, whole.megabytes]

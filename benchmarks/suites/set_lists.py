"""InferNetwork_MPL with several candidate trees a locus."""

from collections.abc import Iterator

from benchmarks import tables
from benchmarks.bench import Bench
from benchmarks.dataset import Dataset
from benchmarks.simulation import fitted_score, with_candidates


def run(bench: Bench) -> Iterator[str]:
    rows = []
    for name, loci, size in [("n6h1", 100, 5), ("n8h2", 50, 5)][: 1 if bench.quick else None]:
        data = with_candidates(bench.inputs.simulated(name, loci), size, bench.inputs.seed)
        script = _script(data, loci, size)
        grouped = data.trees.with_loci([tree // size for tree in range(loci * size)])
        truth = tables.score(fitted_score(data.network, grouped))
        cells = tables.comparison(bench.run(script), bench.phylonet.run(script, slow=True))
        rows.append([f"{name}, {loci} loci of {size} trees", truth, *cells])
    yield tables.table(["Set", "Fitted true network", *tables.COMPARISON_HEADER], rows)
    yield _against_plain_list(bench, *((20, 3) if bench.quick else (1000, 100)))


def _against_plain_list(bench: Bench, loci: int, size: int) -> str:
    data = with_candidates(bench.inputs.simulated("n10h2", loci), size, bench.inputs.seed)
    plain = bench.run(data.script(f"InferNetwork_MPL (all) {data.network.reticulations}"))
    runs = {
        f"{loci * size:,} trees in a plain list": plain,
        f"{loci:,} loci of {size} trees": bench.run(_script(data, loci, size)),
    }
    rows = [
        [name, *tables.usage(ours)[1:], tables.ratio(ours.cpu, plain.cpu)]
        for name, ours in runs.items()
    ]
    return tables.table([data.name, "CPU", "Wall", "Memory", "CPU against the plain list"], rows)


def _script(data: Dataset, loci: int, size: int) -> str:
    sets = (f"{{gt{first}-gt{first + size - 1}}}" for first in range(0, loci * size, size))
    return data.script(f"InferNetwork_MPL ({','.join(sets)}) {data.network.reticulations}")

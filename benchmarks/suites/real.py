"""Whether the default search reaches good scores on published gene trees, for any seed."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import tables
from benchmarks.bench import Bench
from benchmarks.inputs import SEASNAKE_FILE, YEAST_FILE
from benchmarks.simulation import PHYLONET_MAX_LENGTH, SCORE_SLACK
from benchmarks.timing import timed
from phylonet_py import infer, read_gene_trees

HEADER = ("Set", "K", "Best known", "Reached by", "Highest", "Lowest", "Mean CPU")
# For K = 0, 1, ..., with lengths capped at 6: the best that any search had found before, of the
# networks whose every reticulation carries lineages.
BEST_KNOWN = {
    ("yeast", YEAST_FILE): (-356011.383, -353682.747, -351869.164, -351467.151),
    ("Azorella", "loci_n219_bs10_reroot.treefile"): (
        (-289518.719, -289332.314, -289166.069, -289050.233)
    ),
    ("tutorial, true trees", "InferNetwork_MPL_pl8_0_true.txt"): (
        (-13448.544, -11991.777, -10791.193, -10313.093, -10308.738)
    ),
    ("tutorial, estimated trees", "InferNetwork_MPL_pl8_0_false.txt"): (
        (-14581.690, -13339.393, -12540.483, -12078.536, -12068.225)
    ),
    # The authors' own, under the full likelihood.
    ("seasnake", SEASNAKE_FILE): (-11635.545, -11104.797, -10967.928),
}


def run(bench: Bench) -> Iterator[str]:
    rows: list[list[object]] = []
    for (name, file), known in BEST_KNOWN.items():
        count = 1 if bench.quick else 40 if file == SEASNAKE_FILE else 10
        seeds = range(bench.inputs.seed, bench.inputs.seed + count)
        if path := bench.inputs.real_file(file):
            rows += _rows(name, path, known[:2] if bench.quick else known, seeds)
    yield tables.table(HEADER, rows) if rows else "No real set was found: see `--real`."


def _rows(name: str, path: Path, known: tuple[float, ...], seeds: range) -> Iterator[list[object]]:
    trees = read_gene_trees(path)
    taxon_map = defaultdict(list)
    for tip in trees.tips:
        taxon_map[tip.split("_")[0] if name.startswith("tutorial") else tip].append(tip)
    largest, full = len(known) - 1, path.name == SEASNAKE_FILE
    search = partial(
        infer,
        trees,
        largest,
        taxon_map=taxon_map,
        as_rooted=True,
        criterion="likelihood" if full else "pseudo",
        runs=5 if full else 10,  # as in a script
        max_length=PHYLONET_MAX_LENGTH,
    )
    searches = [timed(partial(search, seed=seed)) for seed in seeds]
    mean = tables.seconds(sum(cpu for cpu, _ in searches) / len(seeds))
    for k, goal in enumerate(known):
        scores = [result.by_reticulations[k].score for _, result in searches]
        reached = f"{sum(score >= goal - SCORE_SLACK for score in scores)} of {len(scores)}"
        extremes = [tables.score(max(scores)), tables.score(min(scores))]
        yield [name, k, tables.score(goal), reached, *extremes, mean if k == largest else ""]

"""Times PhyNetPy's stages through its public interface. Runs in the Python that has PhyNetPy.

The argument is a JSON file with `trees`, `truth`, `others`, `start`, `reticulations`, `seed` and
`search`. The last line printed maps each stage to its CPU seconds and its score, if it has one.
"""

import json
import sys
from pathlib import Path
from typing import Any

import phynetpy
from phynetpy import infer
from phynetpy.data import GeneTrees

from benchmarks.timing import mean_seconds, timed

# Its default climb often stops before it has added any reticulation.
ANNEALING = {"method": "sa", "num_iter": 3000}


def read_network(newick: str) -> Any:
    network = phynetpy.read_newick(phynetpy.convert_newick(newick, "PhyNetPy"))
    network.set_branch_length_unit(phynetpy.BranchLengthUnit.COALESCENT_2N)
    return network


def model_of(newick: str) -> Any:
    model = phynetpy.Model()
    model.network = read_network(newick)
    return model


def stages(job: dict[str, Any]) -> dict[str, tuple[float, float | None]]:
    Path("trees.nwk").write_text("\n".join(job["trees"]))
    parse, trees = timed(lambda: GeneTrees.from_file("trees.nwk", format="newick"))
    mapping = {name: [name] for name in trees.taxa_names}
    count, counts = timed(lambda: infer.compute_gene_tree_triplets(trees, mapping))
    # The fastest public way to score: `infer.score` counts again at every call.
    scorer = infer.MPLScorer(counts.rho_by_triplet, counts.triplets)
    model = model_of(job["truth"])
    true_score = scorer(model)
    edge = next(iter(model.network.E()))

    def rescore(length: float) -> None:
        edge.set_length(length)
        scorer(model)

    found: dict[str, tuple[float, float | None]] = {
        "parse": (parse, None),
        "count": (count, None),
        "rescore": (mean_seconds(rescore, lambda: [0.5, 0.6, 0.7]), true_score),
        "score": (mean_seconds(scorer, lambda: list(map(model_of, job["others"]))), None),
    }
    if job["search"]:
        truth, start = read_network(job["truth"]), read_network(job["start"])
        found["fit"] = timed(lambda: infer.score(truth, trees, criterion="MPL", optimize=True))
        settings = {"max_reticulations": job["reticulations"], "seed": job["seed"], **ANNEALING}
        found["search"] = timed(
            lambda: infer.infer(trees, criterion="MPL", start=start, **settings).score
        )
    return found


if __name__ == "__main__":
    print(json.dumps(stages(json.loads(Path(sys.argv[1]).read_text()))))

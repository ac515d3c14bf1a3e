"""Whether a checkpoint belongs to a job. It never serves another input."""

import hashlib
import json
import math

import numpy as np

from phylonet_py.checkpoints.file import START_AGAIN, Checkpoint
from phylonet_py.checkpoints.versions import Line
from phylonet_py.criteria.choice import pseudo_scorer
from phylonet_py.errors import InputError, name_list, notes
from phylonet_py.model.loci import Loci
from phylonet_py.version import __version__

# These may rise; only the new work is then done.
_GROWING = ("max_reticulations", "bootstrap")
# These count only where they change the loci.
_BY_EFFECT = ("normalize_alleles", "contract_identical", "root_by_first_pass", "map")


def begin_job(checkpoint: Checkpoint, loci: Loci, settings: Line, seed: int) -> None:
    """`settings` holds all that decides the results, beside the loci and the seed."""
    job = json.loads(json.dumps({"seed": seed, **settings}))
    checksums, prepared = list(loci.record.checksums.values()), digest(loci)
    if saved := checkpoint.job:
        changed = [name for name in job if job[name] != saved.get(name)]
        changed = [name for name in changed if not (name in _GROWING and job[name] > saved[name])]
        # A tree to root on may come from the checkpoint in place of its file.
        files = saved["checksums"]
        same_files = checksums == files or bool(job.get("root_on") and checksums == files[:-1])
        same_loci = prepared == saved["digest"]
        if saved["digest"] is None and same_files:
            same_loci = _scores_agree(checkpoint, loci)
        if same_loci:
            changed = [name for name in changed if name not in _BY_EFFECT]
        elif not (same_files and checksums):
            changed.insert(0, "input")
        if changed:
            raise InputError(
                f"Cannot resume: changed since '{checkpoint.path}' was begun: "
                f"{name_list(changed)}. {START_AGAIN}"
            )
        if not same_loci:
            notes.warning(
                "this version prepares these trees differently, so finished tasks are redone"
            )
            checkpoint.tasks.clear()
        elif saved["digest"] is None and (loci.copies > 1).any():
            # Version 1 drew a weighted tree as one locus.
            checkpoint.tasks = {
                key: task for key, task in checkpoint.tasks.items() if key[0].startswith("runs")
            }
        notes.info("resuming after %d finished runs, folds and replicates", len(checkpoint.tasks))
    checkpoint.begin({"version": __version__, "digest": prepared, "checksums": checksums, **job})


def digest(loci: Loci) -> str:
    """Changes with anything that could change a score."""
    trees, normalized = loci.trees, loci.normalize_alleles and bool((loci.alleles > 1).any())
    summed = hashlib.sha256(repr((trees.taxa, loci.species, normalized, loci.rooted)).encode())
    for column in (
        trees.parent,
        trees.taxon,
        trees.starts,
        trees.weights,
        loci.of_tree,
        loci.species_of_taxon,
    ):
        summed.update(np.ascontiguousarray(column).data)
    return summed.hexdigest()


def _scores_agree(checkpoint: Checkpoint, loci: Loci) -> bool:
    """For version 1, whose digest was of other arrays: its runs' scores tell the same."""
    runs = [task for (label, _), task in checkpoint.tasks.items() if label.startswith("runs")]
    return all(
        set(network.taxa) == set(loci.species)
        and math.isclose(pseudo_scorer(loci).score(network), score, rel_tol=1e-9, abs_tol=1e-9)
        for task in runs[:1]
        for network, score in task.networks
    )

"""Reading every version of the checkpoint as the current one."""

from typing import Any

FORMAT = "phylonet-py-checkpoint"
VERSION = 2

Line = dict[str, Any]


def migrated(job: Line, tasks: list[Line]) -> tuple[Line, list[Line]]:
    """Raises ValueError or LookupError if the lines are of no known version."""
    if job["format"] != FORMAT or job["format_version"] not in (1, VERSION):
        raise ValueError
    if job["format_version"] == VERSION:
        return job, tasks
    # Version 1 knew one method, chose k by its folds, and prepared the trees less.
    implied = {
        "format_version": VERSION,
        "digest": None,
        "checksums": job["input"][1:],
        "method": "pseudo",
        "start": None,
        "fix_start": False,
        "hybrids": [],
        "species_separator": None,
        "ranked_outgroup": False,
        "contract_identical": False,
        "root_by_first_pass": False,
    }
    k = job["max_reticulations"]
    job = {name: value for name, value in job.items() if name != "input"} | implied
    # Its full likelihoods were numbered by rivals that it did not name, and are fitted again.
    return job, [
        task | {"k": k, "numbers": [] if task["task"] == "runs" else list(range(k + 1))}
        for task in tasks
        if task["task"] != "full likelihoods"
    ]

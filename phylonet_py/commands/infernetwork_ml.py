"""InferNetwork_ML: the search under the full likelihood."""

import time

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.network_search import (
    FITTING_SWITCHES,
    SEARCH_SWITCHES,
    minutes,
    prepare_search,
    result_lines,
    run_search,
)
from phylonet_py.commands.session import Session
from phylonet_py.commands.switches import FLAG, UNSUPPORTED
from phylonet_py.criteria.likelihood import LikelihoodScorer


def prepare(call: Call) -> Job:
    trees = call.gene_trees(call.positional[0], loci=True)
    search = prepare_search(call, LikelihoodScorer(trees, call.taxon_map), runs=5, keep=1)

    def job(session: Session) -> list[str]:
        began = time.monotonic()
        lines = result_lines(call, run_search(call, search, session))
        return [*lines, f"Running time:{minutes(time.monotonic() - began)}"]

    return job


# -po asks for a final fit, which every result gets.
COMMAND = Command(2, SEARCH_SWITCHES | FITTING_SWITCHES | {"po": FLAG, "bl": UNSUPPORTED}, prepare)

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
from phylonet_py.errors import notes


def prepare(call: Call) -> Job:
    loci = call.loci(call.positional[0], set_list=True, searches=True, sums_over_roots=True)
    search = prepare_search(call, LikelihoodScorer(loci), runs=5, keep=1)

    def job(session: Session) -> list[str]:
        began = time.monotonic()
        lines = result_lines(call, run_search(call, search, session))
        # Pipelines read the last two lines as the network and its score.
        notes.info("running time: %s min", minutes(time.monotonic() - began))
        return lines

    return job


# -po asks for a final fit, which every result gets.
COMMAND = Command(2, SEARCH_SWITCHES | FITTING_SWITCHES | {"po": FLAG, "bl": UNSUPPORTED}, prepare)

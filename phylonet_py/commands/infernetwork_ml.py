"""InferNetwork_ML: the search under the full likelihood."""

import time

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.likelihoods import ML_SWITCHES, prepare_ml_search
from phylonet_py.commands.network_search import minutes, result_lines, run_search
from phylonet_py.commands.session import Session
from phylonet_py.errors import notes


def prepare(call: Call) -> Job:
    search = prepare_ml_search(call, set_list=True)

    def job(session: Session) -> list[str]:
        began = time.monotonic()
        lines = result_lines(call, run_search(call, search, session))
        # Pipelines read the last two lines as the network and its score.
        notes.info("running time: %s min", minutes(time.monotonic() - began))
        return lines

    return job


COMMAND = Command(2, ML_SWITCHES, prepare)

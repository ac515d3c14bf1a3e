"""InferNetwork_MP: the search for the fewest extra lineages."""

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.lineages import EXTRA_LINEAGES
from phylonet_py.commands.network_search import (
    SEARCH_SWITCHES,
    prepare_search,
    result_lines,
    run_search,
)
from phylonet_py.commands.switches import FLAG
from phylonet_py.criteria.base import Scorer
from phylonet_py.criteria.parsimony import ParsimonyScorer


def parsimony_command(criterion: type[Scorer]) -> Command:
    def prepare(call: Call) -> Job:
        scorer = criterion(call.loci(call.positional[0], set_list=True, searches=True))
        search = prepare_search(call, scorer, runs=5, keep=1)
        return lambda session: result_lines(call, run_search(call, search, session), EXTRA_LINEAGES)

    return Command(2, SEARCH_SWITCHES | {"fs": FLAG}, prepare)


COMMAND = parsimony_command(ParsimonyScorer)

"""InferNetwork_MPL: the search under the pseudo-likelihood."""

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.network_search import (
    SEARCH_SWITCHES,
    prepare_search,
    result_lines,
    run_search,
)
from phylonet_py.commands.scoring import FITTING_SWITCHES
from phylonet_py.commands.switches import FLAG
from phylonet_py.criteria.choice import make_scorer
from phylonet_py.data.rootedness import refuse_marked_unrooted


def prepare(call: Call) -> Job:
    refined = call.script.options.method == "refined"
    loci = call.loci(
        call.positional[0],
        set_list=True,
        searches=True,
        sums_over_roots=not refined,
        unrooted=refined,
    )
    if loci.rooted:
        refuse_marked_unrooted(loci.trees)
    search = prepare_search(call, make_scorer(loci, "pseudo", call.values.get("pl")), pseudo=True)
    return lambda session: result_lines(call, run_search(call, search, session))


COMMAND = Command(2, SEARCH_SWITCHES | FITTING_SWITCHES | {"fs": FLAG, "po": FLAG}, prepare)

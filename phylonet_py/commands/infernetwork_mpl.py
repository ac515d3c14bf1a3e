"""InferNetwork_MPL: the search under the pseudo-likelihood."""

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.network_search import (
    FITTING_SWITCHES,
    SEARCH_SWITCHES,
    prepare_search,
    result_lines,
    run_search,
)
from phylonet_py.commands.session import Session
from phylonet_py.commands.switches import FLAG
from phylonet_py.criteria.choice import make_scorer
from phylonet_py.data.outgroup import refuse_marked_unrooted


def prepare(call: Call) -> Job:
    trees = call.gene_trees(call.positional[0], loci=True)
    refuse_marked_unrooted(trees)
    normalize = call.script.options.normalize_alleles
    scorer = make_scorer(trees, "pseudo", call.taxon_map, normalize, call.values.get("pl"))
    search = prepare_search(call, scorer)
    full = make_scorer(trees, "likelihood", call.taxon_map) if "po" in call.values else None

    def job(session: Session) -> list[str]:
        return result_lines(call, run_search(call, search, session, full))

    return job


COMMAND = Command(2, SEARCH_SWITCHES | FITTING_SWITCHES | {"fs": FLAG, "po": FLAG}, prepare)

"""InferNetwork_ML_Bootstrap: the search under the full likelihood, with a parametric bootstrap."""

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.likelihoods import ONE_RESULT_SWITCHES, prepare_ml_search
from phylonet_py.commands.network_search import progress_block, result_lines, run_search
from phylonet_py.commands.scoring import execution_for, likelihood_of
from phylonet_py.commands.session import Session
from phylonet_py.commands.switches import MS_PATH, Switch, integer, method_switch, note_ms_unused
from phylonet_py.errors import notes
from phylonet_py.networks.node_support import with_node_support
from phylonet_py.resampling.bootstrapping import check_replicates
from phylonet_py.resampling.parametric import search_simulations


def prepare(call: Call) -> Job:
    search = prepare_ml_search(call)
    loci, wanted = search.scorer.loci, call.values.get("sr", 100)
    check_replicates(loci, wanted)
    if "ms" in call.values:
        note_ms_unused()

    def job(session: Session) -> list[str]:
        (best,) = run_search(call, search, session)
        replicates = []
        if not session.unfinished:
            execution = execution_for(call, session)
            for found in search_simulations(
                best.network, loci, search.settings, wanted, execution, likelihood_of(call)
            ):
                session.write(progress_block(1, found.networks, found.seconds))
                replicates.append(found.networks[0].network)
            session.unfinished = execution.stopped
        if len(replicates) < wanted:
            notes.warning("the supports rest on %d of the %d replicates", len(replicates), wanted)
        softwired = call.values.get("em") != "hardwired"
        supported = best._replace(network=with_node_support(best.network, replicates, softwired))
        return ["Inferred Network:", *result_lines(call, [supported])[1:]]

    return job


SWITCHES = {
    "sr": Switch(integer(1)),
    "em": method_switch("softwired", "hardwired"),
    "ms": MS_PATH,
}
COMMAND = Command(2, ONE_RESULT_SWITCHES | SWITCHES, prepare)

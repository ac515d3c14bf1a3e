"""InferNetwork_ML_CV: the search under the full likelihood, its size chosen by cross-validation."""

from dataclasses import replace

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.likelihoods import ONE_RESULT_SWITCHES, prepare_ml_search
from phylonet_py.commands.network_search import result_lines, run_search
from phylonet_py.commands.scoring import execution_for, likelihood_of
from phylonet_py.commands.session import Session
from phylonet_py.commands.switches import Switch, integer
from phylonet_py.errors import notes
from phylonet_py.resampling.cross_validation import check_folds, cross_validate
from phylonet_py.search.plan import Plan


def prepare(call: Call) -> Job:
    search = prepare_ml_search(call)
    # The script has settled how its trees are rooted.
    loci = replace(search.scorer.loci, rooted=True)
    folds = call.values.get("cv", 10)
    check_folds(loci, folds)

    def job(session: Session) -> list[str]:
        execution = execution_for(call, session)
        judged = cross_validate(loci, search.settings, folds, execution, likelihood_of(call))
        for size, held_out in judged.by_reticulations.items():
            notes.info(
                "at most %d reticulations: held-out log likelihood %.2f, a gain of %.2f +- %.2f",
                size,
                held_out.score,
                held_out.gain,
                held_out.gain_error,
            )
        # A start network or named hybrids may allow no fewer.
        allowed = max(judged.suggested_k, search.fewest_reticulations)
        chosen = Plan(search.scorer, replace(search.settings, max_reticulations=allowed))
        networks = run_search(call, chosen, session)
        session.write(f"Number of reticulation nodes = {networks[0].reticulations}\n")
        return result_lines(call, networks)

    return job


SWITCHES = {
    name: switch for name, switch in ONE_RESULT_SWITCHES.items() if name not in ("po", "bl")
}
COMMAND = Command(2, SWITCHES | {"cv": Switch(integer(2))}, prepare)

"""CalGTProb: the score of one network, as given or fitted."""

from phylonet_py._core.support.control import Control
from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.scoring import (
    FITTING_SWITCHES,
    LOG_PROBABILITY,
    execution_for,
    likelihood_of,
)
from phylonet_py.commands.session import Session
from phylonet_py.commands.switches import (
    FLAG,
    GENE_TREE_SWITCHES,
    THREADS,
    Switch,
    integer,
    one_of,
)
from phylonet_py.criteria.base import ScoredNetwork
from phylonet_py.criteria.branch_lengths import BranchLengthScorer
from phylonet_py.criteria.choice import criterion_class, make_scorer
from phylonet_py.criteria.smooth import SmoothScorer
from phylonet_py.errors import Cancelled, InputError
from phylonet_py.model.numbers import java_double
from phylonet_py.model.taxon_map import require_species
from phylonet_py.search.settings import PHYLONET_MAX_LENGTH


def prepare(call: Call) -> Job:
    values, options = call.values, call.script.options
    network = call.network(call.positional[0])
    if "pseudo" in values and "bl" in values:
        raise InputError("-bl and -pseudo exclude each other: triples have no branch lengths.")
    criterion = "pseudo" if "pseudo" in values else likelihood_of(call)
    over_roots = criterion_class(criterion).sums_over_roots
    loci = call.loci(call.positional[1], set_list=True, sums_over_roots=over_roots)
    scorer = make_scorer(loci, criterion, values.get("pl"))
    assert isinstance(scorer, SmoothScorer | BranchLengthScorer)
    require_species(scorer.species, network.taxa, "network")
    if "o" not in values:
        scorer.check(network)

    def task(control: Control) -> ScoredNetwork:
        if "o" not in values:
            return ScoredNetwork(network, scorer.score(network, control))
        return scorer.fit(
            network,
            max_length=values.get("l", PHYLONET_MAX_LENGTH),
            restarts=values.get("x", 5),
            seed=options.seed or 0,
            control=control,
        )

    def job(session: Session) -> list[str]:
        execution = execution_for(call, session)
        # A fit that is stopped among its restarts still gives the best so far.
        shown = dict(execution.map("scoring", [task])).get(0)
        if shown is None:
            raise execution.stopped or Cancelled("The scoring was stopped.")
        session.unfinished = execution.stopped
        return [
            "Species Network:",
            shown.network.to_newick(inner_labels=False),
            f"{LOG_PROBABILITY}: {java_double(shown.score)}",
        ]

    return job


SWITCHES = {
    "m": Switch(one_of("ac", "mul")),
    "pseudo": FLAG,
    "bl": FLAG,
    "x": Switch(integer(0, 10_000)),
    "pl": THREADS,
}
COMMAND = Command(2, GENE_TREE_SWITCHES | FITTING_SWITCHES | SWITCHES, prepare)

"""What the commands on the full likelihood share."""

from phylonet_py.commands.call import Call
from phylonet_py.commands.network_search import SEARCH_SWITCHES, prepare_search
from phylonet_py.commands.scoring import FITTING_SWITCHES, likelihood_of
from phylonet_py.commands.switches import FLAG
from phylonet_py.criteria.branch_lengths import BranchLengthScorer
from phylonet_py.criteria.choice import criterion_class, make_scorer
from phylonet_py.errors import notes
from phylonet_py.search.plan import Plan

# -po asks for a final fit, which every result gets.
ML_SWITCHES = SEARCH_SWITCHES | FITTING_SWITCHES | {"po": FLAG, "bl": FLAG}
# For the commands that report one network.
ONE_RESULT_SWITCHES = {name: switch for name, switch in ML_SWITCHES.items() if name != "n"}


def prepare_ml_search(call: Call, set_list: bool = False) -> Plan:
    criterion = likelihood_of(call)
    over_roots = criterion_class(criterion).sums_over_roots
    loci = call.loci(
        call.positional[0], set_list=set_list, searches=True, sums_over_roots=over_roots
    )
    scorer = make_scorer(loci, criterion)
    if isinstance(scorer, BranchLengthScorer):
        scorer.check_for_search()
        if "l" in call.values:
            notes.warning("-l has no effect with -bl, where the gene trees set the heights")
    return prepare_search(call, scorer, runs=5, keep=1)

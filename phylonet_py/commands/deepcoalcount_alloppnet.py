"""DeepCoalCount_AlloppNet NET (TREES): the extra lineages on a network's multi-labelled tree."""

from phylonet_py._core.support.control import Control
from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.lineages import total_line
from phylonet_py.commands.scoring import execution_for
from phylonet_py.commands.switches import GENE_TREE_SWITCHES
from phylonet_py.criteria.allopolyploid import AllopolyploidScorer
from phylonet_py.model.taxon_map import require_species


def prepare(call: Call) -> Job:
    network = call.network(call.positional[0])
    scorer = AllopolyploidScorer(call.loci(call.positional[1], set_list=True))
    require_species(scorer.species, network.taxa, "network")

    def count(control: Control) -> str:
        return total_line(scorer.score(network, control))

    return lambda session: [execution_for(call, session).one("counting", count)]


COMMAND = Command(2, GENE_TREE_SWITCHES, prepare)

"""DeepCoalCount_network NET (TREES): the extra lineages on a network."""

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.lineages import total_line
from phylonet_py.commands.switches import GENE_TREE_SWITCHES, Switch, one_of
from phylonet_py.criteria.parsimony import ParsimonyScorer
from phylonet_py.model.taxon_map import require_species


def prepare(call: Call) -> Job:
    network = call.network(call.positional[0])
    scorer = ParsimonyScorer(call.loci(call.positional[1]))
    require_species(scorer.species, network.taxa, "network")
    return lambda session: [total_line(scorer.score(network))]


# -m picks between two of PhyloNet's algorithms for the same number.
COMMAND = Command(2, {**GENE_TREE_SWITCHES, "m": Switch(one_of("ac", "mul"))}, prepare)

"""DeepCoalCount_tree {SPECIES_TREES} (TREES): extra lineages on each edge."""

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.lineages import species_trees, total_line
from phylonet_py.commands.session import Session
from phylonet_py.commands.switches import FLAG, GENE_TREE_SWITCHES
from phylonet_py.data.extra_lineages import count_extra_lineages


def prepare(call: Call) -> Job:
    unrooted = "u" in call.values
    loci = call.loci(call.positional[1], rooted=not unrooted)
    candidates = species_trees(call, loci)

    def job(session: Session) -> list[str]:
        lines = []
        for number, species_tree in enumerate(candidates, 1):
            counted = count_extra_lineages(species_tree, loci, unrooted=unrooted)
            session.publish(newick := counted.to_newick())
            lines += [f"Species_Tree#{number} = {newick}", total_line(counted.total)]
        return lines

    return job


COMMAND = Command(2, {**GENE_TREE_SWITCHES, "u": FLAG}, prepare)

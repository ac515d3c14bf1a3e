"""What the commands on extra lineages share."""

import math
from collections.abc import Callable
from functools import partial

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.session import Session
from phylonet_py.commands.switches import FLAG, GENE_TREE_SWITCHES, Switch, number
from phylonet_py.data.extra_lineages import require_species_tree
from phylonet_py.data.mdc_tree import MdcProblem, infer_mdc_trees
from phylonet_py.errors import Cancelled, InputError
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.model.numbers import java_double

EXTRA_LINEAGES = "Total number of extra lineages"

_MDC_SWITCHES = {
    **GENE_TREE_SWITCHES,
    "x": FLAG,
    "ur": FLAG,
    "e": Switch(number),
    "t": Switch(number),
}


def total_line(total: float) -> str:
    return f"{EXTRA_LINEAGES}: {java_double(total)}"


def species_trees(call: Call, loci: Loci) -> list[Network]:
    """Those named by the first parameter, checked against the gene trees."""
    parameter = call.positional[0]
    found = [call.script.network(name, parameter.position) for name in call.names(parameter)]
    if not found:
        raise InputError("Expected at least one species tree.", parameter.position)
    for species_tree in found:
        require_species_tree(species_tree, loci)
    return found


def mdc_command(unrooted: bool, layout: Callable[[str, str], list[str]]) -> Command:
    """`layout` gives the lines of one solution from its Newick and its total."""

    def prepare(call: Call) -> Job:
        loci = call.loci(call.positional[0], rooted=not unrooted, searches=True)
        exhaustive = "x" in call.values
        MdcProblem(loci, unrooted, exhaustive)  # refuses what it cannot do

        search = partial(
            infer_mdc_trees,
            loci,
            unrooted=unrooted,
            resolve="ur" not in call.values,
            resolve_seconds=60 * call.values.get("t", math.inf),
        )

        def job(session: Session) -> list[str]:
            try:
                solutions = search(exhaustive=exhaustive, within_percent=call.values.get("e"))
            except (Cancelled, KeyboardInterrupt) as reason:
                if not exhaustive:
                    raise
                # With the few species that -x takes, the usual search is over at once.
                session.unfinished, solutions = reason, search()
            lines = []
            for solution in solutions:
                session.publish(newick := solution.to_newick())
                lines += layout(newick, java_double(solution.total))
            return lines

        return job

    return Command(1, _MDC_SWITCHES, prepare)

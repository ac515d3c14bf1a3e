"""SimGTinNetwork NET COUNT: gene trees drawn from a network."""

import secrets
from collections import Counter

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.session import Session
from phylonet_py.commands.switches import GENE_TREE_SWITCHES, MS_PATH, integer, note_ms_unused
from phylonet_py.errors import InputError, notes
from phylonet_py.networks.heights import is_ultrametric, node_heights, with_heights
from phylonet_py.networks.ms_command import ms_command
from phylonet_py.networks.simulation import check_simulation, simulate_gene_trees


def prepare(call: Call) -> Job:
    network = call.network(call.positional[0])
    typed = call.positional[1]
    try:
        count = integer()(typed)
    except ValueError:
        message = f"Expected a number of gene trees, found {typed.typed[:60]}."
        raise InputError(message, typed.position) from None
    timed = "ms" in call.values
    species_of = check_simulation(network, count, call.taxon_map, timed)
    heading = []
    if timed:
        if not is_ultrametric(network):
            raise InputError(
                "The network is not ultrametric, which -ms needs for trees with branch lengths. "
                "Leave it out for topologies."
            )
        network = with_heights(network, node_heights(network))
        heading = [ms_command(network, count, Counter(species_of.values())), ""]
        note_ms_unused()

    def job(session: Session) -> list[str]:
        if (seed := call.script.options.seed) is None:
            seed = secrets.randbelow(2**31)
            notes.info("simulating with seed %d", seed)
        # One seed serves the whole file, and its commands must not repeat each other's trees.
        seed += call.script.statements.index(call.statement) << 32
        trees = simulate_gene_trees(
            network, count, taxon_map=call.taxon_map, seed=seed, keep_lengths=timed
        )
        return [*heading, *trees.to_newick()]

    return job


COMMAND = Command(2, {"a": GENE_TREE_SWITCHES["a"], "ms": MS_PATH}, prepare)

"""ProcessGT {SPECIES_TREES} {TREES}: gene trees rooted and refined on each species tree."""

from dataclasses import replace

import numpy as np

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.lineages import species_trees
from phylonet_py.commands.session import Session
from phylonet_py.commands.switches import FLAG, GENE_TREE_SWITCHES
from phylonet_py.data.reconciling import refine_polytomies, root_on_species_tree
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.loci import Loci


def prepare(call: Call) -> Job:
    loci = _in_written_order(call)
    guides = species_trees(call, loci)

    def job(session: Session) -> list[str]:
        lines = []
        for number, guide in enumerate(guides, 1):
            rooted = loci
            if "u" in call.values:
                rooted = loci.with_trees(root_on_species_tree(loci, guide))
            refined = _bare(refine_polytomies(rooted, guide)).to_newick()
            for newick in [guide.to_newick(), *refined]:
                session.publish(newick)
            lines += [f"Species_Tree#{number} = {guide.to_newick()}", "Resulting gene trees:"]
            lines += refined
        return lines

    return job


def _in_written_order(call: Call) -> Loci:
    """The results have no names, so here a range or `all` must run upwards."""
    listed = call.positional[1]
    names = [
        name
        for item in listed.items
        for name in reversed(call.names(replace(listed, items=[item])))
    ]
    return call.loci(replace(listed, items=names), rooted="u" not in call.values, lengths=True)


def _bare(trees: GeneTrees) -> GeneTrees:
    return replace(trees.as_rooted(), support=np.empty(0), weights=np.ones(len(trees)))


COMMAND = Command(2, {**GENE_TREE_SWITCHES, "u": FLAG}, prepare)

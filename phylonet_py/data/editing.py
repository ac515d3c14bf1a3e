"""The edits of the preparation: each tree is rooted, and then loses its weak edges."""

from dataclasses import dataclass

import numpy as np

from phylonet_py._core.trees.outgroups import Outcome
from phylonet_py.data.batches import Assembly, batches
from phylonet_py.data.collapsing import contracted
from phylonet_py.data.first_pass import first_pass_tree
from phylonet_py.data.outgroup import NOTHING_TO_ROOT, in_standard_form, rooted_on_tiers
from phylonet_py.data.pruning import pruned
from phylonet_py.data.reconciling import root_on_species_tree
from phylonet_py.errors import InputError
from phylonet_py.model.arrays import Ints
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network


@dataclass(frozen=True)
class Edits:
    tiers: Ints | None = None  # per taxon, as `outgroup_tiers` gives them
    species_tree: Network | None = None  # roots the trees that no outgroup does
    first_pass: bool = True  # without a species tree, whether one is inferred for those
    threshold: float | None = None  # of support
    shortest: float = 0.0  # of an edge without support
    keep_lengths: bool = False
    keep_supports: bool = False

    def apply(self, loci: Loci) -> Loci:
        """Counts what it does in the loci's record."""
        trees, rooting = loci.trees, self.tiers is not None or self.species_tree is not None
        if not rooting and self.threshold is None and not self.shortest:
            return loci.with_trees(self._finished(trees, loci))
        done, places = Assembly(trees.as_rooted() if rooting else trees), np.arange(len(trees))
        if self.tiers is not None:
            places = self._by_outgroup(loci, self.tiers, done)
        if rooting:
            self._by_species_tree(loci, places, done)
        else:
            for some, batch in batches(trees, places):
                done.add(some, self._finished(batch, loci))
        trees, places = done.finish()
        loci.record.changes["trees_unrootable"] += len(loci.trees) - len(trees)
        return loci.with_trees(trees, loci.of_tree[places])

    def _by_outgroup(self, loci: Loci, tiers: Ints, assembly: Assembly) -> Ints:
        """Adds the trees that the outgroup roots, and gives the places of the others."""
        changes, others = loci.record.changes, []
        rescue = self.first_pass or self.species_tree is not None
        rootable = 0
        for places, batch in batches(loci.trees, np.arange(len(loci.trees))):
            rooted, outcomes = rooted_on_tiers(batch, tiers)
            holds = outcomes != Outcome.UNROOTED
            done = holds & ~(rescue & (outcomes == Outcome.TIED))
            if not done.all():
                rooted = rooted_on_tiers(batch.select(done), tiers)[0]
            assembly.add(places[done], self._finished(rooted, loci))
            others.append(places[~done & rescue])
            rootable += int(holds.sum())
            changes["trees_outgroup_apart"] += int(np.sum(outcomes[done] > Outcome.SEPARATED))
            changes["trees_outgroup_scattered"] += int(np.sum(holds & ~done))
            changes["trees_without_outgroup"] -= int(np.sum(holds & ~done))
        if not rootable:
            raise InputError(NOTHING_TO_ROOT)
        return np.concatenate(others)

    def _by_species_tree(self, loci: Loci, places: Ints, assembly: Assembly) -> None:
        if not len(places):
            return
        species_tree = self.species_tree or first_pass_tree(loci, loci.outgroup)
        for some, batch in batches(loci.trees, places):
            if self.tiers is not None:
                batch, left = pruned(batch, self.tiers < 0)
                some = some[left]
                loci.record.changes["trees_without_outgroup"] += len(some)
            standard = loci.with_trees(in_standard_form(batch), some)
            assembly.add(some, self._finished(root_on_species_tree(standard, species_tree), loci))

    def _finished(self, trees: GeneTrees, loci: Loci) -> GeneTrees:
        before = int(trees.sizes.sum())
        if self.shortest:
            trees = contracted(trees, shortest=self.shortest)
        between = int(trees.sizes.sum())
        trees = trees.stripped(lengths=not self.keep_lengths, supports=False)
        if self.threshold is not None:
            trees = contracted(trees, threshold=self.threshold)
        loci.record.changes["edges_without_length"] += before - between
        loci.record.changes["edges_weak"] += between - int(trees.sizes.sum())
        return trees.stripped(lengths=False, supports=not self.keep_supports)

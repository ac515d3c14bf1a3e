"""The user's choice of how gene trees get their roots."""

from dataclasses import dataclass

from phylonet_py.data.outgroup import root_on_outgroup
from phylonet_py.data.reconciling import require_two_way_root, root_on_species_tree
from phylonet_py.errors import InputError
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap


@dataclass(frozen=True)
class Rooting:
    """At most one of the three. With none, the trees are left as they are."""

    outgroup: tuple[str, ...] = ()
    species_tree: Network | None = None
    as_rooted: bool = False

    def __post_init__(self) -> None:
        if bool(self.outgroup) + (self.species_tree is not None) + self.as_rooted > 1:
            raise InputError("Give only one of --outgroup, --root-on and --as-rooted.")
        if self.species_tree is not None:
            require_two_way_root(self.species_tree)

    @property
    def chosen(self) -> bool:
        return self != Rooting()

    def apply(self, trees: GeneTrees, taxon_map: TaxonMap | None) -> GeneTrees:
        if self.outgroup:
            return root_on_outgroup(trees, self.outgroup, taxon_map)
        if self.species_tree is not None:
            return root_on_species_tree(trees, self.species_tree, taxon_map)
        return trees.as_rooted() if self.as_rooted else trees

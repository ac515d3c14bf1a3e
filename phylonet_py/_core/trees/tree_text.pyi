from collections.abc import Callable

from phylonet_py.model.gene_trees import GeneTrees

def newick_strings(
    trees: GeneTrees, names: list[bytes], spell: Callable[[float], str] | None
) -> list[str]: ...

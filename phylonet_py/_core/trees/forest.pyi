from phylonet_py.model.gene_trees import GeneTrees

class Forest:
    def __init__(self, trees: GeneTrees) -> None: ...

"""What leads a search under any criterion: the triples, which are cheap to fit."""

from collections.abc import Collection
from random import Random

from phylonet_py.criteria.base import Scorer
from phylonet_py.criteria.linkage import affinities, joined_tree
from phylonet_py.criteria.pseudo import triples_of
from phylonet_py.errors import InputError
from phylonet_py.model.network import Network


class Guide:
    """Gives each run its start tree. Its `triples` rank new edges, and propose further starts."""

    def __init__(self, scorer: Scorer, threads: int | None = 1) -> None:
        self.triples = triples_of(scorer, threads)
        if not self.triples.table.any():
            raise InputError("No gene tree with a weight above 0 holds three species.")
        self._affinity = affinities(self.triples.table)

    def start_tree(self, outgroup: Collection[str], noise: float, random: Random) -> Network:
        return joined_tree(self.triples.species, self._affinity, outgroup, noise, random)

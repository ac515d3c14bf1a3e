from phylonet_py._core.network.point import Point
from phylonet_py._core.search.searcher import Searcher

def sample_and_anneal(
    searcher: Searcher, point: Point, parameter_share: float, proposals: int
) -> None: ...

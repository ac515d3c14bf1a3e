from phylonet_py._core.point import Point
from phylonet_py._core.searcher import Searcher

def sample_and_anneal(
    searcher: Searcher, point: Point, parameter_share: float, proposals: int
) -> None: ...

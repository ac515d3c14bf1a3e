from phylonet_py._core.network.point import Point
from phylonet_py._core.search.searcher import Searcher

def climb(
    searcher: Searcher,
    point: Point,
    radius: int = ...,
    everywhere: bool = ...,
    new_paths: bool = ...,
) -> Point: ...
def cross_plateaus(searcher: Searcher, point: Point) -> Point: ...

from phylonet_py._core.network.point import Point
from phylonet_py._core.search.searcher import Searcher

def removals(searcher: Searcher, point: Point, rival: float = ...) -> list[tuple[Point, bool]]: ...

from collections.abc import Iterable

from phylonet_py._core.network.point import Point
from phylonet_py._core.search.searcher import Searcher

def additions(
    searcher: Searcher,
    point: Point,
    shortlist: int,
    wanted: int,
    blur: float = ...,
    following: Iterable[Point] = ...,
) -> list[Point]: ...
def regrafts(searcher: Searcher, point: Point, shortlist: int, wanted: int) -> list[Point]: ...

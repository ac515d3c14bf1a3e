from typing import Any

from phylonet_py._core.trees.scanner import Scanner
from phylonet_py.errors import Position

class NewickReader:
    taxa: dict[str, int]
    weight: float
    unrooted: bool
    line: int
    most_supports: int
    def __init__(
        self, keep_lengths: bool = ..., support_place: int = ..., repeated_tips: bool = ...
    ) -> None: ...
    def translate(self, table: dict[str, str]) -> None: ...
    def finish(self) -> dict[str, Any]: ...
    def read_gene_tree(self, scanner: Scanner) -> bool: ...
    def read_nodes(
        self, scanner: Scanner
    ) -> list[tuple[int, str, str, float | None, float | None, float | None, Position]]: ...

from collections.abc import Callable
from typing import Any

class Criterion:
    species_count: int
    def twin(self) -> Criterion: ...
    def share(self, once: Callable[[Callable[[], Any]], Any]) -> None: ...

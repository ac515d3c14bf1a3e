"""How many compiled likelihoods a chain may keep."""

from phylonet_py.limits import available_memory

_BUDGET = 512 << 20


class Allowance:
    """Their sizes differ a thousandfold, so this watches the process. No result depends on it."""

    def __init__(self) -> None:
        import psutil

        self._process = psutil.Process()
        self._budget = min(_BUDGET, available_memory() // 8)
        self._full = self._process.memory_info().rss + self._budget
        self._overfull = self._full + self._budget // 2

    def __call__(self, count: int) -> int:
        used = self._process.memory_info().rss
        if used > self._overfull:
            # Freed memory is reused and not returned, so only further growth counts again.
            self._overfull = used + self._budget // 4
            return count // 2
        return count + (used < self._full)

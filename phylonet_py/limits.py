"""The stated limits, and what this machine can give."""

import os
from contextlib import suppress
from pathlib import Path

from phylonet_py.errors import LimitError

MAX_SPECIES = 1_000
MAX_TREE_NODES = 200_000
MAX_GENE_TREES = 10_000_000
MAX_NETWORK_NODES = 10_000
MAX_RETICULATIONS = 100
MAX_DISPLAYED_TREES = 2**16
MAX_PAIRED_TREES = 2**12  # displayed by each of two networks that are compared tree by tree
MAX_RUNS = 100_000
MAX_KEPT = 10_000
MAX_LIKELIHOOD_TIPS = 300
MAX_LIKELIHOOD_POLYTOMY = 12

# Below this size, asking the system costs more than the allocation.
_ALWAYS_AFFORDABLE = 64 << 20


def usable_threads(requested: int | None = None) -> int:
    """`requested` capped at the cores that this process may use, which is also the default."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(requested or cores or 1, cores or 1)


def affordable_threads(threads: int, bytes_each: int) -> int:
    """As many of `threads` as the memory holds, and at least one."""
    if threads * bytes_each <= _ALWAYS_AFFORDABLE:
        return threads
    return max(min(threads, available_memory() // bytes_each), 1)


def available_memory() -> int:
    """The bytes that this process can still take, within its address-space and cgroup limits."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available, *(cap - used.rss for cap in _cgroup_caps())]
    if hasattr(psutil, "RLIMIT_AS"):
        cap, _ = process.rlimit(psutil.RLIMIT_AS)
        if cap != psutil.RLIM_INFINITY:
            room.append(cap - used.vms)
    return max(min(room), 0)


def require_memory(needed: int, purpose: str) -> None:
    """Refuses work whose estimated size does not fit."""
    if needed > _ALWAYS_AFFORDABLE and needed > (available := available_memory()):
        raise LimitError(
            f"{purpose} needs about {needed / 1e9:.2f} GB of memory, "
            f"and {available / 1e9:.2f} GB is available."
        )


def _cgroup_caps() -> list[int]:
    """Schedulers and containers cap memory on the process's cgroup or on one above it."""
    caps = []
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controller, path = line.split(":", 2)
            name = {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller)
            group = Path("/sys/fs/cgroup", controller, path.lstrip("/"))
            for folder in [group, *group.parents] if name else []:
                with suppress(OSError, ValueError):
                    caps.append(int((folder / str(name)).read_text()))
    return caps

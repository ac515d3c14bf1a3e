"""The stated limits, and what this machine can give."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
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
MAX_LIKELIHOOD_POLYTOMY = 11

_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUP_ROOT = Path("/sys/fs/cgroup")
# Below this size, asking the system costs more than the allocation.
ALWAYS_AFFORDABLE = 64 << 20


def usable_threads(requested: int | None = None) -> int:
    """`requested` capped at the cores that this process may use, which is also the default."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cores = min([cores or 1, *_cpu_quotas()])
    return min(requested or cores, cores)


def affordable_threads(threads: int, bytes_each: int) -> int:
    """As many of `threads` as the memory holds, and at least one."""
    if threads * bytes_each <= ALWAYS_AFFORDABLE:
        return threads
    return max(min(threads, available_memory() // bytes_each), 1)


def available_memory() -> int:
    """The bytes that this process can still take, within its address-space and cgroup limits."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available, *(cap - used.rss for cap in _memory_caps())]
    if hasattr(psutil, "RLIMIT_AS"):
        cap, _ = process.rlimit(psutil.RLIMIT_AS)
        if cap != psutil.RLIM_INFINITY:
            room.append(cap - used.vms)
    return max(min(room), 0)


def require_few_species(count: int) -> None:
    if count > MAX_SPECIES:
        raise LimitError(
            f"The gene trees hold {count:,} species, and the limit is {MAX_SPECIES:,}. "
            "If tips are individuals, give a taxon map."
        )


def require_memory(needed: int, purpose: str) -> None:
    """Refuses work whose estimated size does not fit."""
    if needed > ALWAYS_AFFORDABLE and needed > (available := available_memory()):
        raise LimitError(
            f"{purpose} needs about {needed / 1e9:.2f} GB of memory, "
            f"and {available / 1e9:.2f} GB is available."
        )


def _memory_caps() -> list[int]:
    found = _cgroup_numbers("memory", ["memory.max"], ["memory.limit_in_bytes"])
    return [numbers[0] for numbers in found]


@cache
def _cpu_quotas() -> list[int]:
    """In cores, rounded up. A quota is the time that may be used in each period; -1 is none."""
    found = _cgroup_numbers("cpu", ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])
    return [math.ceil(quota / period) for quota, period in found if quota > 0]


def _cgroup_numbers(
    controller: str, version_2: list[str], version_1: list[str]
) -> Iterator[list[int]]:
    """What these files hold in the process's cgroup and in each above it, where a cap is set."""
    with suppress(OSError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controllers and controller not in controllers.split(","):
                continue
            names = version_1 if controllers else version_2
            group = _CGROUP_ROOT / (controllers and controller) / path.lstrip("/")
            for folder in [group, *group.parents]:
                with suppress(OSError, ValueError):  # no cap is spelled `max`
                    yield [int(n) for name in names for n in (folder / name).read_text().split()]

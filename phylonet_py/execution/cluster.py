"""Tasks on a Dask cluster."""

import logging
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from typing import Any

from phylonet_py.errors import InputError, PhyloNetError, notes
from phylonet_py.execution.sharing import SharedObjects, pickle_tasks


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install ".[cluster]"') from None
    # Dask logs a traceback for each failure that is reported below in one line.
    for name in ("distributed", "distributed.client", "tornado.application", "concurrent.futures"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at '{address}': {error}") from None
    with client:
        if not client.nthreads():
            notes.info("the scheduler has no workers yet; waiting for one")
        try:
            yield client.get_executor(pure=False)
        except (RuntimeError, ImportError) as error:
            raise PhyloNetError(
                "The cluster could not load a task. The scheduler and the workers need this same "
                f"installation of phylonet-py. Dask says: {' '.join(str(error).split())}"
            ) from None


def submitter(
    executor: Executor, tasks: Sequence[Callable[..., Any]], control: object
) -> Callable[[int], Future[Any]]:
    """What submits the task of an index. Dask gets the objects that tasks share only once."""
    if not _is_dask(executor):
        return lambda index: executor.submit(tasks[index], control)
    client = executor._client  # type: ignore[attr-defined]
    if client.status != "running":
        # It lost its scheduler between two batches, and would wait half a minute for it.
        raise CancelledError
    pickled, slim = pickle_tasks(tasks)
    with warnings.catch_warnings():
        # Dask advises scattering, but scattered data needs a worker at once and dies with it.
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(SharedObjects, pickled, pure=False)
    return lambda index: executor.submit(SharedObjects.run, shared, slim[index], control)


def cluster_failures(executor: Executor | None) -> tuple[type[BaseException], ...]:
    """What is raised once the scheduler is gone, or has given up a task that kills its workers."""
    if not _is_dask(executor):
        return ()
    from distributed import KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm.core import CommClosedError

    return CancelledError, KilledWorker, ClosedClientError, CommClosedError


def _is_dask(executor: Executor | None) -> bool:
    module = sys.modules.get("distributed.cfexecutor")
    return module is not None and isinstance(executor, module.ClientExecutor)

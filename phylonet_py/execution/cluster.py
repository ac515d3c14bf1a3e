"""Tasks on a Dask cluster."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager

from phylonet_py.errors import InputError, PhyloNetError, notes


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install ".[cluster]"') from None
    # Dask logs a traceback for each failure that is reported below in one line.
    for name in ("distributed", "distributed.client"):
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
        except (CancelledError, KilledWorker) as error:
            raise PhyloNetError(
                f"The cluster gave up a task ({type(error).__name__}); --resume goes on from here."
            ) from None
        except (RuntimeError, ImportError) as error:
            raise PhyloNetError(
                "The cluster could not load a task. The scheduler and the workers need this same "
                f"installation of phylonet-py. Dask says: {' '.join(str(error).split())}"
            ) from None

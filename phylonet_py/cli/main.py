"""Picks the sub-command, and turns every way of failing into one line and an exit status."""

import atexit
import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from types import FrameType

from phylonet_py.cli.options import SUBCOMMANDS
from phylonet_py.errors import Cancelled, ClusterLost, PhyloNetError, notes

FAILED = 1
UNFINISHED = 3


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    # No large matrices are multiplied, and idle BLAS threads spin while numpy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage, and the last collection would only delay the exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if sys.stderr is None:  # closed by the caller
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    name = arguments.pop(0) if arguments and arguments[0] in SUBCOMMANDS else "script"
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("phylonet-py: %(message)s"))
    notes.addHandler(handler)
    notes.setLevel(logging.INFO)
    received = [signal.SIGINT]

    def interrupt(number: int, frame: FrameType | None) -> None:
        # A job script and srun may each pass it on; the second must not cut the writing short.
        if number not in received:
            received.append(signal.Signals(number))
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGTERM, interrupt)
    try:
        if sys.stdout is None:
            notes.error("error: standard output is closed; to discard it, use > /dev/null")
            return FAILED
        status: int = import_module(f"phylonet_py.cli.{name}").run(arguments)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        notes.error("unfinished: stopped by %s; any result is the best so far", received[-1].name)
        return 128 + received[-1]
    except Cancelled as error:
        notes.error("unfinished: %s", error.message)
        return FAILED if isinstance(error, ClusterLost) else UNFINISHED
    except (PhyloNetError, ExceptionGroup, MemoryError, OSError) as error:
        _report(error)
        return FAILED
    finally:
        signal.signal(signal.SIGTERM, previous)
        notes.removeHandler(handler)


def _report(error: Exception) -> None:
    if isinstance(error, ExceptionGroup):
        for part in error.exceptions:
            _report(part)
    elif isinstance(error, PhyloNetError) and error.position:
        print(error, file=sys.stderr)
    elif isinstance(error, MemoryError):
        notes.error("error: out of memory")
    elif isinstance(error, OSError):
        notes.error("error: %s: %s", error.filename or "standard output", error.strerror or error)
        if error.filename is None:
            # Python would flush the failed output again at exit, and print a traceback.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    else:
        notes.error("error: %s", error)

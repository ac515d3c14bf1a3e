"""Independent tasks on an executor, with progress, a time limit and a clean stop."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import ExitStack
from typing import Any, TypeVar

from phylonet_py._core.support.control import Control
from phylonet_py.errors import Cancelled, ClusterLost, InputError
from phylonet_py.execution.cluster import cluster_failures, submitter
from phylonet_py.limits import affordable_threads, usable_threads

Result = TypeVar("Result")
# Told the work under way, its finished and total tasks, and the steps of the kernels so far.
Progress = Callable[[str, int, int, int], None]

_SECONDS_BETWEEN_REPORTS = 0.25
# Tasks handed over at a time: each wait looks at all of them.
_WINDOW = 1024
# SLURM signals all of a job's processes at once, and a cluster's end may be noticed first.
_SECONDS_FOR_A_SIGNAL = 1.0

TIME_IS_UP = "the time limit passed; any result is the best so far"


class Execution:
    """Where and for how long one job runs. `stopped` says why it ended early, if it did."""

    def __init__(
        self,
        threads: int | None = None,
        time_limit: float | None = None,
        progress: Progress | None = None,
        executor: Executor | None = None,
    ) -> None:
        if (threads is not None and threads < 1) or not (time_limit is None or time_limit >= 0):
            raise InputError("There must be at least one thread, and no negative time limit.")
        self.threads = usable_threads(threads)
        self.progress = progress
        self.executor = executor
        self.control = Control()
        self.stopped: BaseException | None = None
        self._deadline = time.monotonic() + (math.inf if time_limit is None else time_limit)
        self._next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS

    def stop(self, reason: BaseException) -> None:
        self.stopped = self.stopped or reason
        self.control.cancel()

    def map(
        self, label: str, tasks: Sequence[Callable[[Control], Result]], bytes_each: int = 0
    ) -> Iterator[tuple[int, Result]]:
        """Each task's index and result, as they finish.

        After Ctrl-C or at the time limit the control is cancelled. Local tasks under way may then
        still return what they have; tasks that raise Cancelled or never started are left out.
        Only as many threads run as the memory holds tasks of `bytes_each`.
        """
        if self.stopped or not tasks:
            return
        lost = cluster_failures(self.executor)
        threads = affordable_threads(self.threads, bytes_each)
        with ExitStack() as stack:
            pool = self.executor or stack.enter_context(ThreadPoolExecutor(threads))
            pending: dict[Future[Result], int] = {}
            submit = None
            begun = 0
            try:
                while pending or (begun < len(tasks) and not self.stopped):
                    try:
                        submit = submit or submitter(pool, tasks, self.control)
                        while begun < len(tasks) and len(pending) < _WINDOW and not self.stopped:
                            pending[submit(begun)] = begun
                            begun += 1
                        done, _ = wait(pending, _SECONDS_BETWEEN_REPORTS, FIRST_COMPLETED)
                        self._report(label, begun - len(pending), len(tasks))
                    except KeyboardInterrupt as interrupt:
                        self.stop(interrupt)
                        continue
                    except lost as failure:
                        self._lose_cluster(failure)
                        continue
                    for future in sorted(done, key=pending.__getitem__):
                        index = pending.pop(future)
                        error = CancelledError() if future.cancelled() else future.exception()
                        if isinstance(error, lost):
                            self._lose_cluster(error)
                        elif not isinstance(error, Cancelled):
                            yield index, future.result()
                    if (pending or begun < len(tasks)) and time.monotonic() > self._deadline:
                        self.stop(Cancelled(TIME_IS_UP))
                    if self.stopped:
                        pending = {f: index for f, index in pending.items() if not f.cancel()}
            finally:
                if pending:
                    self.control.cancel()
                    for future in pending:
                        future.cancel()

    def require_running(self) -> None:
        """For work between tasks: raises the reason if the job is stopped or out of time."""
        if time.monotonic() > self._deadline:
            self.stop(Cancelled(TIME_IS_UP))
        if self.stopped:
            raise self.stopped

    def all(
        self, label: str, tasks: Sequence[Callable[[Control], Result]], bytes_each: int = 0
    ) -> list[Result]:
        """The results in order, of tasks that are of no use unless all are done."""
        results = dict(self.map(label, tasks, bytes_each))
        if len(results) < len(tasks):
            raise self.stopped or Cancelled(f"The {label} were stopped.")
        return [results[number] for number in range(len(tasks))]

    def recorded(self, label: str, number: int) -> Any:
        """The result that an earlier job kept of this task, or None."""
        return None

    def one(self, label: str, task: Callable[[Control], Result]) -> Result:
        """The result of a task that has no use for being partly done."""
        results = dict(self.map(label, [task]))
        if self.stopped:
            raise self.stopped
        return results[0]

    def _lose_cluster(self, failure: BaseException) -> None:
        if self.stopped:
            return
        try:
            time.sleep(_SECONDS_FOR_A_SIGNAL)
        except KeyboardInterrupt as interrupt:
            self.stop(interrupt)
        cause = type(failure).__name__
        self.stop(ClusterLost(f"the cluster gave up a task ({cause}); --resume goes on from here"))

    def _report(self, label: str, done: int, total: int) -> None:
        if self.progress and time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            self.progress(label, done, total, self.control.steps)


class WithinTask(Execution):
    """The parts of one task, in turn on its thread. Stopping it raises Cancelled."""

    def __init__(self, control: Control) -> None:
        super().__init__(threads=1)
        self.control = control

    def map(
        self, label: str, tasks: Sequence[Callable[[Control], Result]], bytes_each: int = 0
    ) -> Iterator[tuple[int, Result]]:
        for index, task in enumerate(tasks):
            result = task(self.control)
            if self.control.cancelled:
                raise Cancelled("The work was stopped before it had a result.")
            yield index, result

"""What a job sends to a cluster, keeps when it dies, and takes of a machine."""

import json
import pickle
import signal
import threading
import time
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest

from phylonet_py import limits
from phylonet_py.execution.sharing import SharedObjects, pickle_tasks
from phylonet_py.execution.tasks import Execution
from tests.test_interruption import python, wait_for_tasks, write_genes


@dataclass(frozen=True)
class Lookup:
    table: np.ndarray
    own: np.ndarray

    def __call__(self, control):
        return int(self.table[self.own].sum()), id(self.table)


def test_what_tasks_share_is_pickled_once():
    table, other = np.arange(100_000), -np.arange(100_000)
    tasks = [Lookup(table, np.array([n, 1])) for n in range(3)]
    tasks += [partial(Lookup.__call__, Lookup(other, np.array([n]))) for n in (5, 6)]
    pickled, slim = pickle_tasks(tasks)
    assert len(pickled) < 2.01 * table.nbytes and max(map(len, slim)) < 1000
    shared = pickle.loads(pickle.dumps(SharedObjects(pickled)))
    sums, tables = zip(*(shared.run(task, None) for task in slim), strict=True)
    assert sums == (1, 2, 3, -5, -6) and len(set(tables)) == 2


def test_the_scheduler_receives_shared_data_once():
    distributed = pytest.importorskip("distributed")
    sizes = []

    class Meter(distributed.SchedulerPlugin):
        def update_graph(self, scheduler, *, keys, **_):
            sizes.extend(len(pickle.dumps(scheduler.tasks[key].run_spec)) for key in keys)

    table = np.arange(100_000)
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "processes": False,
        "protocol": "tcp",
    }
    with distributed.LocalCluster(n_workers=1, **options) as cluster:
        cluster.scheduler.add_plugin(Meter())
        with distributed.Client(cluster, set_as_default=False) as client:
            execution = Execution(executor=client.get_executor(pure=False))
            tasks = [Lookup(table, np.array([n])) for n in range(20)]
            results = dict(execution.map("sums", tasks))
    assert [results[n][0] for n in range(20)] == list(range(20))
    assert table.nbytes < sum(sizes) < 1.1 * table.nbytes


@pytest.mark.parametrize("signalled", [True, False])
def test_the_best_so_far_outlives_the_scheduler(tmp_path, signalled):
    pytest.importorskip("distributed")
    genes, out, file = write_genes(tmp_path / "genes", 8), tmp_path / "out", tmp_path / "address"
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    local += ["--scheduler-file", file]
    with (
        python("distributed.cli.dask_scheduler", "--port=0", *local) as scheduler,
        python("distributed.cli.dask_worker", "--nthreads=1", "--no-nanny", *local) as worker,
    ):
        next(line for line in worker.stderr if "Registered to" in line)
        address = json.loads(file.read_text())["address"]
        options = ["-k", 1, "--runs", 2, "--bootstrap", 300, "--out", out, "--scheduler", address]
        with python("phylonet_py", "infer", genes, *options) as job:
            wait_for_tasks(10, out, job)
            scheduler.send_signal(signal.SIGTERM if signalled else signal.SIGKILL)
            worker.terminate()
            if signalled:
                job.terminate()
            err = job.communicate(timeout=25)[1]
    assert job.returncode == (143 if signalled else 1), err
    assert "unfinished" in err and "Traceback" not in err
    result = json.loads((out / "result.json").read_text())
    assert result["finished"] is False and result["networks"]


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/job/step", {"job/cpu.max": "250000 100000", "job/step/cpu.max": "max 100000"}, 3),
        ("0::/job", {"job/cpu.max": "max 100000"}, 16),
        ("3:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "50", "cpu/cpu.cfs_period_us": "100"}, 1),
        ("3:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 16),
    ],
)
def test_a_cpu_quota_caps_the_threads(tmp_path, monkeypatch, membership, files, cores):
    for name, text in {**files, "own": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(limits, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(limits, "_CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(limits, "_cpu_quotas", limits._cpu_quotas.__wrapped__)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16), raising=False)
    assert limits.usable_threads() == limits.usable_threads(64) == cores


@pytest.mark.parametrize(("gigabytes", "threads"), [(1, 4), (2, 2), (9, 1)])
def test_memory_caps_the_threads(monkeypatch, gigabytes, threads):
    monkeypatch.setattr(limits, "available_memory", lambda: 5 << 30)
    execution = Execution()
    execution.threads = 4
    together = threading.Barrier(threads)

    def task(control):
        together.wait(10)
        time.sleep(0.02)
        return threading.get_ident()

    assert len(set(dict(execution.map("", [task] * 8, gigabytes << 30)).values())) == threads

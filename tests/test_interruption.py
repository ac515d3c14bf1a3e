"""Jobs that are stopped, killed, resumed or spread over a cluster give the same result."""

import json
import random
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

import phylonet_py as pn
from phylonet_py.checkpoints.file import Checkpoint
from phylonet_py.cli.main import main
from phylonet_py.resampling.resamples import Resample
from tests.generators import random_network

JOB = ["-k", "1", "--runs", "3", "--bootstrap", "40", "--no-report"]
# For k = 0 and 1, three runs and their refinement; then null and bootstrap replicates.
TASKS = 2 * (3 + 1) + 4 + 40


def write_genes(path, taxa):
    trees = pn.simulate_gene_trees(random_network(random.Random(2), taxa, 1), 200, seed=1)
    path.write_text("\n".join(trees.to_newick()))
    return str(path)


@pytest.fixture(scope="module")
def genes(tmp_path_factory):
    return write_genes(tmp_path_factory.mktemp("genes") / "genes.tre", 8)


@pytest.fixture(scope="module")
def whole(genes, tmp_path_factory):
    """The folder of an undisturbed job on one thread."""
    out = tmp_path_factory.mktemp("whole")
    assert main(["infer", genes, *JOB, "--seed", "7", "--threads", "1", "--out", str(out)]) == 0
    return out


def files_in(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.suffix != ".jsonl"}


def recorded(folder):
    checkpoint = folder / "checkpoint.jsonl"
    return checkpoint.read_bytes().count(b"\n") - 1 if checkpoint.exists() else -1


@contextmanager
def python(*arguments):
    process = subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)],
        cwd=Path(pn.__file__).parents[1],
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with process:
        try:
            yield process
        finally:
            process.kill()


def wait_for_tasks(count, folder, process):
    deadline = time.monotonic() + 120
    while recorded(folder) < count:
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.002)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_resuming_gives_the_undisturbed_result(run, genes, whole, tmp_path, stop):
    out = tmp_path / "out"
    with python("phylonet_py", "infer", genes, *JOB, "--seed", 7, "--out", out) as job:
        wait_for_tasks(15, out, job)
        job.send_signal(stop)
        err = job.communicate()[1]
    assert recorded(out) < TASKS
    if stop != signal.SIGKILL:
        assert job.returncode == 128 + stop and f"unfinished: stopped by {stop.name}" in err
        assert json.loads((out / "result.json").read_text())["finished"] is False
        assert (out / "networks.nwk").read_text() == (whole / "networks.nwk").read_text()
    assert run("infer", genes, *JOB, "--out", out, "--resume").status == 0
    assert files_in(out) == files_in(whole) and recorded(out) == TASKS


def test_a_torn_line_is_the_only_work_done_again(run, genes, whole, tmp_path, monkeypatch):
    calls = []
    search = Resample.__call__
    monkeypatch.setattr(Resample, "__call__", lambda *given: calls.append(1) or search(*given))
    (tmp_path / "checkpoint.jsonl").write_bytes((whole / "checkpoint.jsonl").read_bytes()[:-20])
    assert run("infer", genes, *JOB, "--out", tmp_path, "--resume").status == 0
    assert len(calls) == 1 and files_in(tmp_path) == files_in(whole)


def test_changes_are_refused(run, genes, whole, tmp_path):
    checkpoint = tmp_path / "checkpoint.jsonl"
    saved = (whole / "checkpoint.jsonl").read_bytes()
    other = write_genes(tmp_path / "other.tre", 7)
    for content, arguments, message in [
        (saved, [other], "'input'"),
        (saved, [genes, "--seed", 8], "'seed'"),
        (saved, [genes, "--max-length", 6], "'max_length'"),
        (saved.replace(b'"format_version": 2', b'"format_version": 3'), [genes], "this version"),
        (saved.replace(b"((", b"("), [genes], "damaged"),
        (b"[]\n", [genes], "damaged"),
    ]:
        checkpoint.write_bytes(content)
        outcome = run("infer", *JOB, *arguments, "--out", tmp_path, "--resume")
        assert outcome.status == 1 and message in outcome.err
        assert checkpoint.read_bytes() == content


def test_ctrl_c_while_a_run_is_recorded_keeps_the_earlier_runs(genes, tmp_path, monkeypatch):
    calls = []

    def add(*given):
        calls.append(given)
        if len(calls) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "add", add)
    with pytest.raises(pn.AnalysisInterrupted) as caught:
        pn.analyze(genes, 1, method="pseudo", checkpoint=tmp_path / "record")
    assert caught.value.analysis.levels[1].network.reticulations == 1


def test_the_time_limit_leaves_the_best_so_far(run, tmp_path):
    genes = write_genes(tmp_path / "genes.tre", 12)
    outcome = run("infer", genes, "-k", 8, "--runs", 2000, "--time-limit", 0.5, "--out", "out")
    assert outcome.status == 3 and "unfinished" in outcome.err and "Unfinished" in outcome.out
    result = json.loads((tmp_path / "out/result.json").read_text())
    assert not result["finished"] and result["suggested_k"] is None
    best = result["networks"][-1]
    assert best["score"] == pytest.approx(pn.score(best["newick"], genes))


def test_a_cluster_that_loses_a_worker_gives_the_same_result(genes, whole, tmp_path):
    distributed = pytest.importorskip("distributed")
    out = tmp_path / "out"
    with ExitStack() as stack:
        cluster = distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)
        address = stack.enter_context(cluster).scheduler_address
        worker = ["distributed.cli.dask_worker", address, "--host=127.0.0.1", "--nthreads=1"]
        worker += ["--no-nanny", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        workers = [stack.enter_context(python(*worker)) for _ in range(2)]
        stack.enter_context(distributed.Client(address)).wait_for_workers(2, timeout=120)
        options = [*JOB, "--seed", 7, "--out", out, "--scheduler", address]
        job = stack.enter_context(python("phylonet_py", "infer", genes, *options))
        wait_for_tasks(15, out, job)
        workers[0].kill()
        assert recorded(out) < TASKS
        err = job.communicate(timeout=120)[1]
        assert job.returncode == 0, err
        assert cluster.scheduler.n_tasks >= TASKS and len(cluster.scheduler.workers) == 1
    assert files_in(out) == files_in(whole)

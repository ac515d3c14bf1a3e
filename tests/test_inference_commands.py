import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from phylonet_py import Network, read_gene_trees, score
from tests.recorded import CASES, assert_same_output, cases, layout

ROOT = Path(__file__).parent.parent
TREES = ["[&W 6] (((A,B),C),D);", "[&W 3] ((A,(B,C)),D);", "((A,B),(C,D));"]
RESULT = re.compile(r"Inferred Network #\d+:\n(.*)\nTotal log probability: (.*)")
PROGRESS = re.compile(r"^(-\d+\.\d+(?:E\d+)?): (.*)$", re.MULTILINE)


def start(*arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "phylonet_py", *map(str, arguments)],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def without_times(text):
    return re.sub(r"Running Time.*", "", text)


@cases("score/*", "syntax/*", "commands/calgtprob-[!bo]*", "commands/calgtprob-bo*")
def test_recorded_scores(run, case):
    status, out, _ = run(case)
    assert status == 0
    assert_same_output(out, case.with_suffix(".out").read_text())


@cases("infer/*", "commands/infernetwork_ml-layout", "commands/calgtprob-optimize-layout")
def test_recorded_layouts_with_scores_at_least_as_good(run, case, tmp_path):
    status, out, err = run(case, 0.001, 1)
    recorded = case.with_suffix(".out").read_text().replace("<CWD>", str(tmp_path))
    assert status == 0
    assert layout(out) == layout(re.sub("Running time:.*", "", recorded))
    assert not re.search("Inferred|Network|probability|Dendroscope", err)
    if case.stem == "result-file":
        out, recorded = (
            (folder / "result-file.txt").read_text() for folder in (tmp_path, case.parent)
        )
        assert layout(out) == layout(recorded)
    ours, theirs = (
        float(re.search(r"probability: ([-.\d]+)", text)[1]) for text in (out, recorded)
    )
    assert ours >= theirs


def test_each_printed_score_belongs_to_its_network(run):
    case = CASES / "infer" / "dendroscope.nex"
    out = run(case).out
    printed = RESULT.findall(out) + [(newick, value) for value, newick in PROGRESS.findall(out)]
    assert len(printed) == 6
    for newick, value in printed:
        assert score(newick, read_gene_trees(case)) == pytest.approx(float(value), rel=1e-12)


def test_a_seed_fixes_the_output_across_processes_and_threads(tmp_path):
    text = (ROOT / "nexus_examples" / "one_hybrid.nex").read_text()
    outputs = set()
    for threads in (1, 2):
        path = tmp_path / f"{threads}.nex"
        path.write_text(
            re.sub(r"InferNetwork_MPL \(.*", f"InferNetwork_MPL (all) 3 -pl {threads};", text)
        )
        process = start(path, 0.001, 5, env=os.environ | {"PYTHONHASHSEED": str(threads)})
        outputs.add(without_times(process.communicate()[0]).replace(f"-pl {threads}", ""))
    assert len(outputs) == 1
    assert "Inferred Network #5" in outputs.pop()


def test_a_drawn_seed_is_reported_and_repeats_the_search(run_nexus):
    first = run_nexus("InferNetwork_MPL (all) 2;", TREES)
    seed = re.search(r"phylonet-py: seed (\d+)", first.err)[1]
    again = run_nexus(f"InferNetwork_MPL (all) 2 -rs {seed};", TREES)
    assert RESULT.findall(again.out) == RESULT.findall(first.out) != []


@pytest.mark.parametrize(
    "switches",
    [
        "-o -f 10 -m 50",
        "-md 2 -rd 3 -w (1,0,0,0,0,0,1)",
        "-p (1e-5,1e-6) -r 0 -t 5 -i 0.5 -l 0.5",
        "-n 0 -m -1 -pl 999",
        "-h {B} -x 0",
        "-s start -fs -po",
        "-x 0 -po",
    ],
)
def test_every_switch_gives_fitted_networks(run_nexus, switches):
    status, out, _ = run_nexus(
        f"InferNetwork_MPL (all) 1 {switches};", TREES, start="(((A,C),B),D);"
    )
    newick, value = RESULT.search(out).groups()
    criterion = "likelihood" if "-po" in switches else "pseudo"
    assert status == 0
    assert score(newick, TREES, criterion=criterion) == pytest.approx(float(value), rel=1e-11)
    assert {edge.length for edge in Network.from_newick(newick).edges} != {1.0}


def test_trees_marked_unrooted_need_a_decision(run_nexus):
    trees = ["[&U] (A,B,(C,D));", "[&U] (A,(B,C),D);"]
    refused = run_nexus("InferNetwork_MPL (all) 0;", trees)
    assert (refused.status, refused.out) == (1, "")
    assert "--outgroup" in refused.err
    assert run_nexus("InferNetwork_MPL (all) 0;", trees, "--as-rooted").status == 0
    rooted = Network.from_newick(
        RESULT.search(run_nexus("InferNetwork_MPL (all) 1;", trees, "--outgroup", "D").out)[1]
    )
    assert frozenset("D") in {rooted.taxa_below[edge.child] for edge in rooted.edges_below[0]}


def test_a_species_without_data_is_named_and_left_out(run_nexus):
    _, out, err = run_nexus("InferNetwork_MPL (all) 0 -a <A:A;B:B;C:C;D:D;Ghost:g>;", TREES)
    assert sorted(Network.from_newick(RESULT.search(out)[1]).taxa) == list("ABCD")
    assert "'Ghost'" in err


def test_po_fits_leaf_lengths_when_alleles_make_them_matter(run_nexus):
    trees = ["[&W 4] (((a1,a2),B),C);", "(((a1,B),a2),C);", "(((a1,a2),C),B);"]
    out = run_nexus("InferNetwork_MPL (all) 0 -a <A:a1,a2;B:B;C:C> -po;", trees).out
    lengths = dict(re.findall(r"([ABC]):([\d.]+)", RESULT.search(out)[1]))
    assert lengths["A"] != "1.0" == lengths["B"] == lengths["C"]


def test_the_time_limit_writes_the_best_so_far(run_nexus, tmp_path):
    command = "InferNetwork_MPL (all) 3 -x 100000 best.txt; CalGTProb gt1 (all) -o;"
    status, out, err = run_nexus(command, TREES, "--time-limit", "0.5")
    assert status == 3
    assert "unfinished" in err
    assert "CalGTProb" not in out
    assert RESULT.search((tmp_path / "best.txt").read_text())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_writes_the_best_so_far(tmp_path, stop):
    text = (CASES / "infer" / "dendroscope.nex").read_text()
    (tmp_path / "long.nex").write_text(text.replace("1 -x 2", "4 -f 100000000 -x 2"))
    process = start(
        tmp_path / "long.nex", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    assert any(line.startswith("=====") for line in iter(process.stdout.readline, ""))
    process.send_signal(stop)
    out, err = process.stdout.read(), process.stderr.read()
    assert process.wait() == 128 + stop
    assert "Inferred Network #1" in out
    assert f"unfinished: stopped by {stop.name}" in err


def test_notes_start_their_own_lines_when_the_streams_are_merged():
    command = [sys.executable, "-m", "phylonet_py", CASES / "infer" / "dendroscope.nex"]
    merged = subprocess.check_output(command, cwd=ROOT, stderr=subprocess.STDOUT, text=True)
    assert merged.count("phylonet-py:") == merged.count("\nphylonet-py:") == 1


def test_a_closed_pipe_ends_cleanly():
    process = start(CASES / "infer" / "dendroscope.nex")
    process.stdout.close()
    err = process.stderr.read()
    assert process.wait() == 1
    assert err.splitlines()[-1] == "phylonet-py: error: standard output: Broken pipe"


@pytest.mark.parametrize(
    "example", sorted((ROOT / "nexus_examples").glob("*.nex")), ids=lambda p: p.stem
)
def test_examples_run(run, example):
    status, out, _ = run(example)
    assert status == 0
    assert "Total " in out or "Writing output to" in out

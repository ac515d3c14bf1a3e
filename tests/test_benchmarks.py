import random
import re
import sys
from dataclasses import asdict, replace

import numpy as np
import pytest

from benchmarks import __main__ as suites
from benchmarks.accuracy import __main__ as accuracy
from benchmarks.accuracy.sets import known_sets
from benchmarks.pages import DOCS
from benchmarks.phylonet import PhyloNet
from benchmarks.process import Measurement, in_turn, measure
from benchmarks.release import Release
from benchmarks.sequences import FREQUENCIES, evolve
from benchmarks.simulation import random_network, simulate
from benchmarks.store import Store
from benchmarks.validation import __main__ as validation
from benchmarks.variations import estimated, half_missing, ladder
from phylonet_py import Network, analyze


@pytest.mark.parametrize("seed", range(10))
def test_random_networks_follow_the_recipe(seed):
    network = random_network(12, 3, random.Random(seed))
    assert (len(network.taxa), network.reticulations) == (12, 3)
    depth = [0.0] * len(network.labels)
    for node in range(1, len(depth)):
        depths = [depth[edge.parent] + edge.length for edge in network.edges_above[node]]
        depth[node] = depths[0]
        assert np.ptp(depths) < 1e-4
    assert np.ptp([depth[leaf] for leaf in network.leaves]) < 1e-4
    for node in network.hybrids:
        minor = min(network.edges_above[node], key=lambda edge: edge.gamma)
        assert 0.2 <= minor.gamma <= 0.45 and minor.length == 0


def test_peak_memory_is_that_of_the_command(monkeypatch):
    monkeypatch.delenv("LD_PRELOAD", raising=False)  # a sanitizer would add its own memory
    idle, busy = (measure([sys.executable, "-c", f"b'x' * {size}"]) for size in (1, 100 << 20))
    assert idle.megabytes < 30 and 100 < busy.megabytes < 130


def test_a_stored_run_is_labelled_and_only_its_search_is_scaled(tmp_path):
    data = simulate(6, 1, 10, 1)
    phylonet = PhyloNet(None, Store(tmp_path))
    assert phylonet.scaled_inference(data, 1) is None
    output = "Running Time (min): 1.0\nTotal log probability: -1.5E7\n"
    script = data.script("InferNetwork_MPL (all) 1 -x 1")
    phylonet.store.put(f"PhyloNet\n{script}", asdict(Measurement(80, 80, 500, output)))
    scaled = phylonet.scaled_inference(data, 1)
    assert (scaled.cpu, scaled.score) == (20 + 10 * 60, -1.5e7)
    assert scaled.remark == "stored, one run scaled to ten"
    assert phylonet.scaled_inference(data.first(9), 1) is None


def section(page, name):
    return re.search(f"<!-- {name} -->\n(.*)<!-- end {name} -->", page.read_text(), re.S)[1]


def test_suites_write_their_tables_into_the_page(tmp_path, capsys):
    page = tmp_path / "performance.md"
    page.write_text((DOCS / "performance.md").read_text())
    before = {name: section(page, name) for name in {*suites.SUITES} - {*suites.ONLY_PRINTED}}
    chosen = ["inference", "quality", "bootstrap", "set_lists"]
    suites.main([*chosen, "--quick", "--store", str(tmp_path), "--write", str(page)])
    assert {name for name in before if section(page, name) != before[name]} == set(chosen[:3])
    assert "## set_lists\n\n| Set" in capsys.readouterr().out
    row = section(page, "inference").splitlines()[2].strip("| ").split(" | ")
    assert float(row[2]) >= float(row[1]) - 0.1 and row[-1] == "not run"


def test_validation_reproduces_the_papers_equivalent_networks(tmp_path):
    page = tmp_path / "validation.md"
    page.write_text((DOCS / "validation.md").read_text())
    validation.main(["identifiability", "--page", str(page)])
    text = section(page, "identifiability")
    assert "reports them as equivalent" in text
    assert float(re.search(r"at most (\S+),", text)[1]) < 1e-6
    assert (tmp_path / "figures" / "identifiability-1.svg").exists()


def test_the_accuracy_benchmark_tells_right_from_wrong(capsys):
    (known,) = known_sets("estimated-12", 1, 3, None)
    found = analyze(accuracy.loci_of(known), 2, folds=0, seed=1).chosen.network
    assert accuracy.network_row([replace(known, truth=found)], "refined", 1).startswith(
        "1 | 1 | 1 | 0.000"
    )
    other = next(known_sets("estimated-12", 1, 4, None)).truth
    assert accuracy.network_row([replace(known, truth=other)], "refined", 1).startswith("0 | 0 | 0")
    accuracy.main(["number", "swapped", "--sets", "1"])
    assert "| swapped | refined | 1 | 1 | 0 | 0 |" in capsys.readouterr().out


def test_sequences_change_at_the_stated_rate():
    tips = evolve(Network.from_newick("(A:0.5,B:0.5);"), 400_000, np.random.default_rng(1))
    first, second = (np.array(list(tips[name])) for name in "AB")
    assert np.mean(first != second) == pytest.approx(0.018, rel=0.05)
    assert np.allclose([np.mean(first == base) for base in "ACGT"], FREQUENCIES, atol=0.003)


def test_a_release_runs_apart_from_the_checkout(tmp_path):
    python = tmp_path / "python"
    python.write_text('#!/bin/sh\necho "$1 Total log probability: -2.5 0.0.9"\n')
    python.chmod(0o755)
    release = Release(python)
    measured = release.run(["input.nex"], "#NEXUS")
    assert (release.version, measured.score) == ("0.0.9", -2.5)
    assert measured.output.startswith("-I ")


@pytest.mark.parametrize(("first", "rounds", "median"), [(5.0, 5, 3.0), (60.0, 1, 60.0)])
def test_short_commands_take_turns_and_give_their_medians(first, rounds, median):
    calls, walls = [], iter([first, 1.0, 4.0, 2.0, 3.0])

    def run(name, wall):
        calls.append(name)
        return Measurement(wall, wall, 0, name)

    one, other = in_turn(lambda: run("a", next(walls)), lambda: run("b", 0.5))
    assert (calls, one.cpu, other.output) == (["a", "b"] * rounds, median, "b")


@pytest.mark.parametrize(("make", "tips"), [(estimated, 18), (half_missing, 9), (ladder, 18)])
def test_variations_of_the_simulated_sets(make, tips):
    data = make(18, 2, 5, 1)
    assert data.network.reticulations == 2
    assert [len(tree.taxa) for tree in data.trees] == [tips] * 5

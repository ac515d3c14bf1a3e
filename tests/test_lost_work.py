"""A script loses no result to another command, a time limit or a closed stream."""

import os
import random
import sys

import pytest

from phylonet_py import InputError, Network
from phylonet_py.cli import progress
from phylonet_py.commands.runner import run_script
from phylonet_py.commands.script import Script
from phylonet_py.commands.script_options import ScriptOptions
from phylonet_py.commands.session import Session
from phylonet_py.execution import watchdog
from tests.generators import random_tree, taxon_names

TREES = ["((A,B),C);", "((A,C),B);", "((A,B),C);"]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(watchdog, "_SECONDS_BEFORE_FIRST_CHECK", 0.3)
    monkeypatch.setattr(progress, "_FIRST_WAIT", 0.0)


def random_trees(count, taxa):
    rng = random.Random(1)
    return [random_tree(rng, taxon_names(taxa)) for _ in range(count)]


@pytest.mark.parametrize("first", ["Infer_ST_MDC (all) r.txt;", "Nexus_Out r.txt;"])
@pytest.mark.parametrize("second", ["Infer_ST_MDC (gt1) ./r.txt;", "Nexus_Out link;"])
def test_two_commands_cannot_share_a_file(run_nexus, tmp_path, first, second):
    (tmp_path / "link").symlink_to("r.txt")
    outcome = run_nexus(f"{first}\n{second}", TREES)
    assert (outcome.status, outcome.out) == (1, "") and "its result would be lost" in outcome.err
    assert not (tmp_path / "r.txt").exists()


@pytest.mark.parametrize("command", ["Infer_ST_MDC (all) sp.tre;", "Nexus_Out sp.tre;"])
def test_no_command_replaces_another_input(run_nexus, tmp_path, command):
    assert run_nexus(command, TREES).status == 0
    (tmp_path / "sp.tre").write_text(TREES[0])
    with pytest.raises(InputError, match="would overwrite the input file"):
        run_script(Script("input.nex", ScriptOptions()), Session(print), [tmp_path / "sp.tre"])
    assert (tmp_path / "sp.tre").read_text() == TREES[0]


def test_commands_may_share_standard_output(run_nexus):
    commands = "Nexus_Out /dev/stdout;" + "Infer_ST_MDC (all) /dev/stdout;" * 2
    outcome = run_nexus(commands, TREES)
    assert outcome.status == 0 and outcome.out.startswith("\nNexus_Out")
    assert outcome.out.count("extra lineages") == outcome.out.count("_Infer_ST_MDC_1 = ") == 2
    assert outcome.out.count("#NEXUS") == 1


def test_an_exhaustive_search_stops_with_a_good_tree(run_nexus, impatient):
    commands = "Infer_ST_MDC (all) -x; SymmetricDifference gt1 gt2;"
    outcome = run_nexus(commands, random_trees(10, 20), "--time-limit", 0.3)
    assert outcome.status == 3 and "SymmetricDifference" not in outcome.out
    assert len(Network.from_newick(outcome.out.splitlines()[2]).taxa) == 20
    assert "Infer_ST_MDC: 0 of 1 done" in outcome.err


def test_any_command_stops_and_says_that_it_has_no_result(run_nexus, impatient, monkeypatch):
    def endless(*_, **__):
        while True:
            os.getpid()

    monkeypatch.setattr("phylonet_py.commands.lineages.infer_mdc_trees", endless)
    outcome = run_nexus("Infer_ST_MDC (all) r.txt;", TREES, "--time-limit", 0.1)
    assert outcome.status == 3 and "Infer_ST_MDC was stopped before it had a result" in outcome.err
    assert not os.path.exists("r.txt")


def test_no_command_starts_after_the_time_limit(run_nexus):
    outcome = run_nexus("Infer_ST_MDC (all);" * 2, TREES, "--time-limit", 0)
    assert outcome.status == 3 and outcome.out.count("extra lineages") == 1


def test_a_log_estimates_the_time_left(monkeypatch, caplog):
    now = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    caplog.set_level("INFO", "phylonet_py")
    display = progress.ProgressDisplay()
    for now[0], done in [(0, 0), (1, 0), (2, 0), (5, 1), (30, 1)]:
        display("runs", done, 11, 7)
    assert caplog.messages == [
        "runs: 0 of 11 done in 2 s, 7 steps taken",
        "runs: 1 of 11 done in 30 s, 7 steps taken, about 5 min left",
    ]


def test_a_closed_standard_output_is_one_line(run_nexus, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        outcome = run_nexus("Infer_ST_MDC (all);", TREES)
    assert outcome.status == 1 and outcome.err.count("\n") == 1 and "is closed" in outcome.err

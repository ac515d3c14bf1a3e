import os
import shutil

import pytest

from phylonet_py import InputError, crosscheck
from tests.recorded import CASES, cases

SCRIPT = CASES / "infer/dendroscope.nex"
OUTPUT = SCRIPT.with_suffix(".out")


def verdicts(script, output):
    checks = crosscheck(script, output, search=False)
    return [(found.verdict, found.remark) for check in checks for found in check.networks]


@pytest.fixture
def check_printed(tmp_path):
    """The verdict on one CalGTProb command, given the score that PhyloNet printed."""

    def check_printed(network, trees, switches, score):
        listed = "".join(f"Tree gt{number} = {tree}" for number, tree in enumerate(trees))
        (tmp_path / "in.nex").write_text(
            f"#NEXUS BEGIN NETWORKS; Network net = {network} END; BEGIN TREES; {listed} END;"
            f"BEGIN PHYLONET; CalGTProb net (all) {switches}; END;"
        )
        (tmp_path / "out").write_text(
            f"Species Network:\n{network}\nTotal log probability: {score}"
        )
        (found,) = verdicts(tmp_path / "in.nex", tmp_path / "out")
        return found

    return check_printed


@pytest.fixture
def fake_java(tmp_path, monkeypatch):
    """A `java` that keeps the file it is given, and then runs these shell commands."""

    def fake_java(commands):
        (tmp_path / "PhyloNet.jar").touch()
        (tmp_path / "java").write_text(f'#!/bin/sh\ncp "$3" "{tmp_path}/given.nex"\n{commands}\n')
        (tmp_path / "java").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    return fake_java


@cases("infer/*", "commands/calgtprob-[almnpsu]*", "commands/infernetwork_m[lp]-layout")
def test_recorded_runs_agree(case):
    assert set(verdicts(case, case.with_suffix(".out"))) == {("agrees", "")}


def test_the_report_compares_the_best_networks(run):
    outcome = run("crosscheck", SCRIPT, "--java-output", OUTPUT, "--seed", 1)
    assert outcome.status == 0
    assert "Best of PhyloNet:    -112.18245728301129" in outcome.out
    assert "The score of phylonet-py is better by" in outcome.out
    assert outcome.out.endswith("relative 1e-9: 6. That differ: 0. Not scorable: 0.\n")


@pytest.mark.parametrize(("score", "status"), [("-112.18245733", 0), ("-112.1824575", 4)])
def test_a_score_beyond_the_tolerance_fails_the_check(run, tmp_path, score, status):
    (tmp_path / "out").write_text(OUTPUT.read_text().replace("-112.18245728301129", score))
    outcome = run("crosscheck", SCRIPT, "--java-output", "out", "--no-search")
    assert outcome.status == status
    assert ("differs\n" in outcome.out) == bool(status)


def test_a_result_file_is_read_and_never_rewritten(run, tmp_path):
    recorded = CASES / "infer/result-file.txt"
    shutil.copy(recorded, tmp_path)
    outcome = run("crosscheck", recorded.with_suffix(".nex"), "--java-output", "result-file.txt")
    assert "relative 1e-9: 2. That differ: 0." in outcome.out
    assert (tmp_path / "result-file.txt").read_text() == recorded.read_text()


def test_a_network_without_gammas_is_not_scorable(tmp_path):
    (tmp_path / "out").write_text(
        "Inferred Network #1:\n(((A:1,(B:1)#H1:1):1,(#H1:1,C:1):1):1,(D:1,E:1):1);\n"
        "Total log probability: -120.0"
    )
    assert verdicts(SCRIPT, tmp_path / "out") == [
        ("not scorable", "saved without inheritance probabilities")
    ]


def test_known_faults_are_named_only_where_they_can_explain_the_gap(check_printed):
    trees = ["((A,B),C);", "((A,C),B);"]
    long, short = "((A:1,B:1):25,C:1);", "((A:1,B:1):1,C:1);"
    assert "1 minus the other two" in check_printed(long, trees, "-pseudo", -26.09861)[1]
    assert check_printed(long, trees, "-pseudo", -26.1) == ("differs", "")
    assert check_printed(short, trees, "-pseudo", -2.4) == ("differs", "")
    assert "last restart" in check_printed(short, trees, "-pseudo -o", -2.4)[1]
    assert "weight" in check_printed(short, ["[&W 1/2] ((A,B),C);"], "-pseudo", -0.28)[1]
    assert check_printed(short, ["[&W .5] ((A,B),C);"], "-pseudo", -0.28) == ("differs", "")


def test_known_faults_of_the_full_likelihood(check_printed):
    network, alleles = "((A:1,B:1):1,C:1);", "-a <A:a1,a2; B:b; C:c>"
    assert "[&U]" in check_printed(network, ["[&U] (A,B,C);"], "", 1.1)[1]
    assert "gene-tree polytomy" in check_printed(network, ["((a1,a2,b),c);"], alleles, -3.0)[1]
    assert check_printed(network, ["(((a1,a2),b),c);"], alleles, -3.0) == ("differs", "")
    assert "network polytomy" in check_printed("(A:1,B:1,C:1);", ["((A,B),C);"], "", 0.0)[1]


def test_the_output_of_another_file_is_refused():
    with pytest.raises(InputError, match="output is of another file"):
        crosscheck(CASES / "commands/calgtprob-pseudo.nex", OUTPUT)


def test_the_jar_gets_a_copy_that_overwrites_nothing(run, tmp_path, fake_java):
    kept = tmp_path / "kept.txt"
    text = SCRIPT.read_text().replace("-di;", f'-di -pl 1 "{kept}"; Nexus_Out "{kept}";')
    (tmp_path / "in.nex").write_text(text)
    fake_java(f'cat "{OUTPUT}"')
    outcome = run("crosscheck", "in.nex", "--jar", "PhyloNet.jar", "--no-search")
    assert outcome.status == 0
    assert "relative 1e-9: 6." in outcome.out
    assert "-di -pl 1 ; Nexus_Out published.nex;" in (tmp_path / "given.nex").read_text()


def test_a_jar_that_fails(run, fake_java):
    fake_java("echo 'Exception in thread main' >&2; exit 1")
    outcome = run("crosscheck", SCRIPT, "--jar", "PhyloNet.jar")
    assert outcome.status == 1
    assert "printed no network (exit 1). Exception in thread main" in outcome.err
    assert "No such file 'none.jar'" in run("crosscheck", SCRIPT, "--jar", "none.jar").err

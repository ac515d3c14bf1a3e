"""What 0.1.0 stored still opens. The fixtures were written by that release."""

import json
import shutil
from pathlib import Path

import pytest

import phylonet_py as pn
from phylonet_py.resampling.resamples import Resample

STORED = Path(__file__).parent / "cases/stored"
OLD = json.loads((STORED / "results-0.1.0/result.json").read_text())
INPUT = STORED / "genes.tre", "--map", STORED / "map.txt"
net = pn.Network.from_newick


@pytest.fixture
def cut(tmp_path):
    return Path(shutil.copytree(STORED / "cut-0.1.0", tmp_path / "out"))


def test_a_cut_checkpoint_of_0_1_0_ends_with_its_result(run, cut, monkeypatch):
    calls, search = [], Resample.__call__
    monkeypatch.setattr(Resample, "__call__", lambda *given: calls.append(1) or search(*given))
    assert run("infer", *INPUT, "-o", cut, "--resume", "--no-report").status == 0
    new = json.loads((cut / "result.json").read_text())
    assert len(calls) == 2 + 24
    assert new.keys() >= OLD.keys() and new["settings"].items() >= OLD["settings"].items()
    for key in ("seed", "loci", "species", "suggested_k", "finished"):
        assert new[key] == OLD[key]
    for ours, theirs in zip(new["networks"], OLD["networks"], strict=True):
        assert ours.keys() >= theirs.keys() and net(ours["newick"]).same_topology(
            net(theirs["newick"])
        )
        assert ours["score"] == pytest.approx(theirs["score"], rel=1e-12)
        assert ours["held_out"] == pytest.approx(theirs["held_out"], abs=0.01)
        old = {tuple(row["clade"]): row["support"] for row in theirs["clades"]}
        for row in ours["clades"]:
            assert row["imposed"] or row["support"] == pytest.approx(old[tuple(row["clade"])])
        for row, old_row in zip(ours["hybrids"], theirs["hybrids"], strict=True):
            assert (row["gamma"], row["support"]) == pytest.approx(
                (old_row["gamma"], old_row["support"])
            )


def test_it_goes_on_to_a_larger_k(run, cut):
    assert run("infer", *INPUT, "-o", cut, "--resume", "--no-report", "-k", 2).status == 0
    levels = pn.read_results(cut).levels
    assert [level.score for level in levels[:2]] == pytest.approx(
        [n["score"] for n in OLD["networks"]]
    )
    assert levels[2].score > levels[1].score and levels[2].support.replicates == 24


def test_it_serves_no_other_input_or_setting(run, cut, tmp_path):
    other = tmp_path / "other.tre"
    other.write_text((STORED / "genes.tre").read_text().split("\n", 1)[1])
    for arguments, cause in [
        ((other, *INPUT[1:]), "'input'"),
        ((*INPUT, "--normalize-alleles"), "'normalize_alleles'"),
        ((*INPUT, "--method", "refined"), "'method'"),
        ((*INPUT, "--bootstrap", 3), "'bootstrap'"),
    ]:
        outcome = run("infer", *arguments, "-o", cut, "--resume")
        assert outcome.status == 1 and cause in outcome.err


def test_a_folder_of_0_1_0_loads_whole(tmp_path):
    analysis = pn.read_results(STORED / "results-0.1.0")
    assert analysis.suggested_k == 1 and analysis.cross_validation.folds == 5
    pn.write_results(analysis, tmp_path)
    again = json.loads((tmp_path / "result.json").read_text())

    def holds(new, old):
        if isinstance(old, dict):
            return all(holds(new[key], value) for key, value in old.items() if key != "version")
        if isinstance(old, list):
            return len(new) == len(old) and all(
                any(holds(one, each) for one in new) for each in old
            )
        return new == old or (str(old)[:1] == "(" and net(new).same_topology(net(old)))

    assert holds(again, OLD) and (tmp_path / "report.html").exists()


def test_a_new_folder_loads_whole(run, tmp_path):
    arguments = "--outgroup", "Out", "-k", 2, "--bootstrap", 20, "--runs", 2, "--no-report"
    assert run("infer", *INPUT, *arguments, "--seed", 1, "-o", "first").status == 0
    pn.write_results(pn.read_results("first"), "second", report=False)
    for file in (tmp_path / "first").iterdir():
        if file.suffix != ".jsonl":
            assert (tmp_path / "second" / file.name).read_text() == file.read_text(), file.name


@pytest.mark.parametrize("text", ["", "{}", "[]", '{"format_version": 99, "version": "9"}'])
def test_other_folders_are_refused(tmp_path, text):
    (tmp_path / "result.json").write_text(text)
    with pytest.raises(pn.InputError, match="damaged|later version"):
        pn.read_results(tmp_path)

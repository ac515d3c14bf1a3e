import pytest

from phylonet_py import InputError, read_networks, read_phylonet_output
from tests.recorded import CASES


def test_results_come_with_their_scores_and_runs_on_request():
    path = CASES / "infer/dendroscope.out"
    results = read_phylonet_output(path)
    assert [saved.title for saved in results] == ["Inferred Network #1", "Inferred Network #2"]
    assert results[0].score == -112.18245728301129
    assert results[0].network.reticulations == 1
    runs = [saved for saved in read_phylonet_output(path, runs=True) if not saved.final]
    assert [saved.title for saved in runs] == ["run #1", "run #1", "run #2", "run #2"]
    assert (runs[0].score, runs[0].line) == (-114.31220926067888, 4)


@pytest.mark.parametrize(
    ("name", "commands", "last_score"),
    [
        ("infer/result-file.txt", [-1, -1], -112.75825272322534),
        ("commands/calgtprob-level1.out", [0, 1], -2.0173599864610043),
        ("commands/infernetwork_ml-bl-layout.out", [0], -3.2095504739126453),
        ("commands/infernetwork_ml_bootstrap-layout.out", [0], -23.132535513777547),
        ("commands/infernetwork_mp-layout.out", [0, 0], 5.0),
    ],
)
def test_the_layout_of_each_command(name, commands, last_score):
    results = read_phylonet_output(CASES / name)
    assert [saved.command for saved in results] == commands
    assert results[-1].score == last_score
    assert len(read_networks(CASES / name)) == len(commands)


def test_a_job_log_with_other_lines_in_it(tmp_path):
    path = tmp_path / "job.log"
    path.write_bytes(
        b"Loading java\r\nInferred Network #1:\r\n\r\n((A,B):1.0E-4,C);\r\n"
        b"Total log probability: -1.5E7\r\nInferred Network #2:\r\n((A,C),B);"
    )
    assert [saved.score for saved in read_phylonet_output(path)] == [-1.5e7, None]


def test_an_output_cut_short_names_the_line(tmp_path):
    (tmp_path / "cut").write_text("\nInferred Network #1:\n((A,B),")
    with pytest.raises(InputError, match=r"\[3,1\].*Unbalanced"):
        read_phylonet_output(tmp_path / "cut")
    with pytest.raises(InputError, match="no tree, network or finished PhyloNet result"):
        read_phylonet_output(CASES / "infer/result-file.out")

"""No output replaces an input, a log or another job's results."""

import os
import subprocess
import sys

import pytest

from phylonet_py import InputError
from phylonet_py.formats.files import exclusive_folder, refuse_overwriting, write_atomically


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_known_under_any_name(tmp_path, link):
    trees, other = tmp_path / "trees", tmp_path / "other"
    trees.touch()
    other.touch()
    link(trees, tmp_path / "result")
    refuse_overwriting([other, tmp_path / "new", os.devnull], [trees, os.devnull])
    with pytest.raises(InputError, match="result' would overwrite the input file '.*trees'"):
        refuse_overwriting([other, tmp_path / "result"], [tmp_path / "missing", trees])


@pytest.mark.parametrize("mode", ["ab", "wb"])
def test_a_redirected_descriptor_is_appended_to(tmp_path, mode):
    with open(tmp_path / "log", mode, buffering=0) as log:
        (tmp_path / "stdout").symlink_to(f"/dev/fd/{log.fileno()}")
        log.write(b"before ")
        write_atomically(tmp_path / "stdout", "result")
        log.write(b" after")
    assert (tmp_path / "log").read_text() == "before result after"


def test_a_folder_is_locked_until_its_job_dies(tmp_path):
    folder = tmp_path / "out"
    code = (
        "import sys; from phylonet_py.formats.files import exclusive_folder\n"
        "with exclusive_folder(sys.argv[1]): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, folder], **pipes) as job:
        job.stdout.readline()
        for _ in range(2):
            with pytest.raises(InputError, match="Another job"), exclusive_folder(folder):
                pass
        job.kill()
    with exclusive_folder(folder):
        (folder / "result").touch()
    assert os.listdir(folder) == ["result"]


def test_a_job_that_writes_nothing_leaves_nothing(tmp_path):
    with pytest.raises(KeyError), exclusive_folder(tmp_path / "new" / "out"):
        raise KeyError
    assert os.listdir(tmp_path) == []

from typing import NamedTuple

import pytest

from phylonet_py.cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty working directory."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capfd.readouterr())

    return run


@pytest.fixture
def run_nexus(run, tmp_path):
    """Writes a file of trees gt1, gt2, ..., named networks and commands, and runs it."""

    def run_nexus(commands, trees=(), *arguments, **networks):
        lines = ["#NEXUS", "BEGIN NETWORKS;"]
        lines += [f"Network {name} = {newick}" for name, newick in networks.items()]
        lines += ["END;", "BEGIN TREES;"]
        lines += [f"Tree gt{number} = {newick}" for number, newick in enumerate(trees, 1)]
        lines += ["END;", "BEGIN PHYLONET;", commands, "END;"]
        (tmp_path / "input.nex").write_text("\n".join(lines), encoding="utf-8")
        return run("input.nex", *arguments)

    return run_nexus

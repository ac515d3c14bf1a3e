"""Comparison with PhyloNet's recorded output."""

import re
from pathlib import Path

import pytest

from phylonet_py import Network
from phylonet_py.model.isomorphism import match_nodes

CASES = Path(__file__).parent / "cases"
NEWICK = re.compile(r"\(\S*\)\S*;")
REAL = re.compile(r"-?\d+\.\d+(?:E-?\d+)?")


def cases(*patterns):
    found = sorted(path for pattern in patterns for path in CASES.glob(f"{pattern}.nex"))
    assert found
    return pytest.mark.parametrize("case", found, ids=lambda path: path.stem)


def assert_same_network(ours, theirs):
    """As graphs, with their lengths and gammas."""
    twin = match_nodes(ours, theirs)
    assert twin is not None, (ours, theirs)
    numbers = {(edge.parent, edge.child): (edge.length, edge.gamma) for edge in theirs.edges}
    for edge in ours.edges:
        expected = numbers[twin[edge.parent], twin[edge.child]]
        for mine, recorded in zip((edge.length, edge.gamma), expected, strict=True):
            assert mine == (None if recorded is None else pytest.approx(recorded, rel=1e-9, abs=0))


def assert_same_output(ours, theirs):
    """Text exactly, networks as graphs, reals to 1e-9."""
    for mine, recorded in zip(NEWICK.findall(ours), NEWICK.findall(theirs), strict=True):
        assert_same_network(Network.from_newick(mine), Network.from_newick(recorded))
    ours, theirs = NEWICK.sub("NEWICK", ours), NEWICK.sub("NEWICK", theirs)
    assert REAL.sub("REAL", ours) == REAL.sub("REAL", theirs)
    expected = pytest.approx([float(real) for real in REAL.findall(theirs)], rel=1e-9)
    assert [float(real) for real in REAL.findall(ours)] == expected


def layout(text):
    """What is left of a random run without its networks and numbers."""
    return REAL.sub("REAL", NEWICK.sub("NEWICK", text))

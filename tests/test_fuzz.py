"""Damaged copies of the recorded cases give a result or a clean error.

PHYLONET_PY_FUZZ=N tries N fresh copies a test, in place of the few fixed ones.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import phylonet_py as pp
from phylonet_py.commands import call
from tests.recorded import CASES, NEWICK

EXAMPLES = int(os.environ.get("PHYLONET_PY_FUZZ", "0"))
fuzz = settings(
    max_examples=EXAMPLES or 150,
    derandomize=not EXAMPLES,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

SCRIPTS = [path.read_text() for path in sorted(CASES.glob("*/*.nex"))]
SCRIPTS = [text for text in SCRIPTS if len(text) < 3000]
OUTPUTS = [path.read_text() for path in sorted(CASES.glob("infer/*.out"))]
TREES = ["\n".join(NEWICK.findall(text)[:3]) for text in SCRIPTS]
MAPS = ["tip,species\na1,A\na2,A\nb1,B\n", "A:a1,a2\nB:b1\n", "<A:a1,a2; B:b1>", "A\ta1\nB\tb1\n"]

TOKEN = re.compile(r"\s+|[\w.#-]+|.", re.DOTALL)
ODD_TOKENS = [
    *"()[]{}<>,;:='\"#*\0\n\t é\ufeff",
    *["", "::", "()", "#H1", "#H2", "[&U]", "[&W 0]", "[&W 1e100]", "END;", "all", "A", "gt1-gt99"],
    *["0", "1", "-1", "0.5", "1e-320", "1e308", "1e999", "NaN", "9" * 20, "88/95"],
    *[f" -{switch} " for switch in ("u", "o", "po", "bl", "fs", "di", "x 0", "b 50", "h {A}")],
]


@st.composite
def damaged(draw, texts):
    """Most edits swap like for like, so that the text gets past the grammar."""
    tokens = TOKEN.findall(draw(st.sampled_from(texts))) or [""]
    rng = draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.integers(1, 3))):
        # The commands are at the end.
        place = len(tokens) - 1 - int(len(tokens) * rng.random() ** 2)
        alike = [t for t in tokens + ODD_TOKENS if kind_of(t) == kind_of(tokens[place])]
        stretch = "".join(tokens[place : place + rng.randint(1, 9)])
        odd = rng.choice(ODD_TOKENS)
        tokens[place] = rng.choice([*rng.choices(alike, k=5), odd, odd + tokens[place], stretch])
    return "".join(tokens)


def kind_of(token):
    return token[:1].isalpha(), token[-1:].isdigit(), token.strip()[:1] == "-", token.isspace()


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "damaged").write_bytes(text.encode())
        return tmp_path / "damaged"

    return saved


@fuzz
@given(text=damaged(TREES + SCRIPTS))
def test_gene_trees(saved, text):
    with suppress(pp.PhyloNetError):
        trees = pp.read_gene_trees(saved(text), keep_lengths=True)
        assert trees.to_newick() == [tree.to_newick() for tree in trees]
        pp.collapse(pp.root_on_outgroup(trees, trees.tips[::3]), 50).to_newick()


@fuzz
@given(text=damaged(TREES + OUTPUTS))
def test_networks(saved, text):
    try:
        networks = pp.read_networks(saved(text))
    except pp.PhyloNetError:
        return
    for network in networks:
        again = pp.Network.from_newick(network.to_newick())
        assert again.same_topology(network)
        assert again.to_newick() == network.to_newick()
        assert set(network.major_tree().taxa) == set(network.taxa)


@fuzz
@given(text=damaged(MAPS), tips=st.sampled_from([None, ["a1", "a2", "b1"]]))
def test_taxon_maps(saved, text, tips):
    with suppress(pp.PhyloNetError):
        assert all(pp.read_taxon_map(saved(text), tips))


@fuzz
@given(text=damaged(SCRIPTS))
def test_scripts(run, saved, monkeypatch, tmp_path, text):
    # A damaged command may name any path as its result file.
    monkeypatch.setattr(call, "can_write", lambda path: Path(path).resolve().parent == tmp_path)
    outcome = run(saved(text), 0.001, 1, "--time-limit", 0.2)
    assert outcome.status == 0 or outcome.err.startswith(("Error at [", "phylonet-py: "))
    assert "NaN" not in outcome.out or "NaN" in text

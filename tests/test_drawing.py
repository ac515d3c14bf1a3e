import itertools
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from phylonet_py import Network, draw
from phylonet_py.drawing.layout import crossings, lay_out
from phylonet_py.drawing.style import FigureStyle
from tests.generators import random_network

NETWORK = "(((C:1.0,(B:1.0)#H1:1.0::0.3):0.4,(#H1:1.0::0.7,A:1.0):0.5):0.7:98,D:1.0);"
AWKWARD = ['<b>&"x', "$a_b$", "=1+1", r"$\nosuch$"]


def svg_texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def texts(figure):
    return sorted(text.get_text() for text in figure.texts)


@pytest.mark.parametrize("seed", range(20))
def test_edges_point_right_and_branches_do_not_meet(seed):
    rng = random.Random(seed)
    network = random_network(rng, rng.randint(2, 12), rng.randint(0, 8))
    columns, rows, backbone, arrows, *_ = lay_out(network, FigureStyle())
    assert len(arrows) == network.reticulations
    assert all(columns[edge.parent] < columns[edge.child] for edge in network.edges)
    assert len({rows[leaf] for leaf in network.leaves}) == len(network.leaves)
    for first, second in itertools.combinations(backbone, 2):
        if rows[first.child] == rows[second.child]:
            left = max(columns[first.parent], columns[second.parent])
            assert left >= min(columns[first.child], columns[second.child])


def test_forks_turn_so_that_an_arrow_crosses_nothing():
    network = Network.from_newick("(((((A,#H1:::0.2),B),C),D),(E,(F,(G)#H1:::0.8)));")
    layout = lay_out(network, FigureStyle())
    rows = dict(zip(network.labels, layout.rows, strict=True))
    assert abs(rows["A"] - rows["G"]) == 1
    assert crossings(layout) == 0
    layout.rows[layout.arrows[0].child] = -1 if rows["G"] > rows["A"] else 99
    assert crossings(layout) > 0


@pytest.mark.parametrize(("taxa", "reticulations"), [(3, 9), (6, 2), (23, 6), (100, 10)])
def test_no_labels_overlap_or_leave_the_figure(taxa, reticulations):
    network = random_network(random.Random(taxa), taxa, reticulations)
    network = Network(network.labels, [edge._replace(support=100) for edge in network.edges])
    figure = draw(network, lengths=True)
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [text.get_window_extent(renderer) for text in figure.texts]
    assert sum("(100)" in text for text in texts(figure)) == reticulations
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_stand_in_lengths_are_not_shown():
    network = Network.from_newick(NETWORK)
    assert texts(draw(network)) == ["0.30", "98", *"ABCD"]
    assert texts(draw(network, lengths=True)) == ["0.30", "0.40", "0.50", "0.70", "98", *"ABCD"]
    assert "0.30?" in texts(draw(network, uncertain=network.hybrids))


@pytest.mark.parametrize("newick", ["A;", "(A,B,C,D);", "((A)#H1,#H1);", "((A,B)#H1,#H1,(#H1,C));"])
def test_odd_shapes_are_drawn(newick):
    network = Network.from_newick(newick)
    assert sorted(svg_texts(network._repr_svg_())) == sorted(network.taxa)


def test_names_stay_text_whatever_the_users_settings(tmp_path):
    network = Network.from_newick("(" + ",".join(f"'{name}'" for name in AWKWARD) + ");")
    with matplotlib.rc_context({"text.usetex": True}):
        draw(network, tmp_path / "n.svg")
        draw(network, tmp_path / "n.pdf")
    assert sorted(svg_texts((tmp_path / "n.svg").read_bytes())) == sorted(AWKWARD)
    assert b"/CIDFontType2" in (tmp_path / "n.pdf").read_bytes()


def test_command(run, tmp_path):
    (tmp_path / "n.nwk").write_text(f"(X,Y);\n{NETWORK}\n")
    first = run("draw", "n.nwk")
    assert svg_texts(first.out) == ["X", "Y"] and "first of 2" in first.err
    assert run("draw", "n.nwk", "-n", 2, "-o", "n.PNG").status == 0
    assert (tmp_path / "n.PNG").read_bytes().startswith(b"\x89PNG")
    assert run("draw", "n.nwk", "--export", "Dendroscope").out == "(X,Y);\n"


def test_command_reads_a_saved_phylonet_output(run):
    saved = Path(__file__).parent / "cases/infer/dendroscope.out"
    shown = re.search(r"Dendroscope : (.*)", saved.read_text())[1]
    exported = run("draw", saved, "--export", "dendroscope").out
    assert exported == "(((D,#H1),((B,(C)#H1),A)),E);\n"
    assert Network.from_newick(exported).same_topology(Network.from_newick(shown))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-n", 2], "from 1 to 1"),
        (["-o", "n.jpg"], ".svg, .pdf or .png"),
        (["-o", "absent/n.svg"], "No such file"),
        (["--export", "icytree", "-o", "n.nwk"], "overwrite the input"),
    ],
)
def test_command_refuses(run, tmp_path, arguments, message):
    (tmp_path / "n.nwk").write_text(NETWORK)
    outcome = run("draw", "n.nwk", *arguments)
    assert outcome.status == 1 and message in outcome.err

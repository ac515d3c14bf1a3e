import itertools
import random
import threading

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection

from phylonet_py import InputError, Network, draw
from phylonet_py.drawing.figures import render
from phylonet_py.drawing.layout import tip_order
from phylonet_py.drawing.style import FigureStyle
from phylonet_py.drawing.wording import name_runs
from phylonet_py.formats.tip_tables import read_tip_list, read_tip_names
from phylonet_py.networks.clades import fork_clades
from phylonet_py.networks.marks import Mark, marked
from tests.generators import random_network
from tests.test_drawing import svg_texts, texts

NEWICK = "((((A,B),C),((D,#H1:::0.3),(E,((F,G))#H1:::0.7))),O);"
NETWORK = Network.from_newick(NEWICK)
ARROW_MARKS = list(Mark)[:4]


def from_the_top(figure):
    names = [text for text in figure.texts if text.get_color() == "black"]
    return [text.get_text() for text in sorted(names, key=lambda text: text.get_position()[1])]


def inversions(tips, wanted):
    return sum(wanted.index(a) > wanted.index(b) for a, b in itertools.combinations(tips, 2))


def rotations(tree, node=0):
    if not tree.edges_below[node]:
        return [(tree.labels[node],)]
    parts = itertools.product(*(rotations(tree, edge.child) for edge in tree.edges_below[node]))
    return [order for first, second in parts for order in (first + second, second + first)]


@pytest.mark.parametrize("seed", range(10))
def test_the_tip_order_is_the_closest_that_the_topology_allows(seed):
    rng = random.Random(seed)
    network = random_network(rng, 7, seed % 4)
    wanted = rng.sample(network.taxa, 7)
    style = FigureStyle(tip_order=wanted)
    order = tip_order(network, style)
    least = min(inversions(tips, wanted) for tips in rotations(network.major_tree()))
    assert inversions(order, wanted) == least
    assert tuple(from_the_top(draw(network, style=style))) == order
    own = tip_order(network)
    assert tip_order(network.major_tree(), FigureStyle(tip_order=own)) == own


@pytest.mark.parametrize("outgroup", ["O", "A", "D", "FG"])
def test_the_outgroup_is_at_the_bottom(outgroup):
    order = from_the_top(draw(NETWORK, style=FigureStyle(outgroup=list(outgroup))))
    assert set(order[-len(outgroup) :]) == set(outgroup)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Homo_sapiens", "*Homo sapiens*"),
        ("S. paradoxus CBS 432 wild", "*S. paradoxus* CBS 432 wild"),
        ("Poa annua L. var. aquatica", "*Poa annua* L. var. *aquatica*"),
        ("Carex sp. nov.", "*Carex* sp. nov."),
        ("Mentha × piperita", "*Mentha* × *piperita*"),
    ],
)
def test_only_latin_names_are_italic(name, expected):
    runs = name_runs(name, FigureStyle(italic=True))
    assert " ".join(f"*{text}*" if italic else text for text, italic in runs) == expected


def test_triangles_hide_no_arrow_and_no_other_taxon():
    def names(**triangles):
        return sorted(from_the_top(draw(NETWORK, style=FigureStyle(triangles=triangles))))

    assert names(X=[*"ABC"], Y=[*"FG"]) == [*"DEO", "X (3)", "Y (2)"]
    assert names(X=[*"ABO"]) == [*"CDEFGO", "X (2 of 3)"]
    assert names(X=[*"DEFG"]) == [*"ABCDEO", "X (2 of 4)"]
    whole = draw(Network.from_newick("(A,B);"), style=FigureStyle(triangles={"X": ["A", "B"]}))
    assert texts(whole) == ["X (2)"]


def test_short_names_stand_beside_their_nodes():
    names = {("A", "B"): "C1", ("F", "G"): "C2", ("D", "E"): "C3", ("A", "E"): "none"}
    figure = draw(NETWORK, clade_names=names)
    y = {text.get_text(): text.get_position()[1] for text in figure.texts}
    assert set(y) == {*NETWORK.taxa, "0.30", "C1", "C2", "C3+C2"}
    assert abs(y["C1"] - (y["A"] + y["B"]) / 2) < 6


def crowded_network(seed):
    rng = random.Random(seed)
    network = random_network(rng, (3, 6, 23)[seed % 3], 1 + seed % 5)
    network = Network(network.labels, [edge._replace(support=100) for edge in network.edges])
    marks = {node: rng.sample(ARROW_MARKS, rng.randint(0, 4)) for node in network.hybrids}
    return marked(network, marks | {0: [Mark.UNDETERMINED_ROOT], 1: [Mark.IMPOSED]})


@pytest.mark.parametrize("seed", range(15))
def test_no_line_crosses_a_text(seed):
    network = crowded_network(seed)
    style = FigureStyle(width=85 if seed % 2 else None, italic=True)
    names = {clade: f"C{node}" for node, clade in fork_clades(network).items()}
    figure = draw(network, style=style, lengths=seed < 6, clade_names=names)
    figure.set_dpi(300)
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [text.get_window_extent(renderer) for text in figure.texts]
    for lines in figure.artists:
        filled = isinstance(lines, PolyCollection)
        for path in map(lines.get_transform().transform_path, lines.get_paths()):
            assert not any(path.intersects_bbox(box, filled) for box in boxes)
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


@pytest.mark.parametrize("width", [57, 85, 170])
def test_the_width_is_met(width):
    figure = draw(NETWORK, style=FigureStyle(width=width, labels={"A": "Apis mellifera"}))
    assert figure.get_figwidth() * 25.4 == pytest.approx(width)


def test_text_stays_legible_where_the_width_cannot_be_met(caplog):
    figure = draw(NETWORK, style=FigureStyle(width=30, labels={"A": "A long name " * 3}))
    assert min(text.get_size() for text in figure.texts) > 5
    assert f"is {np.ceil(figure.get_figwidth() * 25.4):.0f} mm wide" in caplog.text


def test_each_mark_has_its_key_and_its_own_look_in_greyscale(run, tmp_path):
    places = dict.fromkeys(ARROW_MARKS, NETWORK.hybrids[0])
    places |= {Mark.UNDETERMINED_ROOT: 0, Mark.IMPOSED: 1}
    plain = set(texts(draw(NETWORK)))
    keys, pictures = set(), []
    for marks in ({}, *({node: [mark]} for mark, node in places.items())):
        network = marked(NETWORK, marks)
        (tmp_path / "n.nwk").write_text(network.to_newick())
        added = set(svg_texts(run("draw", "n.nwk").out)) - plain - {"?", "0.30?"}
        assert len(added) == len(marks)
        keys |= added
        canvas = FigureCanvasAgg(draw(network, style=FigureStyle(width=85)))
        canvas.draw()
        grey = np.asarray(canvas.buffer_rgba())[..., :3].mean(axis=2)
        pictures.append(grey[: len(pictures[0])] if pictures else grey)
    assert len(keys) == len(Mark)
    assert all((abs(a - b) > 80).sum() > 10 for a, b in itertools.combinations(pictures, 2))


def test_threads_leave_matplotlibs_settings_alone():
    pictures = []

    def work():
        pictures.extend(render(draw(NETWORK), "svg") for _ in range(4))

    with matplotlib.rc_context({"font.size": 31, "svg.fonttype": "path"}):
        before = matplotlib.rcParams.copy()
        threads = [threading.Thread(target=work) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    assert pictures == [render(draw(NETWORK), "svg")] * 16


@pytest.mark.parametrize(
    "text",
    [
        "A\tApis mellifera, wild\nB\tBombus\n",
        '\ufeffTip,Name\r\nA,"Apis mellifera, wild"\r\n,\r\nB,Bombus\r\n',
        "Bees;\ntaxon;printed name\nA; Apis mellifera, wild\nB;Bombus\n",
        'tip,name,remark\nA,"Apis mellifera, wild",checked\nB,Bombus\n',
        "A   Apis mellifera, wild\nB   Bombus",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "t").write_bytes(text.encode())
    assert read_tip_names(tmp_path / "t") == {"A": "Apis mellifera, wild", "B": "Bombus"}
    if "   " not in text:
        assert read_tip_list(tmp_path / "t") == ("A", "B")


def test_command(run, tmp_path):
    files = {"n": NEWICK, "l": "O,Apis mellifera\nd,typo\n", "o": "O\nA\nD\n", "t": "F,X\nG,X\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    outcome = run("draw", "n", "--labels", "l", "--tip-order", "o", "--triangles", "t", "--italic")
    assert {"Apis mellifera", "X (2)"} < set(svg_texts(outcome.out)) and "italic" in outcome.out
    assert "Did you mean 'D'?" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "text", "message"),
    [
        (["--labels", "t"], "Apis,A\nBombus,B\n", "No tip in the figure's labels"),
        (["--labels", "t"], "A,x\nA,y\n", "already has another name"),
        (["--labels", "t"], "A,x,y\nB,x,y\n", "a tip and one name"),
        (["--labels", "t"], "A\nB\n", "needs two columns"),
        (["--tip-order", "t"], "A\nB\nA\n", "twice in the tip order"),
        (["--tip-order", "t"], "A,B,C\n", "one tip a line"),
        (["--tip-order", "t", "-o", "t"], "A\nB\n", "overwrite the input"),
        (["--outgroup", "o"], "", "Did you mean 'O'?"),
        (["--width", "3.3"], "", "millimetres"),
        (["--italic", "--export", "icytree"], "", "writes no figure"),
    ],
)
def test_command_refuses(run, tmp_path, arguments, text, message):
    (tmp_path / "n").write_text(NEWICK)
    (tmp_path / "t").write_text(text)
    outcome = run("draw", "n", *arguments)
    assert outcome.status == 1 and message in outcome.err


def test_a_string_is_no_list_of_tips():
    with pytest.raises(InputError, match="list of tips"):
        FigureStyle(outgroup="Out")


@pytest.mark.parametrize("name", ["Apis", "Пчела"])
def test_a_pdf_embeds_its_fonts_and_leaves_the_figure_as_it_was(name, caplog):
    figure = draw(NETWORK, style=FigureStyle(labels={"A": name}, italic=True))
    svg, pdf = render(figure, "svg"), render(figure, "pdf")
    assert pdf.count(b"/FontFile2") == pdf.count(b"/CIDFontType2") > 1
    assert b"DejaVuSans-Oblique" in pdf
    assert (render(figure, "svg"), render(figure, "pdf")) == (svg, pdf)
    assert not caplog.text


def test_letters_that_the_font_lacks_are_named(caplog):
    render(draw(NETWORK, style=FigureStyle(labels={"A": "蜂"})), "pdf")
    assert "lacks 蜂" in caplog.text


def test_a_deep_tree_with_supports_and_long_names_fits_a_column():
    ladder = "(" * 13 + "Saccharomyces_cerevisiae" + "".join(f",t{n})100" for n in range(13))
    figure = draw(Network.from_newick(ladder + ";"), style=FigureStyle(width=85, italic=True))
    assert figure.get_figwidth() * 25.4 == pytest.approx(85)
    assert texts(figure).count("100") == 12


def test_lengths_find_room_under_an_arrow_that_runs_along_their_edges():
    chain = "(" * 12 + "(A)#H1:2::0.7" + "):2" * 12
    figure = draw(Network.from_newick(f"({chain},#H1:2::0.3);"), lengths=True)
    assert texts(figure).count("2.00") == 13

import pytest

from phylonet_py import InputError, read_taxon_map

TIPS = ["a1", "a2", "b1", "C"]
CLEAN = {"A": ["a1", "a2"], "B": ["b1"], "C": ["C"]}


@pytest.fixture
def read(tmp_path):
    def read(text, tips=TIPS):
        (tmp_path / "map.txt").write_bytes(text.encode())
        return read_taxon_map(tmp_path / "map.txt", tips)

    return read


@pytest.mark.parametrize("tips", [TIPS, None], ids=["tips", "alone"])
@pytest.mark.parametrize(
    "text",
    [
        "a1\tA\na2\tA\nb1\tB\nC\tC\n",
        "A\ta1\nA\ta2\nB\tb1\nC\tC",
        "a1 A\n  a2    A \nb1 B\nC C\n",
        "a1,A\na2, A\nb1 ,B\nC,C\n",
        "\ufeffa1;A\r\na2;A\r\n\r\n;\r\nb1;B\r\nC;C\r\n",
        "a1|A\ra2|A\rb1|B\rC|C\r",
        'sep=,\n"Sample ID","Species"\n"a1","A"\n"a2","A"\n"b1","B"\n"C","C"\n',
        "My samples,\n,\nspecies,individual\nA,a1\nA,a2\nB,b1\nC,C\n",
        "# a note\n,a1,A,,\n,a2,A,,\n,b1,B,,\n,C,C,,\n",
        "site\tsample\ttaxon\nhill\ta1\tA\n\ta2\tA\nlake\tb1\tB\nlake\tC\tC\n",
        "tip,species\na1,A\na2,A\ntip,species\nb1,B\nC,C\n",
        "A:a1,a2\nB:b1\nC:C\n",
        "A : 'a1', a2,\n\nB: b1\nC:C\n",
        "A\ta1,a2\nB\tb1\nC\tC\n",
        "<A:a1,a2;\n B:b1; C:C>\n",
    ],
)
def test_every_form_gives_the_same_map(read, text, tips):
    assert read(text, tips) == CLEAN


def test_tips_decide_the_order_where_nothing_repeats(read):
    assert read("x,X\ny,Y\n", ["x", "y"]) == {"X": ["x"], "Y": ["y"]}
    assert read("x,X\ny,Y\n", ["X", "Y"]) == {"x": ["X"], "y": ["Y"]}
    assert read("x:X\ny:Y\n", ["x", "y"]) == {"X": ["x"], "Y": ["y"]}


def test_names_keep_spaces_and_compose_accents(read):
    text = "ind 1\tAus cafe\N{COMBINING ACUTE ACCENT}\nind, 2\tAus café\n"
    assert read(text, ["ind 1", "ind, 2"]) == {"Aus café": ["ind 1", "ind, 2"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,X\ny,Y\n", "Cannot tell which column.*No name in it is a tip"),
        ("a1,A\na2\nb1,B\n", r"\[2,1\].*found 'a2'"),
        ("a1,\na2,A\nb1,B\n", r"\[1,1\].*found 'a1'"),
        ("a1 Aus bus\na2 Aus bus\n", "found 'a1', 'Aus', 'bus'"),
        ("tip,site,year\na1,hill,1\n", "Head them"),
        ("a1,A\na1,B\nb1,B\n", "'a1' is listed under both 'A' and 'B'"),
        ("\n\n", "is empty"),
        ("tip,species\n", "is empty"),
    ],
)
def test_a_doubtful_map_is_refused_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)

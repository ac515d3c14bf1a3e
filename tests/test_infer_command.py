import csv
import gzip
import hashlib
import json
import re
import shutil
import subprocess
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

import phylonet_py as pn

TRUTH = "((((A:1,(B:1)#H1:0::0.65):1,E:1):1,((C:1,#H1:0::0.35):1,D:1):1):3,Out:1);"
AWKWARD = {"A": '<b>&"x', "B": "=1+1", "C": "$a_b$", "D": "</svg><script>fail()</script>"}
QUICK = ("--runs", 1, "--seed", 1, "--no-report", "--out", "out")


def simulated(names=None, count=300):
    network = pn.Network.from_newick(TRUTH)
    network = pn.Network([(names or {}).get(n, n) for n in network.labels], network.edges)
    return pn.simulate_gene_trees(network, count, seed=1)


@pytest.fixture
def genes(tmp_path):
    path = tmp_path / "genes.tre"
    path.write_text("\n".join(simulated().to_newick()))
    return path


def result_in(tmp_path):
    return json.loads((tmp_path / "out/result.json").read_text())


def rows_of(path):
    with open(path, newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def test_the_folder(run, genes, tmp_path):
    outcome = run("infer", genes, "--outgroup", "Out", "-k", 2, "--bootstrap", 5, *QUICK)
    assert outcome.status == 0 and "support 1 reticulation." in outcome.out
    result = result_in(tmp_path)
    assert (result["suggested_k"], result["seed"], result["finished"]) == (1, 1, True)
    assert result["inputs"][0]["sha256"] == hashlib.sha256(genes.read_bytes()).hexdigest()
    networks = pn.read_networks(tmp_path / "out/networks.nwk")
    scores = rows_of(tmp_path / "out/scores.tsv")
    assert networks[1].same_topology(pn.Network.from_newick(TRUTH))
    rooted = pn.root_on_outgroup(pn.read_gene_trees(genes), ["Out"])
    for network, entry, row in zip(networks, result["networks"], scores, strict=True):
        assert entry["newick"] == network.to_newick()
        assert entry["reticulations"] == network.reticulations
        assert entry["score"] == float(row["score"]) == pytest.approx(pn.score(network, rooted))
        assert {"Out"} in [network.taxa_below[edge.child] for edge in network.edges_below[0]]
    assert result["networks"][1]["hybrids"][0]["hybrid"] == ["B"]


def test_files_map_subset_and_collapse(run, tmp_path):
    (tmp_path / "1.tre").write_text("((a1,b)99,(c,x)99,(o,a2)5);" * 3)
    (tmp_path / "2.tre.gz").write_bytes(gzip.compress(b"((a1,c)5,b,(o,x)99);" * 9))
    (tmp_path / "map.txt").write_text("A:a1,a2\nB:b\nC:c\nO:o\nX:x\n")
    inputs = ("1.tre", "2.tre.gz", "--map", "map.txt", "--taxa", "A,B,C", "--outgroup", "O")
    for options, pair in (((), {"A", "C"}), (("--collapse", 50, "--force"), {"A", "B"})):
        assert run("infer", *inputs, "-k", 0, *options, *QUICK).status == 0
        (tree,) = pn.read_networks(tmp_path / "out/networks.nwk")
        assert sorted(tree.taxa) == ["A", "B", "C", "O"] and pair in tree.taxa_below
    assert len(result_in(tmp_path)["inputs"]) == 3


def test_unrooted_trees_need_a_root_for_the_pseudo_method(run, tmp_path):
    (tmp_path / "genes.tre").write_text("((A,B),C,D);" * 3)
    (tmp_path / "species.tre").write_text("(A,(B,(C,D)));")
    outcome = run("infer", "genes.tre", "--method", "pseudo", *QUICK)
    assert outcome.status == 1 and "--outgroup" in outcome.err
    assert not (tmp_path / "out").exists()
    assert "too few" in run("infer", "genes.tre", "--root-on", "species.tre", *QUICK).err
    result = result_in(tmp_path)
    tree = pn.Network.from_newick(result["networks"][0]["newick"])
    assert result["suggested_k"] is None and {"B", "C", "D"} in tree.taxa_below


def test_only_force_replaces_a_result_and_only_our_files(run, genes, tmp_path):
    run("infer", genes, "-k", 1, *QUICK)
    (tmp_path / "out/notes.txt").write_text("mine")
    before = result_in(tmp_path)
    refused = run("infer", genes, "-k", 0, *QUICK)
    assert refused.status == 1 and "--force" in refused.err
    assert run("infer", genes, "--outgroup", "Absent", "--force", *QUICK).status == 1
    assert result_in(tmp_path) == before
    assert run("infer", genes, "-k", 0, "--force", *QUICK).status == 0
    assert (tmp_path / "out/notes.txt").exists()
    assert not (tmp_path / "out/reticulations.tsv").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("-k", 10**9), "limit is 100"),
        (("-k", -1), "zero or more"),
        (("--folds", 1), "2 to 300 folds"),
        (("--bootstrap", -5), "replicates"),
        (("--bootstrap", 10**9), "replicates"),
        (("--runs", 0), "at least one run"),
        (("--max-length", "nan"), "longest branch"),
        (("--threads", 0), "at least one thread"),
        (("--burnin", 25), "such as 0.25"),
        (("--taxa", "A,B"), "three species"),
        (("--out", "genes.tre"), "need a folder"),
        (("--scheduler", "nonsense://127.0.0.1"), "Dask scheduler"),
    ],
)
def test_bad_options_are_refused_before_any_work(run, genes, tmp_path, options, message):
    outcome = run("infer", genes, *QUICK, *options)
    assert outcome.status == 1 and message in outcome.err and outcome.err.count("\n") == 1
    assert not (tmp_path / "out").exists()


@pytest.fixture(scope="module")
def awkward_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    pn.write_results(pn.analyze(simulated(AWKWARD), 1, bootstrap=3, runs=1, seed=1), folder)
    return folder


def test_names_stay_text(awkward_folder):
    svg = ElementTree.parse(awkward_folder / "network-k1.svg")
    assert {text.text for text in svg.findall(".//{*}text")} >= set(AWKWARD.values())
    assert (awkward_folder / "network-k1.pdf").read_bytes().startswith(b"%PDF")
    taxa = {row["taxon"] for row in rows_of(awkward_folder / "taxon-fit.tsv")}
    assert taxa >= {'<b>&"x', "'=1+1", "$a_b$"}
    assert rows_of(awkward_folder / "reticulations.tsv")[0]["hybrid"] == "'=1+1"
    page = (awkward_folder / "report.html").read_text()
    assert "<b>" not in page and "<script" not in page
    assert not re.search(r'(src|href)="(?!#)', page)


PROBE = """<script>
const texts = [...document.querySelector("svg").querySelectorAll("text")];
const boxes = texts.map(text => text.getBoundingClientRect());
const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
document.title = encodeURIComponent(JSON.stringify({
  labels: texts.filter((_, place) => boxes[place].width > 0).map(text => text.textContent),
  cells: [...document.querySelectorAll("td")].map(cell => cell.textContent),
  overlaps: boxes.filter(a => boxes.some(b => a !== b && meet(a, b))).length,
  injected: document.querySelectorAll("b, script").length - 1,
}));
</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_report_in_a_browser(awkward_folder, tmp_path):
    page = tmp_path / "probed.html"
    page.write_text((awkward_folder / "report.html").read_text() + PROBE)
    # Chromium's sandbox cannot start as root, which is how containers run it.
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    # The browser hangs on the sanitizer runtime that `make sanitize` preloads.
    browser = ["env", "-u", "LD_PRELOAD", "chromium"]
    command = [*browser, *options, f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(unquote(re.search("<title>(.*?)</title>", shown)[1]))
    assert set(seen["labels"]) & set(seen["cells"]) >= set(AWKWARD.values())
    assert seen["overlaps"] == seen["injected"] == 0

"""The manual's examples run, its links resolve and its references are complete.

Each page's fenced `sh`, `python` and `nexus` blocks run in order, in one folder that holds
`nexus_examples` and invented files under the names that the pages use. A `text` block is output
of the block before it, compared without its decimal numbers. A comment after `print(...)` is
exactly what that prints. A shell line is left out if CANNOT_RUN matches it, and a whole block if it
is a SLURM script.
"""

import contextlib
import dataclasses
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import phylonet_py as pn
from phylonet_py.cli.options import SUBCOMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# These install, build, run benchmarks or need Java PhyloNet.
CANNOT_RUN = re.compile(r"^(pip|make|python -m benchmarks) |--jar ")
# Its commands build and test the checkout itself.
FOR_DEVELOPERS = "development.md"
NETWORK = "(((A:1,((B:1,C:1):1)#H1:1::0.7):2,(#H1:1::0.3,D:1):2):3,Out:1);"


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def examples(page):
    blocks = FENCE.findall(text_of(page)) if page.name != FOR_DEVELOPERS else []
    return [(kind, code) for kind, code in blocks if kind and "#SBATCH" not in code]


@pytest.fixture
def user_files(run, tmp_path):
    shutil.copytree(ROOT / "nexus_examples", tmp_path / "nexus_examples")
    shutil.copy(ROOT / "nexus_examples/one_hybrid.nex", "run.nex")
    trees = pn.simulate_gene_trees(pn.Network.from_newick(NETWORK), 100, seed=1)
    output = run("run.nex", 0.001, 1).out
    for name, content in {
        "genes.treefile": "\n".join(trees.to_newick()),
        "network.nwk": NETWORK,
        "run.log": output,
        "phylonet-output.txt": output,
    }.items():
        Path(name).write_text(content, encoding="utf-8")


def run_shell(code):
    program = f'phylonet-py() {{ {shlex.quote(sys.executable)} -m phylonet_py "$@"; }}'
    lines = [line for line in code.splitlines() if not CANNOT_RUN.search(line)]
    done = subprocess.run(
        ["bash", "-e", "-c", "\n".join([program, *lines])],
        env=os.environ | {"PYTHONPATH": str(Path(pn.__file__).parents[1])},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, code + done.stderr
    return done.stdout


def run_python(code):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        exec(code, {})
    for promised in re.findall(r"^print\(.*\)  # (.*)", code, re.MULTILINE):
        assert promised in out.getvalue().splitlines(), code
    return out.getvalue()


def run_nexus_text(code):
    Path("example.nex").write_text(code, encoding="utf-8")
    return run_shell("phylonet-py example.nex")


def without_decimals(text):
    return " ".join(re.sub(r"-?\d+\.\d+", "#", text).split())


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_examples_run_and_print_what_the_page_shows(page, user_files):
    runners = {"sh": run_shell, "python": run_python, "nexus": run_nexus_text}
    printed = ""
    for kind, code in examples(page):
        if kind == "text":
            assert without_decimals(code) in without_decimals(printed)
        else:
            printed = runners[kind](code)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    prose = re.sub(r"`[^`]*`|^    .*", "", FENCE.sub("", text_of(page)), flags=re.MULTILINE)
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in link]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_links_every_page():
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= set(links("README.md"))


def test_the_python_reference_has_every_public_name_and_search_setting():
    named = set(re.findall(r"`(\w+)[`(]", text_of("docs/python.md")))
    settings = {field.name for field in dataclasses.fields(pn.SearchSettings)}
    assert {*pn.__all__, *settings} - named == set()


@pytest.mark.parametrize("command", ["", *SUBCOMMANDS])
def test_every_option_is_on_the_page_of_its_command(run, command):
    name = {"": "commands", "infer": "workflow", "compare": "workflow", "draw": "drawing"}.get(
        command, command
    )
    option = re.compile(r"--[a-z][a-z-]+")
    offered = set(option.findall(run(*command.split(), "--help").out.split("\noptions:")[1]))
    assert offered - set(option.findall(text_of(f"docs/{name}.md"))) <= {"--help"}

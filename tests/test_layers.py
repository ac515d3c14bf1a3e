"""Imports run one way, counting those inside functions and those of the kernels."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = """
    version tuning errors limits _core.support _core.trees model _core.network _core.fitting
    _core.triples _core.likelihood _core.subsets _core.parsimony _core.search _core.sampling formats
    networks drawing execution data criteria search checkpoints sampling resampling analysis
    report commands conveniences api cli __main__ __init__
""".split()  # noqa: SIM905
IMPORT = re.compile(r"^\s*from phylonet_py([\w.]*) c?import (\([^)]*\)|.*)", re.MULTILINE)


def sources():
    for path in (ROOT / "phylonet_py").rglob("*.py"):
        if path.name != "__init__.py" or path.parent.name == "phylonet_py":
            yield ".".join(path.relative_to(ROOT).with_suffix("").parts[1:]), path
    for path in (ROOT / "csrc").glob("*/*.p[xy][dx]"):
        yield f"_core.{path.parent.name}.{path.stem}", path


def imports():
    graph = {module: set() for module, _ in sources()}
    for module, path in sources():
        text = path.read_text(encoding="utf-8")
        assert not re.search(r"^\s*(from \.|c?import phylonet_py)", text, re.MULTILINE), path
        for package, names in IMPORT.findall(text):
            for name in re.findall(r"\w+|\*", names):
                inside = f"{package}.{name}"[1:]
                graph[module].add(inside if inside in graph else package[1:] or "__init__")
    return graph


def layer_of(module):
    (place,) = (place for place, name in enumerate(LAYERS) if f"{module}.".startswith(f"{name}."))
    return place


def test_the_graph_holds_lazy_imports_and_cimports():
    graph = imports()
    assert "commands.runner" in graph["cli.script"]
    assert {"model.network", "_core.support.arena"} <= graph["_core.network.net"]


def test_each_layer_imports_only_from_those_before_it():
    backwards = [
        f"{module} imports {name}"
        for module, names in imports().items()
        for name in names
        if layer_of(name) > layer_of(module)
    ]
    assert not backwards


def test_no_module_imports_itself_through_others():
    graph = imports()
    assert set(TopologicalSorter(graph).static_order()) == set(graph)

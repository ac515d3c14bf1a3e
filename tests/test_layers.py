"""Each folder of the package imports only from those before it."""

import ast
from pathlib import Path

import phylonet_py

LAYERS = [
    "model",
    "formats",
    "prepare",
    "criteria",
    "search",
    "analysis",
    "report",
    "commands",
    "api",
    "cli",
]
PACKAGE = Path(phylonet_py.__file__).parent


def imported_names(path):
    module = ast.parse(path.read_text(encoding="utf-8"))
    # Convenience methods of the model may import what they need when they are called.
    for node in module.body if path.parent.name == "model" else ast.walk(module):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    folders = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    assert folders - set(LAYERS) == {"_core"}
    backwards = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for place, layer in enumerate(LAYERS)
        for path in (PACKAGE / layer).glob("*.py")
        for name in imported_names(path)
        for later in LAYERS[place + 1 :]
        if f"{name}.".startswith(f"phylonet_py.{later}.")
    ]
    assert not backwards

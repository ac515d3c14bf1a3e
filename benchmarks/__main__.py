"""python -m benchmarks [SUITE ...]: times phylonet-py beside other programs and releases."""

import argparse
import compileall
import platform
import time
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import phylonet_py
from benchmarks.arguments import existing
from benchmarks.bench import Bench
from benchmarks.inputs import Inputs
from benchmarks.pages import DOCS, write_section
from benchmarks.phylonet import PhyloNet
from benchmarks.release import Release
from benchmarks.store import DEFAULT_FOLDER, Store, machine

# Each is a module of benchmarks.suites.
SUITES = (
    "inference",
    "release",
    "large",
    "quality",
    "real",
    "api",
    "threads",
    "scaling",
    "likelihood",
    "set_lists",
    "companions",
    "bootstrap",
)
ONLY_PRINTED = ("api", "real", "scaling", "set_lists")
_PLACEHOLDERS = {
    "jar": "PhyloNet.jar",
    "release": "OLD_PYTHON",
    "phynetpy": "PYTHON",
    "sets": "SETS",
    "real": "REAL",
}


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parse(arguments)
    # As an installation would, or PYTHONDONTWRITEBYTECODE makes each start compile the source.
    compileall.compile_dir(Path(phylonet_py.__file__).parent, quiet=1)
    store = Store(options.store)
    bench = Bench(
        Inputs(options.seed, store, options.sets, options.real),
        PhyloNet(options.jar, store, options.slow),
        options.phynetpy,
        options.quick,
        options.release and Release(options.release),
    )
    for name in options.suites or SUITES:
        began = time.perf_counter()
        parts = list(import_module(f"benchmarks.suites.{name}").run(bench))
        took = time.perf_counter() - began
        setting = f"{machine()}, Python {platform.python_version()}"
        text = "\n\n".join([*parts, f"`{_command(name, options)}` ({took:.0f} s; {setting})"])
        print(f"## {name}\n\n{text}\n", flush=True)
        if options.write and name not in ONLY_PRINTED:
            write_section(options.write, name, text)


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)} (default: all)")
    add("--jar", type=existing, help="PhyloNet's jar; without it only stored results are shown")
    add("--slow", action="store_true", help="also make PhyloNet's runs of minutes and hours")
    add("--release", type=existing, metavar="PYTHON", help="a Python with an earlier phylonet-py")
    add("--phynetpy", type=existing, metavar="PYTHON", help="a Python that has PhyNetPy 0.6")
    add("--sets", type=existing, help="a folder of nNhH.nex and nNhH.true.nwk (default: simulate)")
    add("--real", type=existing, help="a folder with the real sets anywhere below it")
    add("--seed", type=int, default=1, help="for simulations and searches (default: 1)")
    add("--store", type=Path, default=DEFAULT_FOLDER, help="keeps PhyloNet's results and inputs")
    add("--quick", action="store_true", help="the smallest sizes, to see that the suites run")
    page = DOCS / "performance.md"
    add("--write", nargs="?", type=existing, const=page, metavar="PAGE", help="update the manual")
    options = parser.parse_args(arguments)
    if unknown := sorted(set(options.suites) - set(SUITES)):
        parser.error(f"no suite {unknown[0]}; choose from {', '.join(SUITES)}")
    return options


def _command(suite: str, options: argparse.Namespace) -> str:
    """The command that repeats one suite, without the paths of this machine."""
    words = ["python -m benchmarks", suite, f"--seed {options.seed}"]
    words += [f"--{name} {word}" for name, word in _PLACEHOLDERS.items() if getattr(options, name)]
    words += [f"--{name}" for name in ("slow", "quick") if getattr(options, name)]
    return " ".join(words)


if __name__ == "__main__":
    main()

"""python -m benchmarks.validation [PART ...]: rewrites the results in docs/validation.md."""

import argparse
from collections.abc import Sequence

from benchmarks.arguments import existing
from benchmarks.pages import DOCS, write_section
from benchmarks.validation import convergence, identifiability, yeast
from benchmarks.validation.study import Study

PARTS = {
    "identifiability": identifiability.run,
    "yeast": yeast.run,
    "convergence": convergence.run,
}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.validation", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    add("--yeast", type=existing, help=f"the folder of {yeast.TREES} and {yeast.SPECIES_TREE}")
    add("--seed", type=int, default=1, help="for simulations and searches (default: 1)")
    add("--page", type=existing, default=DOCS / "validation.md", help="the page to rewrite")
    options = parser.parse_args(arguments)
    if unknown := sorted(set(options.parts) - set(PARTS)):
        parser.error(f"no part {unknown[0]}; choose from {', '.join(PARTS)}")
    study = Study(options.page, options.yeast, options.seed)
    for name in options.parts or PARTS:
        text = "\n\n".join(PARTS[name](study))
        print(f"## {name}\n\n{text}\n", flush=True)
        write_section(study.page, name, text)


if __name__ == "__main__":
    main()

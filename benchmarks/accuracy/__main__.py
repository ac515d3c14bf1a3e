"""Recovery of networks with a known history.

python -m benchmarks.accuracy network KIND... [--methods refined,pseudo,unrooted]
python -m benchmarks.accuracy number KIND... [--bootstrap N]

`network` gives each method the true number of reticulations. `number` allows one more, and asks
what is suggested. Both print one row of a table for each kind.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import phylonet_py as pn
from benchmarks.accuracy.sets import PUBLIC, SIMULATED, KnownSet, known_sets
from phylonet_py.networks.clades import reticulations_of
from phylonet_py.networks.rerooting import rooted_on, same_semidirected

HIGH_SUPPORT = 90


def loci_of(known: KnownSet, rooted: bool = True) -> pn.Loci:
    if not rooted:
        return pn.read_loci("".join("[&U]" + each.removeprefix("[&U]") for each in known.newicks))
    outgroup = [known.outgroup] if known.outgroup else []
    return pn.read_loci("".join(known.newicks), outgroup=outgroup, as_rooted=not outgroup)


def network_row(sets: list[KnownSet], method: str, seed: int) -> str:
    """Exact is the same semi-directed network, displayed the same unrooted displayed trees."""
    tally, distance = Counter[str](), 0.0
    for known in sets:
        loci, k = loci_of(known, method != "unrooted"), known.truth.reticulations
        name = "pseudo" if method == "pseudo" else "refined"
        level = pn.analyze(loci, k, method=name, folds=0, seed=seed, threads=1).levels[k]
        listed = [level.network, *(each.network for each in level.plausible)]
        right = [same_semidirected(each, known.truth) for each in listed]
        apart = pn.network_distance(level.network, known.truth, "tree").value
        tally += Counter(exact=right[0], displayed=apart == 0, listed=any(right))
        distance += apart / len(sets)
    return f"{tally['exact']} | {tally['displayed']} | {tally['listed']} | {distance:.3f}"


def number_row(sets: list[KnownSet], method: str, seed: int, replicates: int) -> str:
    tally = Counter[str]()
    for known in sets:
        loci, k = loci_of(known, method != "unrooted"), known.truth.reticulations
        name = "pseudo" if method == "pseudo" else "refined"
        analysis = pn.analyze(loci, k + 1, method=name, bootstrap=replicates, seed=seed, threads=1)
        error = (analysis.suggested_k or 0) - k
        tally += Counter(
            right=error == 0, low=error < 0, high=error > 0, doubtful=bool(analysis.doubtful)
        )
        tally.update(support_outcomes(analysis, known))
    counts = " | ".join(str(tally[key]) for key in ("right", "low", "high", "doubtful"))
    shares = (
        f" | {tally['true']} of {tally['high support']} | {tally['covered']} of {tally['interval']}"
    )
    return counts + shares * bool(replicates)


def support_outcomes(analysis: pn.Analysis, known: KnownSet) -> Iterator[str]:
    """Of the suggested reticulations: whether those with high support are true, and whether the
    intervals of the true ones hold their gamma."""
    truth = (known.outgroup and rooted_on(known.truth, [known.outgroup])) or known.truth
    true, level = {each.identity: each for each in reticulations_of(truth)}, analysis.chosen
    free = {p.edge.child for p in level.parameters if p.kind == "gamma" and not p.identifiable}
    if level.support is None:
        return
    for found in level.reticulations:
        support, twin = level.support.reticulations[found.node], true.get(found.identity)
        if support.support >= HIGH_SUPPORT:
            yield from ["high support", *["true"] * bool(twin)]
        if twin and support.interval and found.node not in free:
            gamma = twin.gamma if twin.minor_sister == found.minor_sister else 1 - twin.gamma
            yield from [
                "interval",
                *["covered"] * (support.interval[0] <= gamma <= support.interval[1]),
            ]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("question", choices=("network", "number"))
    parser.add_argument(
        "kinds",
        nargs="+",
        choices=[*SIMULATED, *PUBLIC],
        metavar="KIND",
        help=", ".join([*SIMULATED, *PUBLIC]),
    )
    parser.add_argument("--methods", default="refined", help="of refined, pseudo and unrooted")
    parser.add_argument("--sets", type=int, default=40, help="of each kind (default: 40)")
    parser.add_argument("--seed", type=int, default=2, help="the methods were tuned on 1")
    parser.add_argument("--bootstrap", type=int, default=0, metavar="N")
    parser.add_argument("--public", type=Path, metavar="FOLDER", help="holds the public sets")
    options = parser.parse_args(arguments)
    columns = "Exact | Displayed | Listed | Distance"
    if options.question == "number":
        columns = (
            "Right | Too low | Too high | Doubtful"
            + " | Supported and true | Intervals that hold" * bool(options.bootstrap)
        )
    print(f"| Kind | Method | Sets | {columns} | CPU s a set |")
    for kind in options.kinds:
        sets = list(known_sets(kind, options.sets, options.seed, options.public))
        for method in options.methods.split(","):
            began = time.process_time()
            if options.question == "network":
                row = network_row(sets, method, options.seed)
            else:
                row = number_row(sets, method, options.seed, options.bootstrap)
            seconds = (time.process_time() - began) / len(sets)
            print(f"| {kind} | {method} | {len(sets)} | {row} | {seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main()

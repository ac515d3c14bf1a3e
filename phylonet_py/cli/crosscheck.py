"""phylonet-py crosscheck: PhyloNet's results for a file beside this program's."""

import argparse
import os
from collections import Counter
from typing import TYPE_CHECKING

from phylonet_py.cli.options import non_negative
from phylonet_py.cli.progress import progress_display
from phylonet_py.errors import InputError, notes

if TYPE_CHECKING:
    from phylonet_py.analysis.rescoring import Rescored
    from phylonet_py.commands.call import Call
    from phylonet_py.commands.crosschecking import CommandCheck
    from phylonet_py.commands.script import Script
    from phylonet_py.formats.phylonet_output import SavedNetwork

SCORES_DIFFER = 4

_SCORE_NAMES = {
    "pseudo": "log pseudo-likelihood",
    "likelihood": "log likelihood",
    "parsimony": "extra lineages",
    "branch-lengths": "log likelihood with branch lengths",
    "allopolyploid": "extra lineages on the multi-labelled tree",
}


def run(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)

    from phylonet_py.commands.crosschecking import check_commands
    from phylonet_py.commands.runner import prepare_all
    from phylonet_py.commands.script import Script
    from phylonet_py.commands.script_options import ScriptOptions
    from phylonet_py.commands.session import Session
    from phylonet_py.formats.phylonet_output import read_phylonet_output

    script = Script(options.file, ScriptOptions(seed=options.seed, as_written=True))
    prepared = prepare_all(script)
    if options.jar:
        saved = _run_java(options.jar, script, [call for call, _ in prepared])
    else:
        saved = read_phylonet_output(options.java_output, runs=True)
    with progress_display() as display:
        session = Session(lambda text: None, display, options.time_limit)
        checks = check_commands(prepared, saved, None if options.no_search else session)
    for check in checks:
        print(*_report(check), sep="\n", end="\n\n")
    verdicts = Counter(found.verdict for check in checks for found in check.networks)
    print(
        f"Scores that agree to a relative 1e-9: {verdicts['agrees']}. "
        f"That differ: {verdicts['differs']}. Not scorable: {verdicts['not scorable']}."
    )
    if session.unfinished and not verdicts["differs"]:
        raise session.unfinished
    return SCORES_DIFFER if verdicts["differs"] else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="phylonet-py crosscheck",
        description="Rescores PhyloNet's networks, and compares its best with the best found here.",
        epilog=f"The exit status is {SCORES_DIFFER} if a network scores differently.",
    )
    parser.add_argument("file", help="the NEXUS file that PhyloNet runs")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--java-output", metavar="FILE", help="PhyloNet's standard output or result file"
    )
    source.add_argument("--jar", metavar="PATH", help="run this PhyloNet.jar with `java`")
    parser.add_argument("--no-search", action="store_true", help="only rescore")
    parser.add_argument("--seed", type=int, help="for the searches here")
    parser.add_argument(
        "--time-limit", type=non_negative, metavar="SECONDS", help="for the searches here"
    )
    return parser


def _run_java(jar: str, script: "Script", calls: list["Call"]) -> list["SavedNetwork"]:
    import subprocess
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from phylonet_py.formats.phylonet_output import parse_phylonet_output

    if not os.path.isfile(jar):
        raise InputError(f"No such file '{jar}'")
    with TemporaryDirectory() as folder:
        Path(folder, "input.nex").write_bytes(_without_output_files(script, calls).encode())
        command = ["java", "-jar", os.path.abspath(jar), "input.nex"]
        done = subprocess.run(
            command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
        )
    complaint = done.stderr.strip().partition("\n")[0]
    saved = parse_phylonet_output(done.stdout, "PhyloNet's output", True, script.options.tolerance)
    if not saved:
        raise InputError(f"PhyloNet printed no network (exit {done.returncode}). {complaint}")
    if complaint:
        notes.warning("PhyloNet complained, and may have misread the file: %s", complaint)
    return saved


def _without_output_files(script: "Script", calls: list["Call"]) -> str:
    """The text of the file, made to print its results and to overwrite nothing of the user's."""
    from phylonet_py.formats.files import open_text

    with open_text(script.path) as stream:
        lines = stream.read().replace("\ufeff", "").split("\n")
    for call in reversed(calls):
        parameters = call.statement.parameters
        edits = [(parameters[-1], "")] if call.result_file else []
        if call.statement.name.lower() == "nexus_out":
            edits.append((parameters[0], "published.nex"))
        for parameter, text in edits:
            _, line, column = parameter.position
            old = lines[line - 1]
            lines[line - 1] = old[: column - 1] + text + old[column - 1 + len(parameter.typed) :]
    return "\n".join(lines)


def _report(check: "CommandCheck") -> list[str]:
    lines = [f"{check.name}, line {check.line}: {_SCORE_NAMES[check.criterion]}"]
    if not check.networks:
        return [*lines, "The output has no network for this command."]
    lines.append(f"{'':22}{'PhyloNet':>20}{'phylonet-py':>20}{'difference':>12}")
    quiet = [f for f in check.networks if f.verdict == "agrees" and not f.saved.final]
    lines += [_row(found) for found in check.networks if found not in quiet]
    if quiet:
        lines.append(f"Other networks listed after runs that agree: {len(quiet)}")
    if check.ours and check.best:
        lines += _comparison(check.best, check.ours, check.criterion)
    elif check.ours:
        lines.append(f"Best of phylonet-py: {check.ours.score}  {check.ours.network.to_newick()}")
    return lines


def _row(found: "Rescored") -> str:
    theirs, ours = found.saved.score, found.score
    cells = ["-" if score is None else f"{score:.12g}" for score in (theirs, ours)]
    gap = "-" if theirs is None or ours is None else f"{0 if ours == theirs else ours - theirs:.2g}"
    verdict: str = found.verdict
    if found.remark:
        verdict += ": " if ours is None else "; known fault of PhyloNet: "
    return f"{found.saved.title:22}{cells[0]:>20}{cells[1]:>20}{gap:>12}  {verdict}{found.remark}"


def _comparison(theirs: "SavedNetwork", ours: "SavedNetwork", criterion: str) -> list[str]:
    from phylonet_py.analysis.rescoring import same_score
    from phylonet_py.criteria.choice import criterion_class
    from phylonet_py.model.editing import restricted
    from phylonet_py.networks.distances import network_distance

    lines = [
        f"Best of PhyloNet:    {theirs.score}  {theirs.network.to_newick()}",
        f"Best of phylonet-py: {ours.score}  {ours.network.to_newick()}",
    ]
    # PhyloNet also places species without data.
    shared = restricted(theirs.network, ours.network.taxa)
    if set(shared.taxa) != set(ours.network.taxa):
        lines.append("The two have different taxa.")
    elif shared.same_topology(ours.network):
        lines.append("The topology is the same.")
    else:
        distance = network_distance(shared, ours.network, "luay").value
        lines.append(f"The topologies differ (distance {distance:g} by Cmpnets -m luay).")
    if theirs.score is None or ours.score is None:
        return lines
    if same_score(ours.score, theirs.score):
        return [*lines, "The scores are equal."]
    ahead = (ours.score > theirs.score) != (criterion_class(criterion).sign < 0)
    winner = "phylonet-py" if ahead else "PhyloNet"
    return [*lines, f"The score of {winner} is better by {abs(ours.score - theirs.score):.6g}."]

"""The networks in what PhyloNet printed or wrote to a result file."""

import os
import re
from dataclasses import dataclass, replace

from phylonet_py.errors import InputError, Position
from phylonet_py.formats.files import PathLike, open_text
from phylonet_py.formats.mcmc_output import credible_network
from phylonet_py.model.network import DEFAULT_GAMMA_TOLERANCE, Network

_NUMBER = r"-?(?:\d+(?:\.\d+)?(?:[Ee]-?\d+)?|Infinity)|NaN"
_ECHO = re.compile(r"(?:InferNetwork_\w+|CalGTProb) ", re.IGNORECASE)
_RESULT = re.compile(r"(Inferred Network(?: #\d+)?|Species Network):")
_RUN = re.compile(r"Results after (run #\d+)")
_CANDIDATE = re.compile(rf"({_NUMBER}): *([(\[].*)")
# PhyloNet glues its running time to the last score.
_SCORE = re.compile(rf"Total (?:log probability|number of extra lineages): *({_NUMBER})")


@dataclass(frozen=True)
class SavedNetwork:
    """A network as PhyloNet printed it."""

    network: Network
    score: float | None  # None if the file ends before it
    title: str  # such as "Inferred Network #1" or "run #3"
    final: bool  # False in the block that reports on a run
    command: int  # which of the echoed commands that print networks, from 0; -1 without an echo
    echo: str  # the first line of that command
    line: int


def read_phylonet_output(
    path: PathLike, *, runs: bool = False, tolerance: float = DEFAULT_GAMMA_TOLERANCE
) -> list[SavedNetwork]:
    """The results of InferNetwork_*, CalGTProb and MCMC_GT, in order. Other lines are passed over.

    `runs` adds the networks listed after each run, which is all that a killed job leaves.
    """
    with open_text(path) as stream:
        saved = parse_phylonet_output(stream.read(), os.fspath(path), runs, tolerance)
    if not saved:
        raise InputError(
            f"'{path}' holds no tree, network or finished PhyloNet result. "
            "PhyloNet's results start with 'Inferred Network' or 'Species Network'."
        )
    return saved


def prints_networks(command: str) -> bool:
    """Whether a command of this name counts towards `SavedNetwork.command`."""
    return bool(_ECHO.match(f"{command} "))


def parse_phylonet_output(
    text: str, source: str, runs: bool, tolerance: float
) -> list[SavedNetwork]:
    saved: list[SavedNetwork] = []
    command, echo, run, result = -1, "", "", ""

    def add(newick: str, score: float | None, title: str, line: int) -> None:
        try:
            network = Network.from_newick(newick, tolerance=tolerance)
        except InputError as error:
            raise InputError(error.message, Position(source, line, 1)) from None
        saved.append(SavedNetwork(network, score, title, title != run, command, echo, line))

    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if _ECHO.match(line):
            command, echo = command + 1, line
        elif match := _RESULT.match(line):
            result = match[1]
        elif match := _RUN.match(line):
            run = match[1]
        elif result and line.startswith(("(", "[&U]")):
            add(line, None, result, number)
            result = ""
        elif runs and run and (match := _CANDIDATE.match(line)):
            add(match[2], float(match[1]), run, number)
        elif (match := _SCORE.match(line)) and saved and saved[-1].score is None:
            saved[-1] = replace(saved[-1], score=float(match[1]))
        # Not with `runs`, which is for comparing searches: a log posterior is no score of theirs.
        elif not runs and (ranked := credible_network(line)):
            add(*ranked, number)
    return saved

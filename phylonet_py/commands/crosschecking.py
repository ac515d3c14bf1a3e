"""A PhyloNet file's saved output against this program's scores and its own run of the file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from phylonet_py.analysis.rescoring import Rescored, rescore
from phylonet_py.commands.call import Call, Job
from phylonet_py.commands.runner import prepare_all
from phylonet_py.commands.scoring import likelihood_of
from phylonet_py.commands.script import Script
from phylonet_py.commands.script_options import ScriptOptions
from phylonet_py.commands.session import Session
from phylonet_py.criteria.base import Scorer
from phylonet_py.criteria.choice import make_scorer
from phylonet_py.errors import InputError, notes
from phylonet_py.formats.files import PathLike, open_text
from phylonet_py.formats.phylonet_output import (
    SavedNetwork,
    parse_phylonet_output,
    prints_networks,
    read_phylonet_output,
)

# Any weight but a space and a plain decimal.
_MISREAD_WEIGHT = re.compile(r"\[&[Ww](?![A-Za-z_])(?! (?:\d*\.)?\d+\])")


@dataclass(frozen=True)
class CommandCheck:
    """One command that prints networks."""

    name: str
    line: int
    criterion: str  # of its results: a key of criteria.choice.CRITERIA
    networks: list[Rescored]  # each once, results before those of runs
    ours: SavedNetwork | None  # the best that this program finds, if it searched

    @property
    def best(self) -> SavedNetwork | None:
        """PhyloNet's first result, with our score for it where that differs."""
        first = next((found for found in self.networks if found.saved.final), None)
        if first and first.verdict == "differs":
            return replace(first.saved, score=first.score)
        return first.saved if first else None


def crosscheck(
    script: PathLike, java_output: PathLike, *, search: bool = True, seed: int | None = None
) -> list[CommandCheck]:
    """Rescores every network that PhyloNet printed for `script`, and runs its searches here.

    `java_output` is PhyloNet's standard output or its result file. No file is written.
    """
    saved = read_phylonet_output(java_output, runs=True)
    prepared = prepare_all(Script(script, ScriptOptions(seed=seed, as_written=True)))
    return check_commands(prepared, saved, Session(lambda text: None) if search else None)


def check_commands(
    prepared: Sequence[tuple[Call, Job]], saved: Sequence[SavedNetwork], session: Session | None
) -> list[CommandCheck]:
    """Without a session, no search is run."""
    commands = [(call, job) for call, job in prepared if prints_networks(call.statement.name)]
    calls = [call for call, _ in commands]
    owners = [_owner(network, calls) for network in saved]
    checks = []
    for call, job in commands:
        theirs = [network for network, owner in zip(saved, owners, strict=True) if owner is call]
        name, line = call.statement.name, call.statement.position.line
        if theirs and not call.echo().startswith(theirs[0].echo):
            notes.warning("the output echoes other parameters than line %d of the file has", line)
        rescored = _rescore_all(call, theirs)
        ours = None
        searches = name.lower() != "calgtprob" or "o" in call.values
        if theirs and searches and session and not session.unfinished:
            printed = "\n".join(job(session))
            ours = parse_phylonet_output(printed, "", False, call.script.options.tolerance)[0]
        checks.append(CommandCheck(name, line, _criterion(call, True), rescored, ours))
    return checks


def _owner(saved: SavedNetwork, calls: list[Call]) -> Call:
    if saved.command < 0:
        writers = calls if len(calls) == 1 else [call for call in calls if call.result_file]
        if len(writers) != 1:
            raise InputError(
                f"The output echoes no command, and the file has {len(calls)} that print "
                "networks. Give PhyloNet's whole standard output."
            )
        return writers[0]
    name = saved.echo.split()[0]
    if saved.command >= len(calls) or calls[saved.command].statement.name.lower() != name.lower():
        raise InputError(f"The output is of another file: this one has no {name} at that place.")
    return calls[saved.command]


def _rescore_all(call: Call, saved: list[SavedNetwork]) -> list[Rescored]:
    """PhyloNet lists the networks that it keeps after every run; each counts once."""
    if call.statement.name.lower() == "infernetwork_ml_bootstrap":
        # Most of its runs are on simulated trees, which it does not print.
        saved = [network for network in saved if network.final]
    distinct: dict[object, SavedNetwork] = {}
    for network in sorted(saved, key=lambda network: not network.final):
        distinct.setdefault((network.network.to_newick(inner_labels=False), network.score), network)
    assert call.prepared_loci is not None
    scorers = {
        criterion: make_scorer(call.prepared_loci, criterion)
        for criterion in {_criterion(call, network.final) for network in saved}
    }
    faults = {name: _known_fault(call, name, scorer) for name, scorer in scorers.items()}
    criteria = [_criterion(call, network.final) for network in distinct.values()]
    return [
        rescore(network, scorers[criterion], faults[criterion])
        for network, criterion in zip(distinct.values(), criteria, strict=True)
    ]


def _criterion(call: Call, final: bool) -> str:
    name = call.statement.name.lower()
    if name == "infernetwork_mp":
        return "parsimony"
    if name == "infernetwork_mp_allopp":
        return "allopolyploid"
    if name == "infernetwork_mpl":
        return "likelihood" if final and "po" in call.values else "pseudo"
    return "pseudo" if "pseudo" in call.values else likelihood_of(call)


def _known_fault(call: Call, criterion: str, scorer: Scorer) -> str:
    """What PhyloNet is known to get wrong in this command, whatever the network."""
    trees, values = scorer.trees, call.values
    mul = values.get("m") == "mul"
    with open_text(call.script.path) as stream:
        if any(map(_MISREAD_WEIGHT.search, stream)):
            return "it reads a weight that is no plain decimal as 1"
    if mul and (trees.locus is not None or criterion == "pseudo"):
        return "-m mul ignores -pseudo and the grouping of trees into loci"
    if call.statement.name.lower() == "calgtprob" and "o" in values:
        return "-o prints the best restart's score beside the last restart's network"
    if criterion != "likelihood":
        return ""
    if trees.unrooted.any():
        return "it counts some rootings of a [&U] tree three times, or ignores the mark"
    if call.taxon_map and not mul and (trees.sizes < 2 * trees.summary.tips - 1).any():
        return "with -a it misses resolutions of a gene-tree polytomy"
    return ""

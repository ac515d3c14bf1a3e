"""What the InferNetwork commands share: their switches, their search and their layout."""

from dataclasses import replace
from typing import Any

from phylonet_py.commands.call import Call
from phylonet_py.commands.scoring import LOG_PROBABILITY, execution_for
from phylonet_py.commands.session import Session
from phylonet_py.commands.switches import (
    FLAG,
    GENE_TREE_SWITCHES,
    THREADS,
    Switch,
    identifier,
    integer,
    numbers,
    require_kind,
)
from phylonet_py.criteria.base import ScoredNetwork, Scorer
from phylonet_py.errors import InputError, notes
from phylonet_py.formats.statements import Argument
from phylonet_py.model.numbers import java_double
from phylonet_py.search.plan import Plan
from phylonet_py.search.settings import MOVE_WEIGHTS, PHYLONET_MAX_LENGTH, SearchSettings


def _names(parameter: Argument) -> list[str]:
    return require_kind(parameter, "set", "list").items


def _limit(parameter: Argument) -> int | None:
    """PhyloNet spells no limit as -1."""
    value = integer(-1, 2**63)(parameter)
    return None if value < 0 else min(value, 2**31 - 1)


_DIAMETER = "Unrecognized maximum diameter for network search {value}"
SEARCH_SWITCHES = GENE_TREE_SWITCHES | {
    "s": Switch(identifier),
    "n": Switch(integer(), "Unrecognized value of returned networks {value}"),
    "h": Switch(_names, "Expected a set such as {{A,B}} after -h, found {value}"),
    "w": Switch(numbers(1, 7), "Invalid value after switch -w. Give up to seven weights."),
    "x": Switch(integer()),
    "m": Switch(_limit, "Unrecognized maximum number of networks for search {value}"),
    "md": Switch(_limit, _DIAMETER),
    "rd": Switch(_limit, _DIAMETER),
    "f": Switch(integer()),
    "pl": THREADS,
    "di": FLAG,
    "rs": Switch(integer(-(2**63), 2**64), "Unrecognized seed for network search {value}"),
}
_SETTING_OF_SWITCH = {
    "fs": "fix_start",
    "n": "keep",
    "h": "hybrids",
    "x": "runs",
    "m": "max_proposals",
    "md": "max_move",
    "rd": "max_span",
    "f": "patience",
    "o": "hill_climb",
    "l": "max_length",
}


def prepare_search(call: Call, scorer: Scorer, pseudo: bool = False, **defaults: Any) -> Plan:
    """`defaults` are the command's own SearchSettings. `pseudo` says which criterion it has."""
    values, options = call.values, call.script.options
    defaults.setdefault("max_length", PHYLONET_MAX_LENGTH)
    given = {name: values[key] for key, name in _SETTING_OF_SWITCH.items() if key in values}
    if "s" in values:
        given["start"] = call.network(values["s"])
    if "w" in values:
        given["move_weights"] = values["w"] + MOVE_WEIGHTS[len(values["w"]) :]
    if steps := [values[key] for key in "rt" if key in values]:
        given["fit_rounds"] = min(steps)
    if tolerances := [values[key] for key in "i" if key in values] + [*values.get("p", ())[:1]]:
        given["tolerance"] = min(tolerances)
    settings = SearchSettings(
        _max_reticulations(call.positional[1]),
        outgroup=scorer.loci.outgroup,
        search=options.search,
        **defaults | given,
    )
    if (seed := values.get("rs", options.seed)) is not None:
        settings = replace(settings, seed=seed)
    method = options.method if pseudo else None
    return Plan(scorer, settings, values.get("pl"), method, rerank=pseudo and "po" in values)


def run_search(call: Call, search: Plan, session: Session) -> list[ScoredNetwork]:
    """Writes PhyloNet's progress blocks, and gives the networks."""

    def report(run: int, networks: list[ScoredNetwork], seconds: float) -> None:
        session.write(progress_block(run, networks, seconds))

    settings = search.settings
    if call.values.get("rs", call.script.options.seed) is None:
        notes.info("seed %d; give it with -rs to repeat this search", settings.seed)
    execution = execution_for(call, session)
    result = search.run(execution, report)
    if search.reranks:
        # The progress blocks keep the search's work safe if this has to stop.
        if not (settings.runs and result.finished):
            report(max(settings.runs, 1), result.networks, 0.0)
        found, result = result, search.rerank(result, execution)
        if result.networks == found.networks and not result.finished:
            notes.warning("-po was stopped; the scores below are still pseudo-likelihoods")
    session.unfinished = execution.stopped
    if (
        result.finished
        and (used := result.best.reticulations) < settings.max_reticulations
        and settings.runs
    ):
        notes.info(
            "the best result has %d of the %d reticulations allowed; more gained nothing",
            used,
            settings.max_reticulations,
        )
    if not search.scorer.loci.rooted:
        notes.warning("the gene trees are unrooted, so the root shown is not determined")
    fixed = settings.start if settings.fix_start else None
    if fixed and not fixed.hybrids and not result.best.network.major_tree().same_topology(fixed):
        notes.warning("the best result displays the fixed start tree, but not as its major tree")
    return result.networks


def progress_block(run: int, networks: list[ScoredNetwork], seconds: float) -> str:
    lines = "".join(f"{java_double(f.score)}: {f.network.to_newick()}\n" for f in networks)
    return (
        f"\nResults after run #{run}\n{lines}Running Time (min): {minutes(seconds)}\n{'=' * 31}\n\n"
    )


def minutes(seconds: float) -> str:
    return java_double(round(seconds * 1000) / 60_000)


def result_lines(
    call: Call, networks: list[ScoredNetwork], label: str = LOG_PROBABILITY
) -> list[str]:
    lines = []
    for place, (network, score) in enumerate(networks, 1):
        lines += [f"Inferred Network #{place}:", network.to_newick()]
        lines.append(f"{label}: {java_double(score)}")
        if "di" in call.values:
            lines.append(f"Visualize in Dendroscope : {network.to_newick(numbers=False)}")
    return lines


def _max_reticulations(parameter: Argument) -> int:
    try:
        return integer(0, float("inf"))(parameter)
    except ValueError:
        raise InputError(
            "Maximum number of reticulation nodes must be specified. ", parameter.position
        ) from None

"""MCMC_GT: networks sampled from their posterior."""

import time

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.scoring import execution_for
from phylonet_py.commands.session import Session
from phylonet_py.commands.switches import (
    FLAG,
    GENE_TREE_SWITCHES,
    THREADS,
    UNSUPPORTED,
    Switch,
    integer,
    number,
    numbers,
    require_kind,
)
from phylonet_py.errors import notes
from phylonet_py.formats.statements import Argument
from phylonet_py.model.numbers import java_double
from phylonet_py.sampling.diagnostics import EffectiveSize
from phylonet_py.sampling.results import PosteriorSample, Sample
from phylonet_py.sampling.sampler import Sampler
from phylonet_py.sampling.settings import MAX_CHAINS, ChainSettings

_HEADER = "Iteration;    Posterior;  ESS;    Likelihood;    Prior;  ESS;    #Reticulation"
_SETTING_OF_SWITCH = {
    "cl": "iterations",
    "bl": "burn_in",
    "sf": "sample_every",
    "mr": "max_reticulations",
    "pp": "poisson_mean",
    "tp": "temperatures",
    "sd": "seed",
}
# PhyloNet's names, but for the last, which it lacks.
_OPERATIONS = {
    "Change-Length": ("length", "slide"),
    "Change-Probability": ("gamma",),
    "Move-Tail": ("swap", "near tail", "far tail"),
    "Move-Head": ("near head", "far head"),
    "Flip-Reticulation": ("flip",),
    "Add-Reticulation": ("add",),
    "Delete-Reticulation": ("delete",),
    "Replace-Network": ("jump",),
}


def prepare(call: Call) -> Job:
    values, options = call.values, call.script.options
    given = {name: values[key] for key, name in _SETTING_OF_SWITCH.items() if key in values}
    if options.seed is not None:
        given.setdefault("seed", options.seed)
    if starts := values.get("sn"):
        given["starts"] = [call.script.network(name, starts.position) for name in starts.items]
    settings = ChainSettings(**given)
    # Elsewhere -bl asks for branch lengths, and the taxon map follows -a.
    values.pop("bl", None)
    values["a"] = values.get("tm")
    criterion = "pseudo" if "pseudo" in values else "likelihood"
    loci = call.loci(
        call.positional[0], set_list=True, searches=True, sums_over_roots=criterion != "pseudo"
    )
    sampler = Sampler(loci, criterion, settings)

    def job(session: Session) -> list[str]:
        began = time.monotonic()
        if "seed" not in given:
            notes.info("seed %d; give it with -sd to repeat this chain", settings.seed)
        session.write(f"\n{_HEADER}")
        execution = execution_for(call, session)
        result = sampler.run(execution, _Rows(session, settings).write)
        session.unfinished = execution.stopped
        summary = _summary(result)
        if call.result_file is not None:
            # Scripts read it from standard output, where PhyloNet leaves it.
            session.write("".join(f"\n{line}" for line in summary))
        return [*summary, f"Total elapsed time : {time.monotonic() - began:.5f} s", ""]

    return job


class _Rows:
    """Writes each sample with the effective sizes so far."""

    def __init__(self, session: Session, settings: ChainSettings) -> None:
        self._session, self._settings = session, settings
        self._posteriors, self._priors = EffectiveSize(), EffectiveSize()
        self._row = 0

    def write(self, samples: list[Sample]) -> None:
        self._session.write("".join(map(self._lines, samples)))

    def _lines(self, sample: Sample) -> str:
        row, self._row = self._row, self._row + 1
        if row > self._settings.last_of_burn_in:
            self._posteriors.add(sample.posterior)
            self._priors.add(sample.prior)
        figures = (
            *(sample.posterior, self._posteriors.size(), sample.likelihood),
            *(sample.prior, self._priors.size()),
        )
        fields = [row, *(f"{figure:z.5f}" for figure in figures), sample.network.reticulations]
        return "\n" + "\t".join(f"{field};" for field in fields) + "\n" + sample.network.to_newick()


def _summary(result: PosteriorSample) -> list[str]:
    accepted = sum(count.accepted for count in result.moves.values())
    lines = [
        "----------------------- Summarization: -----------------------",
        f"Burn-in = {result.settings.burn_in}, Chain length = {result.iterations}, "
        f"Sample size = {len(result.samples)} "
        f"Acceptance rate = {accepted / max(result.iterations, 1):.5f} ",
        "         --------------- Operations ---------------",
    ]
    for name, moves in _OPERATIONS.items():
        counts = [count for move, count in result.moves.items() if move in moves]
        if used := sum(count.proposed for count in counts):
            accepted = sum(count.accepted for count in counts)
            rate = java_double(accepted / used)
            lines.append(f"Operation:{name}; Used:{used}; Accepted:{accepted} ACrate:{rate}")
    lines.append("")
    if result.samples:
        best = max(result.samples, key=lambda sample: sample.posterior)
        lines += [f"Overall MAP = {java_double(best.posterior)}", best.network.to_newick()]
        lines.append("         -------------- 95% credible set of topologies: --------------")
    for rank, found in enumerate(result.credible_set()):
        lines.append(
            f"Rank = {rank}; Size = {len(found.samples)}; Percent = {100 * found.share:.2f}; "
            f"MAP = {java_double(found.best.posterior)}:{found.best.network.to_newick()} "
            f"Ave={java_double(found.mean_posterior)}; {found.mean_network().to_newick()}"
        )
    return [*lines, "", ""]


def _list(parameter: Argument) -> Argument:
    return require_kind(parameter, "list")


SWITCHES = {
    "cl": Switch(integer(1, 2**62), "Unrecognized chain length {value}"),
    "bl": Switch(integer(0, 2**62), "Unrecognized burn-in length {value}"),
    "sf": Switch(integer(1, 2**62), "Unrecognized sample frequency {value}"),
    "mr": Switch(integer(), "Unrecognized maximum number of reticulations {value}"),
    "pp": Switch(number, "Unrecognized Poisson parameter {value}"),
    "tp": Switch(
        numbers(1, MAX_CHAINS),
        f"Expected up to {MAX_CHAINS} temperatures such as (1.0,2.0) after -tp, found {{value}}",
    ),
    "sn": Switch(_list, "Expected a list such as (net1) after -sn, found {value}"),
    "tm": Switch(
        GENE_TREE_SWITCHES["a"].read,
        "Expected a taxa map such as <A:a1,a2; B:b1> after -tm, found {value}",
    ),
    "pseudo": FLAG,
    "sd": Switch(integer(-(2**63), 2**64), "Unrecognized seed {value}"),
    "pl": THREADS,
    "ts": UNSUPPORTED,
    "sum": UNSUPPORTED,
}
COMMAND = Command(1, SWITCHES, prepare)

"""Figure 4: how often the model network is recovered from simulated gene trees."""

import os
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Literal, NamedTuple

from benchmarks import tables
from benchmarks.simulation import PHYLONET_MAX_LENGTH, SCORE_SLACK, fitted
from benchmarks.timing import timed
from benchmarks.validation.sequences import estimated_trees
from benchmarks.validation.study import Study, link
from benchmarks.validation.yeast import OUTGROUP, model_network
from phylonet_py import (
    GeneTrees,
    Network,
    ScoredNetwork,
    equivalent_networks,
    infer,
    read_gene_trees,
    read_loci,
    root_on_outgroup,
    simulate_gene_trees,
)

LOCI = (100, 250, 500, 1000, 2000)
OUTCOMES = ("True network", "Same triple probabilities", "Other, scores higher", "Search missed")
_PAPER_RUNS = 5
_BLOCK = 50  # loci estimated and stored at a time


class Setting(NamedTuple):
    name: str
    search: Literal["default", "paper"] = "default"
    sites: int = 0  # 0 for true gene trees


class Trial(NamedTuple):
    outcome: str
    cpu: float
    score: float


# By number of loci, in the order of the sets.
Trials = dict[int, list[Trial]]


def on_true_trees(study: Study) -> Iterator[str]:
    trials = _all_trials(study, [Setting("default search"), Setting("the paper's search", "paper")])
    yield from _report(study, "accuracy", trials)
    yield _head_to_head(*trials.values())


def on_estimated_trees(study: Study) -> Iterator[str]:
    settings = [Setting(f"{sites} sites", sites=sites) for sites in (250, 500, 1000)]
    yield from _report(study, "accuracy-estimated", _all_trials(study, settings))


def outcome(found: ScoredNetwork, model: Network, trees: GeneTrees) -> str:
    """One of OUTCOMES, by comparison with the model's topology fitted to the same trees."""
    if found.network.same_topology(model):
        return OUTCOMES[0]
    truth = fitted(model, trees)
    same = equivalent_networks(truth.network, [found.network], read_loci(trees))
    if same and found.reticulations == model.reticulations:
        return OUTCOMES[1]
    return OUTCOMES[2] if found.score > truth.score - SCORE_SLACK else OUTCOMES[3]


def _head_to_head(default: Trials, paper: Trials) -> str:
    leads = [
        ours.score - theirs.score
        for loci in paper
        for ours, theirs in zip(default.get(loci, []), paper[loci], strict=False)
    ]
    higher, lower = (sum(sign * lead > SCORE_SLACK for lead in leads) for sign in (1, -1))
    return (
        f"On the {len(leads)} sets that both searched, the default search scores higher on "
        f"{higher}, within {SCORE_SLACK} on {len(leads) - higher - lower}, and lower on {lower}."
    )


def _report(study: Study, figure: str, trials: dict[Setting, Trials]) -> Iterator[str]:
    rows = []
    with study.chart(figure) as axes:
        for (setting, by_loci), marker in zip(trials.items(), "os^", strict=False):
            recovered = []
            for loci, done in by_loci.items():
                counts = Counter(trial.outcome for trial in done)
                cpu = tables.seconds(sum(trial.cpu for trial in done) / len(done))
                rows.append([setting.name, loci, len(done), *(counts[o] for o in OUTCOMES), cpu])
                recovered.append(100 * (counts[OUTCOMES[0]] + counts[OUTCOMES[1]]) / len(done))
            axes.plot(list(by_loci), recovered, marker=marker, fillstyle="none", label=setting.name)
        axes.set(xscale="log", xlabel="Loci", ylabel="Recovered (%)", ylim=(-5, 105))
        axes.set_xticks(LOCI, labels=map(str, LOCI))
        axes.minorticks_off()
    yield tables.table(["Setting", "Loci", "Sets", *OUTCOMES, "Mean CPU"], rows)
    yield link(figure, "Sets on which the true network or an equivalent one is returned")


def _all_trials(study: Study, settings: list[Setting]) -> dict[Setting, Trials]:
    model, seconds = model_network(study), 60 * study.minutes / len(settings)
    return {setting: _trials(study, model, setting, seconds) for setting in settings}


def _trials(study: Study, model: Network, setting: Setting, seconds: float) -> Trials:
    """Every stored trial, and as many new ones as fit in the time, spread over the sizes."""
    deadline = _cpu_seconds() + seconds
    done: Trials = {}
    for number in range(study.sets):
        for loci in LOCI:
            seed = study.seed * 10**6 + number * 10**3
            key = f"{model.to_newick()} {setting} {loci} {seed}"
            if study.searches.get(key) or _cpu_seconds() < deadline:
                trial = partial(_trial, study, model, setting, loci, seed)
                done.setdefault(loci, []).append(Trial(*study.searches.remembered(key, trial)))
    return done


def _trial(study: Study, model: Network, setting: Setting, loci: int, seed: int) -> Trial:
    if setting.sites:
        trees = _estimated(study, model, loci, setting.sites, seed)
    else:
        trees = simulate_gene_trees(model, loci, seed=seed + LOCI.index(loci))
    search = partial(infer, trees, model.reticulations, seed=seed, max_length=PHYLONET_MAX_LENGTH)
    if setting.search == "paper":
        search = partial(search, search="paper", runs=_PAPER_RUNS)
    cpu, result = timed(search)
    return Trial(outcome(result.best, model, trees), cpu, result.best.score)


def _estimated(study: Study, model: Network, loci: int, sites: int, seed: int) -> GeneTrees:
    """A larger set extends the smaller one of the same seed."""
    newicks = []
    for block in range(seed, seed + loci // _BLOCK):
        estimate = partial(estimated_trees, model, _BLOCK, sites, block)
        newicks += study.inputs.remembered(f"{model.to_newick()} {sites} {block}", estimate)
    return root_on_outgroup(read_gene_trees("\n".join(newicks)), [OUTGROUP])


def _cpu_seconds() -> float:
    """Of this process and the programs that it ran."""
    return sum(os.times()[:4])

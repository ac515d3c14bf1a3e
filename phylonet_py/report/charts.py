"""The figures of an analysis."""

from typing import TYPE_CHECKING

from phylonet_py.analysis.identifiable import Parameter, identifiability
from phylonet_py.analysis.misfit import Fit
from phylonet_py.analysis.workflow import Analysis
from phylonet_py.drawing.figures import ACCENT, house_style
from phylonet_py.drawing.network_figure import draw
from phylonet_py.model.network import Network
from phylonet_py.resampling.cross_validation import NOISE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def figures_of(analysis: Analysis) -> dict[str, "Figure"]:
    """By the names of their files, without endings."""
    figures = {}
    for level in analysis.levels:
        network = level.support.network if level.support else level.network
        figures[f"network-k{level.k}"] = _marked(network, level.parameters)
    for number, network in enumerate(analysis.chosen.equivalent, 1):
        figures[f"equivalent-{number}"] = _marked(network, identifiability(network, analysis.loci))
    with house_style():
        if len(analysis.levels) > 1:
            figures["scores"] = _gains(analysis)
        if analysis.fit:
            figures["fit"] = _fit(analysis.fit)
    return figures


def _marked(network: Network, parameters: list[Parameter]) -> "Figure":
    free = [p.edge.child for p in parameters if p.kind == "gamma" and not p.identifiable]
    return draw(network, uncertain=free)


def _chart(width: float, x_label: str, y_label: str) -> tuple["Figure", "Axes"]:
    from matplotlib.figure import Figure

    figure = Figure((width, 3.4))
    axes = figure.add_axes((0.9 / width, 0.15, 1 - 1.05 / width, 0.75))
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _gains(analysis: Analysis) -> "Figure":
    figure, axes = _chart(5.0, "Reticulations", "Gain in log pseudo-likelihood")
    levels = analysis.levels
    ks = [level.k for level in levels[1:]]
    axes.axhline(0, color="grey", linewidth=0.6)
    axes.plot(ks, [levels[k].score - levels[k - 1].score for k in ks], "ko-", label="All loci")
    if validation := analysis.cross_validation:
        held_out = [validation.by_reticulations[k] for k in ks]
        gains, errors = [h.gain for h in held_out], [NOISE * h.gain_error for h in held_out]
        label = f"Held-out loci, ± {NOISE:g} SE"
        axes.errorbar(ks, gains, errors, fmt="s--", color=ACCENT, mfc="white", label=label)
        axes.legend(frameon=False, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    axes.set(xticks=ks[:: len(ks) // 15 + 1], xlim=(0.5, ks[-1] + 0.5))
    return figure


def _fit(fit: Fit) -> "Figure":
    figure, axes = _chart(3.8, "Expected frequency", "Observed frequency")
    axes.plot([0, 1], [0, 1], color="black", linewidth=0.6, zorder=3)
    axes.plot(*fit.points.T, ".", markersize=3, color=ACCENT, alpha=0.6)
    return figure

"""The figures of an analysis."""

from dataclasses import replace
from typing import TYPE_CHECKING

from phylonet_py.analysis.misfit import Fit
from phylonet_py.analysis.results import Analysis
from phylonet_py.drawing.figures import ACCENT, house_style
from phylonet_py.drawing.layout import tip_order
from phylonet_py.drawing.network_figure import draw
from phylonet_py.drawing.style import FigureStyle
from phylonet_py.networks.clades import Clade
from phylonet_py.resampling.cross_validation import NOISE
from phylonet_py.resampling.gain_test import SIGNIFICANCE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def clade_names(analysis: Analysis) -> dict[int, dict[Clade, str]]:
    """For each k, short names for the larger clades at the ends of its reticulations.

    A clade has one name throughout. Beside a named sister, which the figure may show as joined
    with the hybrid, a hybrid pair is named too.
    """
    numbers: dict[Clade, int] = {}
    names = {}
    for level in (analysis.chosen, *analysis.levels):
        large = []
        for found in level.reticulations:
            sisters = [each for each in (found.major_sister, found.minor_sister) if len(each) > 2]
            large += [found.hybrid] * (len(found.hybrid) > (1 if sisters else 2)) + sisters
        names[level.k] = {each: f"C{numbers.setdefault(each, len(numbers) + 1)}" for each in large}
    return names


def figures_of(analysis: Analysis, style: FigureStyle) -> dict[str, "Figure"]:
    """By the names of their files, without endings. All networks share one order of tips."""
    chosen, names = analysis.chosen, clade_names(analysis)
    style = replace(style, outgroup=style.outgroup or analysis.data.outgroup)
    style = replace(style, tip_order=tip_order(chosen.network, style))
    figures = {
        f"network-k{level.k}": draw(
            (level.support or level).network, style=style, clade_names=names[level.k]
        )
        for level in analysis.levels
    }
    for kind, rivals in (
        ("equivalent", chosen.equivalent),
        ("plausible", [each.network for each in chosen.plausible]),
    ):
        figures |= {f"{kind}-{n}": draw(each, style=style) for n, each in enumerate(rivals, 1)}
    with house_style():
        if len(analysis.levels) > 1:
            figures["scores"] = _tests(analysis) if analysis.steps else _gains(analysis)
        if analysis.fit and len(analysis.fit.points):
            figures["fit"] = _fit(analysis.fit)
    return figures


def _chart(width: float, x_label: str, y_label: str) -> tuple["Figure", "Axes"]:
    from matplotlib.figure import Figure

    figure = Figure((width, 3.4))
    axes = figure.add_axes((0.9 / width, 0.15, 1 - 1.05 / width, 0.75))
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _tests(analysis: Analysis) -> "Figure":
    figure, axes = _chart(5.0, "Reticulations", "Gain in standard errors (z)")
    steps = analysis.steps
    ks, needed = [step.k for step in steps], [step.null.critical(SIGNIFICANCE) for step in steps]
    axes.plot(ks, [step.z for step in steps], "ko", label="Observed")
    axes.hlines(
        needed,
        [k - 0.4 for k in ks],
        [k + 0.4 for k in ks],
        ACCENT,
        "dashed",
        label=f"p = {SIGNIFICANCE}",
    )
    axes.legend(frameon=False, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    axes.set(xticks=ks[:: len(ks) // 15 + 1], xlim=(0.5, ks[-1] + 0.5))
    axes.set_ylim(bottom=min(0, *(step.z for step in steps)))
    return figure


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

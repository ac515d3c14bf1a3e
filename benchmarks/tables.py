"""Markdown tables, and the way figures are spelled in them."""

from collections.abc import Iterable, Sequence

from benchmarks.process import Measurement

COMPARISON_HEADER = (
    "Score",
    "CPU",
    "Memory",
    "PhyloNet's score",
    "CPU",
    "Memory",
    "CPU ratio",
    "PhyloNet's figures",
)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def comparison(ours: Measurement, theirs: Measurement | None) -> list[str]:
    """The cells under COMPARISON_HEADER."""
    remark = (theirs.remark or "measured") if theirs else "not run"
    speed_up = ratio(theirs.cpu if theirs else None, ours.cpu)
    return [*brief_usage(ours), *brief_usage(theirs), speed_up, remark]


def usage(run: Measurement) -> list[str]:
    return [score(run.score), seconds(run.cpu), seconds(run.wall), megabytes(run.megabytes)]


def brief_usage(run: Measurement | None) -> list[str]:
    return [score(run.score), seconds(run.cpu), megabytes(run.megabytes)] if run else [""] * 3


def score(value: float | None) -> str:
    return "" if value is None else f"{value:z.3f}"


def seconds(value: float | None) -> str:
    if value is None:
        return ""
    if value < 1e-3:
        return f"{rounded(value * 1e6)} µs"
    return f"{rounded(value * 1e3)} ms" if value < 1 else f"{rounded(value)} s"


def megabytes(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f} MB"


def ratio(numerator: float | None, denominator: float | None) -> str:
    return "" if numerator is None or not denominator else f"{rounded(numerator / denominator)}x"


def rounded(value: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{float(f'{value:.3g}'):,.10g}"

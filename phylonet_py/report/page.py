"""The report: one HTML file that needs nothing else."""

from collections.abc import Mapping

from phylonet_py.analysis.workflow import Analysis
from phylonet_py.report import tables
from phylonet_py.report.summary import advice, result_document


def report_page(analysis: Analysis, svgs: Mapping[str, bytes]) -> str:
    """`svgs` holds the rendered `figures_of` the analysis."""
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

    environment = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["text"] = tables.as_text
    return environment.get_template("report.html").render(
        result=result_document(analysis),
        chosen=analysis.chosen.k,
        advice=advice(analysis),
        # matplotlib has escaped the names; the XML prologue has no place inside HTML.
        figures={name: Markup(svg[svg.index(b"<svg") :].decode()) for name, svg in svgs.items()},
    )

"""The report: one HTML file that needs nothing else."""

from collections.abc import Mapping

from phylonet_py.analysis.results import Analysis
from phylonet_py.drawing.style import FigureStyle
from phylonet_py.networks.clades import Clade
from phylonet_py.report import tables, wording
from phylonet_py.report.charts import clade_names
from phylonet_py.report.summary import result_document


def report_page(
    analysis: Analysis, svgs: Mapping[str, bytes], style: FigureStyle, command: str
) -> str:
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
    names = clade_names(analysis)

    def printed(clade: Clade) -> Clade:
        return tuple(style.labels.get(tip, tip) for tip in clade)

    def name(clade: Clade) -> str:
        short = names[analysis.chosen.k].get(clade)
        return f"clade {short}" if short else wording.listed(printed(clade))

    environment.filters["text"] = tables.as_text
    environment.filters["p_value"] = tables.as_p_value
    environment.filters["clade"] = lambda clade, k: names.get(k, {}).get(clade) or printed(clade)
    return environment.get_template("report.html").render(
        result=result_document(analysis),
        chosen=analysis.chosen.k,
        answer=wording.answer(analysis, name),
        notes=wording.data_notes(analysis),
        methods=wording.methods_paragraph(analysis),
        command=command,
        named={
            k: [{"name": short, "members": printed(clade)} for clade, short in own.items()]
            for k, own in names.items()
        },
        # matplotlib has escaped the names; the XML prologue has no place inside HTML.
        figures={name: Markup(svg[svg.index(b"<svg") :].decode()) for name, svg in svgs.items()},
    )

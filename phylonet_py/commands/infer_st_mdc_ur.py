"""Infer_ST_MDC_UR (TREES): the same as Infer_ST_MDC, from unrooted gene trees."""

from phylonet_py.commands.lineages import mdc_command

COMMAND = mdc_command(
    unrooted=True, layout=lambda tree, total: [f"{tree} {total} extra lineages in total"]
)

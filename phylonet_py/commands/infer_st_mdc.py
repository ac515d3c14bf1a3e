"""Infer_ST_MDC (TREES): the species tree with the fewest extra lineages."""

from phylonet_py.commands.lineages import mdc_command

COMMAND = mdc_command(
    unrooted=False, layout=lambda tree, total: [tree, f" Total number of extra lineages:{total}"]
)

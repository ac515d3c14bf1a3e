"""The credible set in what MCMC_GT printed."""

import re

_RANK = re.compile(
    r"Rank = (\d+); Size = \d+; Percent = [^;]+; MAP = (-?\d+\.\d+(?:E-?\d+)?):"
    # A quoted name may hold a semicolon. Without one at the end, the reader reports the cut.
    r"((?:'[^']*'|[^';])*;?)"
)


def credible_network(line: str) -> tuple[str, float, str] | None:
    """Of a line of the set: the topology's best network, its log posterior and a title."""
    match = _RANK.match(line)
    return match and (match[3], float(match[2]), f"Rank {match[1]}")

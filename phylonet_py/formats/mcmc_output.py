"""The credible set in what MCMC_GT printed."""

import re

# Quoted names may hold anything, so the network ends only where its mean posterior follows.
_RANK = re.compile(
    r"Rank = (\d+); Size = \d+; Percent = [^;]+; MAP = (-?\d+\.\d+(?:E-?\d+)?):(.*;) Ave=.*"
)


def credible_network(line: str) -> tuple[str, float, str] | None:
    """Of a line of the set: the topology's best network, its log posterior and a title."""
    match = _RANK.fullmatch(line)
    return match and (match[3], float(match[2]), f"Rank {match[1]}")

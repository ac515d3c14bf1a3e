from typing import Any

from phylonet_py.model.network import Network

def simulate(
    network: Network, leaves: list[int], count: int, seed: int, keep_lengths: bool
) -> dict[str, Any]: ...

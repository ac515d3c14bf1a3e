from phylonet_py.model.network import Network

class Binary:
    network: Network
    strictly_binary: bool
    def __init__(self, network: Network, species_index: dict[str, int]) -> None: ...

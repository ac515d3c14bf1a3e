"""One spelling for each network, however it was built or written."""

from hashlib import blake2b

from phylonet_py.model.network import Edge, Network


def canonical(network: Network) -> Network:
    """With its nodes and edges in an order that only the topology decides, and no inner labels."""
    keys = _keys(network)
    edges: list[Edge] = []
    seen, waiting = {0}, [0]
    while waiting:
        for edge in sorted(network.edges_below[waiting.pop()], key=lambda edge: keys[edge.child]):
            edges.append(edge)
            if edge.child not in seen:
                seen.add(edge.child)
                waiting.append(edge.child)
    labels = [
        "" if below else label
        for label, below in zip(network.labels, network.edges_below, strict=True)
    ]
    return Network(labels, edges)


def topology_text(network: Network) -> str:
    """Equal for equal topologies, and so fit to break ties."""
    return bare(canonical(network)).to_newick()


def bare(network: Network) -> Network:
    return Network(network.labels, [Edge(edge.parent, edge.child) for edge in network.edges])


def undirected_shape(network: Network) -> bytes:
    """Equal for networks that differ only in their roots and in the directions of their edges."""
    neighbours: list[list[int]] = [[] for _ in network.labels]
    links = [edge[:2] for edge in network.edges]
    if len(network.edges_below[0]) == 2:
        first, second = network.edges_below[0]
        links = [link for link in links if link[0]] + [(first.child, second.child)]
    for one, other in links:
        neighbours[one].append(other)
        neighbours[other].append(one)
    # Each node's colour takes in its neighbours', until that tells no more nodes apart.
    colours = [
        b"" if below else name.encode()
        for name, below in zip(network.labels, network.edges_below, strict=True)
    ]
    distinct = 0
    while distinct < (distinct := len(set(colours))):
        colours = [
            _digest([colour, *sorted(colours[other] for other in near)])
            for colour, near in zip(colours, neighbours, strict=True)
        ]
    return _digest(sorted(colours))


def _keys(network: Network) -> list[tuple[str, bytes]]:
    """Per node, its first taxon and a digest of all that lies below it."""
    keys = [(label, label.encode()) for label in network.labels]
    for node in reversed(range(len(keys))):
        if below := sorted(keys[edge.child] for edge in network.edges_below[node]):
            keys[node] = below[0][0], _digest([digest for _, digest in below])
    return keys


def _digest(parts: list[bytes]) -> bytes:
    return blake2b(b"\0".join(parts), digest_size=16).digest()

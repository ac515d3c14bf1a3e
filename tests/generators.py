"""Seeded random inputs."""

from phylonet_py import Edge, InputError, Network


def taxon_names(count):
    return [f"t{number}" for number in range(count)]


def random_tree(rng, tips, polytomies=0.0):
    """Newick of a random topology; each join takes one more child with that probability."""
    parts = list(tips)
    while len(parts) > 1:
        rng.shuffle(parts)
        size = 2
        while size < len(parts) and rng.random() < polytomies:
            size += 1
        parts[:size] = ["(" + ",".join(parts[:size]) + ")"]
    return parts[0] + ";"


def random_network(rng, taxa, reticulations):
    """A binary network of any level on t0, t1, ..., with lengths and gammas."""
    network = Network.from_newick(random_tree(rng, taxon_names(taxa)))
    while network.reticulations < reticulations:
        edges = list(network.edges)
        donor, recipient = rng.sample(edges, 2)
        tail, head = len(network.labels), len(network.labels) + 1
        edges = [edge for edge in edges if edge not in (donor, recipient)]
        for edge, node in ((donor, tail), (recipient, head)):
            edges += [Edge(edge.parent, node), Edge(node, edge.child)]
        try:
            network = Network([*network.labels, "", ""], [*edges, Edge(tail, head)])
        except InputError:
            continue
    gammas = {}
    for node in network.hybrids:
        first, second = network.edges_above[node]
        gammas[first] = rng.uniform(0.1, 0.9)
        gammas[second] = 1 - gammas[first]
    edges = [
        edge._replace(length=rng.uniform(0.05, 1.5), gamma=gammas.get(edge))
        for edge in network.edges
    ]
    return Network(network.labels, edges)

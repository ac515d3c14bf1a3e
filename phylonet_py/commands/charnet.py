"""Charnet NET -m tree|cluster|tri: what a network is made of."""

from collections.abc import Iterable

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.session import Session
from phylonet_py.commands.switches import method_switch
from phylonet_py.model.newick_writing import quote
from phylonet_py.networks.displayed import (
    clusters,
    displayed_trees,
    require_few_trees,
    tripartitions,
)


def prepare(call: Call) -> Job:
    network = call.network(call.positional[0])
    method = call.required("m")
    if method != "tri":
        require_few_trees(network)
    quoted = {name: quote(name) for name in network.taxa}

    def listed(names: Iterable[str]) -> str:
        return " ".join(map(quoted.__getitem__, sorted(names)))

    def job(session: Session) -> list[str]:
        if method == "cluster":
            return list(map(listed, clusters(network)))
        if method == "tri":
            found = tripartitions(network).items()
            return ["; ".join(map(listed, parts)) for parts, times in found for _ in range(times)]
        lines = [tree.to_newick(inner_labels=False) for tree in displayed_trees(network)]
        for line in lines:
            session.publish(line)
        return lines

    return job


COMMAND = Command(1, {"m": method_switch("tree", "cluster", "tri")}, prepare)

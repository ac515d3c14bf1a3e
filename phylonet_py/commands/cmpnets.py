"""Cmpnets NET1 NET2 -m METHOD: the distance between two networks."""

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.session import Session
from phylonet_py.commands.switches import method_switch
from phylonet_py.model.numbers import java_double
from phylonet_py.networks.distances import (
    METHODS,
    check_comparison,
    network_distance,
    require_same_taxa,
)

_TITLES = {
    "cluster": "The cluster-based distance",
    "tri": "The tripartition-based distance",
    "tree": "The tree-based distance",
    "luay": "The Luay's distance",
    "rnbs": "rNBS dissimilarity",
    "apd": "APD dissimilarity",
    "normapd": "NormAPD dissimilarity",
    "wapd": "WAPD dissimilarity",
    "normwapd": "NormWAPD dissimilarity",
}


def prepare(call: Call) -> Job:
    first, second = map(call.network, call.positional)
    method = call.required("m")
    require_same_taxa(first, second, (call.positional[0].text, call.positional[1].text))
    check_comparison(first, second, method)

    def job(session: Session) -> list[str]:
        value, *sides = network_distance(first, second, method)
        numbers = [java_double(number) for number in (*sides, value) if number is not None]
        return [f"{_TITLES[method]} between two networks: {' '.join(numbers)}"]

    return job


COMMAND = Command(2, {"m": method_switch(*METHODS)}, prepare)

"""SymmetricDifference MODEL ESTIMATE: the Robinson-Foulds distance."""

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.session import Session
from phylonet_py.commands.switches import FLAG
from phylonet_py.model.numbers import java_double
from phylonet_py.networks.distances import check_trees, require_same_taxa, symmetric_difference


def prepare(call: Call) -> Job:
    model, estimate = map(call.network, call.positional)
    require_same_taxa(model, estimate, (call.positional[0].text, call.positional[1].text))
    check_trees(model, estimate)

    def job(session: Session) -> list[str]:
        found = symmetric_difference(model, estimate, rooted="r" in call.values)
        return [
            f"# False Positive Edges: {found.false_positives}",
            f"# False Negative Edges: {found.false_negatives}",
            f"# Internal Edges Model: {found.model_edges}",
            f"# Internal Edges Experimental: {found.estimate_edges}",
            f"Normalized False Positive: {java_double(found.false_positive_rate)}",
            f"Normalized False Negative: {java_double(found.false_negative_rate)}",
            f"Normalized RF-Distance: {java_double(found.normalized)}",
        ]

    return job


COMMAND = Command(2, {"r": FLAG}, prepare)

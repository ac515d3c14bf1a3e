"""Nexus_Out FILE: later commands also write their trees there."""

from phylonet_py.commands.call import Call, Command, Job
from phylonet_py.commands.session import Session, TreeFile


def prepare(call: Call) -> Job:
    path = call.output_path(call.positional[0])

    def job(session: Session) -> list[str]:
        session.tree_file = TreeFile(path)
        return []

    return job


COMMAND = Command(1, {}, prepare)

"""Checks every command of a file, then runs them in PhyloNet's framing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from phylonet_py.commands.call import Call, Job
from phylonet_py.commands.registry import find_command
from phylonet_py.commands.script import Script
from phylonet_py.commands.session import Session
from phylonet_py.errors import PhyloNetError, notes
from phylonet_py.formats.files import write_atomically
from phylonet_py.formats.statements import Statement


def run_script(script: Script, session: Session) -> None:
    """Raises an ExceptionGroup of all the problems found, before anything has run."""
    if not script.statements:
        notes.warning("the file has no commands; a PHYLONET block holds them")
    for number, (call, job) in enumerate(prepare_all(script)):
        session.write("\n" * (2 if number else 1) + call.echo())
        with _located(call.statement):
            result = "".join(f"\n{line}" for line in job(session))
        if call.result_file is not None:
            result = _store(result, call.result_file, session)
        session.write(result)
        if session.tree_file:
            session.tree_file.add(number + 1, call.statement.name, session.published)
        session.published.clear()
        if session.unfinished:
            break
    session.write("\n")
    if session.unfinished:
        raise session.unfinished


def prepare_all(script: Script) -> list[tuple[Call, Job]]:
    prepared = []
    problems: list[PhyloNetError] = []
    for statement in script.statements:
        try:
            with _located(statement):
                command = find_command(statement.name)
                call = Call(script, statement, command)
                problems += call.problems
                if not call.problems:
                    prepared.append((call, command.prepare(call)))
        except PhyloNetError as error:
            problems.append(error)
    if problems:
        raise ExceptionGroup("The file has errors.", problems)
    return prepared


def _store(result: str, name: str, session: Session) -> str:
    try:
        write_atomically(name, result)
    except OSError:
        session.write(result + "\n")  # so that a full disk does not lose the work
        raise
    return f"\nWriting output to {os.path.join(os.getcwd(), name)}"


@contextmanager
def _located(statement: Statement) -> Iterator[None]:
    """Points errors that have no position of their own at the command."""
    try:
        yield
    except PhyloNetError as error:
        error.position = error.position or statement.position
        raise

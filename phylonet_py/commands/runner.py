"""Checks every command of a file, then runs them in PhyloNet's framing."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import filterfalse

from phylonet_py.commands.call import Call, Job
from phylonet_py.commands.registry import find_command
from phylonet_py.commands.script import Script
from phylonet_py.commands.session import Session
from phylonet_py.errors import Cancelled, InputError, PhyloNetError, notes
from phylonet_py.formats.files import PathLike, is_device, refuse_overwriting, write_atomically
from phylonet_py.formats.statements import Statement


def run_script(script: Script, session: Session, other_inputs: Sequence[PathLike] = ()) -> None:
    """Raises an ExceptionGroup of all the problems found, before anything has run.

    No command may write to `other_inputs`, the files that the command line names.
    """
    if not script.statements:
        notes.warning("the file has no commands; a PHYLONET block holds them")
    with _stoppable("the check of the commands", session):
        prepared = prepare_all(script)
    _refuse_clashing_outputs([call for call, _ in prepared], other_inputs)
    try:
        for number, (call, job) in enumerate(prepared, 1):
            _run_command(number, call, job, session)
            if session.unfinished:
                break
    finally:
        if session.tree_file:
            session.tree_file.close()
    session.write("\n")
    if session.unfinished:
        raise session.unfinished


def _run_command(number: int, call: Call, job: Job, session: Session) -> None:
    if number > 1:
        session.require_time()
    session.write("\n" * min(number, 2) + call.echo())
    tree_file = session.tree_file
    with _located(call.statement), _stoppable(call.statement.name, session):
        lines = job(session)
    result = "".join(f"\n{line}" for line in lines)
    if call.result_file is not None:
        result = _store(result, call.result_file, session)
    session.write(result)
    if tree_file and tree_file is not session.tree_file:
        tree_file.close()
    if session.tree_file:
        session.tree_file.add(number, call.statement.name, session.published)
    session.published.clear()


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
        except Cancelled:
            raise
        except PhyloNetError as error:
            problems.append(error)
    if problems:
        raise ExceptionGroup("The file has errors.", problems)
    return prepared


def _refuse_clashing_outputs(calls: list[Call], inputs: Sequence[PathLike]) -> None:
    first_line: dict[str, int] = {}
    for call in calls:
        names = [] if call.result_file is None else [call.result_file]
        if call.statement.name.lower() == "nexus_out":
            names.append(call.positional[0].text)
        with _located(call.statement):
            refuse_overwriting(names, inputs)
            for name in filterfalse(is_device, names):
                if line := first_line.get(target := os.path.realpath(name)):
                    raise InputError(
                        f"The command on line {line} writes to '{name}' too, and its result "
                        "would be lost. Give each command its own file."
                    )
                first_line[target] = call.statement.position.line


def _store(result: str, name: str, session: Session) -> str:
    try:
        write_atomically(name, result)
    except OSError:
        session.write(result + "\n")  # so that a full disk does not lose the work
        raise
    return f"\nWriting output to {os.path.join(os.getcwd(), name)}"


@contextmanager
def _stoppable(label: str, session: Session) -> Iterator[None]:
    try:
        with session.watching(label):
            yield
    except (Cancelled, KeyboardInterrupt):
        notes.info("%s was stopped before it had a result", label)
        raise


@contextmanager
def _located(statement: Statement) -> Iterator[None]:
    """Points errors that have no position of their own at the command."""
    try:
        yield
    except PhyloNetError as error:
        error.position = error.position or statement.position
        raise

"""One statement matched against its command's table."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from phylonet_py.commands.script import Script
from phylonet_py.commands.session import Session
from phylonet_py.commands.switches import Switch
from phylonet_py.data.preparation import prepare
from phylonet_py.data.rootedness import IfUnrooted
from phylonet_py.errors import InputError, did_you_mean, notes
from phylonet_py.formats.files import can_write
from phylonet_py.formats.statements import Argument, Statement
from phylonet_py.formats.tree_files import note_two_supports
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap, note_lookalikes

# Does the work and gives the lines of the result.
Job = Callable[[Session], list[str]]

_SWITCH = re.compile(r"--?([A-Za-z].*)")
# PhyloNet's default threshold, at which nothing is contracted.
_NO_COLLAPSING = 100


@dataclass(frozen=True)
class Command:
    """`prepare` checks everything that can be checked, and leaves the work to its job."""

    required: int
    switches: Mapping[str, Switch]
    prepare: Callable[["Call"], Job]


class Call:
    """`values` has each switch given, in lower case and without its dash; a flag's is True."""

    def __init__(self, script: Script, statement: Statement, command: Command) -> None:
        self.script = script
        self.statement = statement
        self.positional = statement.parameters[: command.required]
        self.values: dict[str, Any] = {}
        self.result_file: str | None = None
        self.prepared_loci: Loci | None = None  # what `loci` last gave
        self.problems: list[InputError] = []
        # MCMC_GT -sum has a switch in the place of the trees.
        if self.positional and (name := _switch_name(self.positional[0])) in command.switches:
            self._read_switch(name, [], command.switches)
        if len(self.positional) < command.required:
            raise InputError(
                f"Expected at least {command.required} parameters for command {statement.name} "
                f"but found {len(self.positional)}.",
                statement.position,
            )
        rest = statement.parameters[command.required :][::-1]
        previous = ""
        while rest:
            parameter = rest.pop()
            name = _switch_name(parameter)
            try:
                if name:
                    self._read_switch(name, rest, command.switches)
                else:
                    self._read_stray(parameter, previous, not rest, command.switches)
            except InputError as error:
                self.problems.append(InputError(error.message, parameter.position))
            previous = name

    @property
    def taxon_map(self) -> TaxonMap | None:
        return self.values.get("a")

    def required(self, switch: str) -> Any:
        if switch not in self.values:
            raise InputError(f"{self.statement.name} needs the switch -{switch}.")
        return self.values[switch]

    def echo(self) -> str:
        words = [
            f"({', '.join(self.names(parameter))})" if parameter.kind == "list" else parameter.typed
            for parameter in self.statement.parameters
        ]
        return " ".join([self.statement.name, *words])

    def names(self, parameter: Argument) -> list[str]:
        """The expanded items of a list or set."""
        if parameter.kind not in ("list", "set"):
            raise InputError(
                f"Expected identifier list or set list, found {parameter.kind}.", parameter.position
            )
        return self.script.expand(parameter.items, self.statement.trees_above)

    def network(self, parameter: Argument) -> Network:
        if parameter.kind not in ("identifier", "quoted string"):
            raise InputError(f"Expected identifier, found {parameter.kind}.", parameter.position)
        return self.script.network(parameter.text, parameter.position)

    def output_path(self, parameter: Argument) -> str:
        """The name of a file that can be written."""
        if not can_write(parameter.text):
            name = parameter.text or parameter.typed
            raise InputError(f"Invalid file name: '{name}'.", parameter.position)
        if self.script.is_source(parameter.text):
            raise InputError(
                f"The result file '{parameter.text}' is the input file.", parameter.position
            )
        return parameter.text

    def loci(
        self,
        parameter: Argument,
        *,
        set_list: bool = False,
        rooted: bool = True,
        lengths: bool = False,
        searches: bool = False,
        sums_over_roots: bool = False,
        unrooted: bool = False,
    ) -> Loci:
        """The listed trees, rooted as the command line asks and collapsed by -b.

        `rooted` is False if the command ignores the roots, and `unrooted` is for a search that can
        do without them. The trees keep their lengths only for `lengths` or -bl.
        """
        options, threshold = self.script.options, self.values.get("b")
        if threshold is not None and threshold >= _NO_COLLAPSING:
            notes.warning("-b of 100 or more collapses nothing, as in PhyloNet")
            threshold = None
        strict = searches and not options.as_written
        policy = IfUnrooted.NEED_ONE_ROOT if strict else IfUnrooted.AS_WRITTEN
        policy = IfUnrooted.KEEP if unrooted else policy
        lengths = lengths or "bl" in self.values
        wanted = replace(
            options.preparation,
            taxon_map=self.taxon_map,
            collapse=threshold,
            contract_identical=threshold is not None,
            if_unrooted=policy if rooted else IfUnrooted.NO_MATTER,
            sums_over_roots=sums_over_roots,
            for_search=strict,
            keep_lengths=lengths,
        )
        trees = self._listed_trees(parameter, set_list)
        if threshold is not None and trees.several_supports:
            note_two_supports(options.support_value)
        note_lookalikes(trees.tips if self.taxon_map is None else self.taxon_map, "species")
        self.prepared_loci = prepare(trees, wanted)
        return self.prepared_loci

    def _listed_trees(self, parameter: Argument, set_list: bool) -> GeneTrees:
        script = self.script
        if parameter.kind != "set list":
            groups = [self.names(parameter)]
        elif set_list:
            groups = [script.expand(items, self.statement.trees_above) for items in parameter.sets]
        else:
            raise InputError(f"{self.statement.name} takes no set list.", parameter.position)
        trees = script.trees.select(
            [script.tree_number(name, parameter.position) for names in groups for name in names]
        )
        if parameter.kind != "set list":
            return trees
        if not all(groups):
            raise InputError("A locus of the set list has no trees.", parameter.position)
        return trees.with_loci(np.repeat(np.arange(len(groups)), list(map(len, groups))))

    def _read_switch(self, name: str, rest: list[Argument], table: Mapping[str, Switch]) -> None:
        if name not in table:
            raise InputError(f"Unknown switch -{name}{_nearest_switch(name, table)}")
        switch = table[name]
        if switch.unsupported:
            raise InputError(f"Switch -{name} of {self.statement.name} is not supported.")
        value = rest.pop() if switch.read and rest and not _switch_name(rest[-1]) else None
        if name in self.values:
            raise InputError(f"Duplicate switch -{name}")
        if switch.read is None:
            self.values[name] = True
            return
        if value is None:
            raise InputError(f"Expected value after switch -{name}.")
        try:
            self.values[name] = switch.read(value)
        except InputError:
            raise
        except ValueError:
            complaint = switch.complaint.format(switch=name, value=value.typed[:60])
            raise InputError(complaint) from None

    def _read_stray(
        self, parameter: Argument, previous: str, last: bool, table: Mapping[str, Switch]
    ) -> None:
        word = parameter.text
        if parameter.kind not in ("identifier", "quoted string"):
            raise InputError(f"This {parameter.kind} belongs to no switch.")
        if word[:1] in ("\N{EN DASH}", "\N{EM DASH}", "\N{MINUS SIGN}"):
            raise InputError(f"'{word}' starts with a typographic dash. Type -{word[1:]}")
        hint = f"; did you mean -{word}?" if word.lower() in table else ""
        if not last or word.startswith("-"):
            notes.warning("'%s' is neither a switch nor a value, and is ignored%s", word, hint)
        elif previous == "di":
            # Pipelines redirect stdout to this very name, and rely on PhyloNet ignoring it.
            notes.warning("'%s' right after -di is ignored; the result goes to stdout", word)
        else:
            self.result_file = self.output_path(parameter)
            if hint:
                notes.warning("'%s' is taken as the name of the result file%s", word, hint)


def _switch_name(parameter: Argument) -> str:
    match = _SWITCH.fullmatch(parameter.text) if parameter.kind == "identifier" else None
    return match[1].lower() if match else ""


def _nearest_switch(name: str, table: Mapping[str, Switch]) -> str:
    hint = did_you_mean(f"-{name}", [f"-{known}" for known in table])
    return f".{hint}" if hint else ""

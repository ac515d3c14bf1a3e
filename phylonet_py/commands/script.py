"""A parsed PhyloNet file, and the lookup of the names that its commands use."""

import os
import re
from collections.abc import Iterator

from phylonet_py._core.trees.scanner import Scanner
from phylonet_py.commands.script_options import ScriptOptions
from phylonet_py.errors import InputError, Position, did_you_mean
from phylonet_py.formats.files import PathLike, open_text
from phylonet_py.formats.nexus import NexusReader
from phylonet_py.formats.tree_collector import TreeCollector
from phylonet_py.model.network import Network

_RANGE = re.compile(r"(.*?)(\d{1,18})-\1(\d{1,18})")


class Script:
    def __init__(self, path: PathLike, options: ScriptOptions) -> None:
        collector = TreeCollector(keep_lengths=True, support_value=options.support_value)
        with open_text(path) as stream:
            scanner = Scanner(stream, str(path))
            content = NexusReader(scanner, collector, options.tolerance, script=True).read()
        self.path = path
        self.options = options
        self.statements = content.statements
        self.trees = collector.finish()
        self._tree_index = content.tree_index
        self._networks = content.networks

    def is_source(self, path: PathLike) -> bool:
        return os.path.isfile(path) and os.path.samefile(path, self.path)

    def network(self, name: str, position: Position) -> Network:
        """A network or a tree."""
        if name in self._networks:
            return self._networks[name]
        return self.trees[self.tree_number(name, position)]

    def tree_number(self, name: str, position: Position) -> int:
        if name in self._tree_index:
            return self._tree_index[name]
        if name in self._networks:
            raise InputError(f"'{name}' is a network, so it cannot be a gene tree.", position)
        # Among thousands of numbered names, the nearest one is slow to find and no help.
        known = [*self._networks, *(self._tree_index if len(self._tree_index) < 1000 else ())]
        raise InputError(f"Unknown identifier '{name}'.{did_you_mean(name, known)}", position)

    def expand(self, items: list[str], trees_above: int) -> list[str]:
        """The names in a list, with `all` and ranges in PhyloNet's descending order."""
        if len(items) == 1 and items[0].lower() == "all":
            above = self.trees.names[:trees_above][::-1]
            return [name for name in above if name not in self._networks]
        return [name for item in items for name in reversed(list(self._range(item)))]

    def _range(self, item: str) -> Iterator[str]:
        """Ascending, and ending at the first name that is not defined."""
        match = None if self._defines(item) else _RANGE.fullmatch(item)
        if not match or int(match[2]) > int(match[3]):
            yield item
            return
        width = len(match[2]) if self._defines(match[1] + match[2]) else 0
        for number in range(int(match[2]), int(match[3]) + 1):
            name = f"{match[1]}{number:0{width}}"
            yield name
            if not self._defines(name):
                return

    def _defines(self, name: str) -> bool:
        return name in self._tree_index or name in self._networks

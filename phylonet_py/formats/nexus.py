"""The blocks of a NEXUS file."""

from collections.abc import Callable
from dataclasses import dataclass, field

from phylonet_py._core.trees.scanner import Scanner
from phylonet_py.errors import InputError
from phylonet_py.formats.statements import Statement, expect, read_statement, unexpected
from phylonet_py.formats.tree_collector import TreeCollector
from phylonet_py.model.network import Network
from phylonet_py.model.newick_reading import read_network


@dataclass
class NexusContent:
    """What a file defines. Trees and networks share one name space, and a name may be both."""

    tree_index: dict[str, int] = field(default_factory=dict)
    networks: dict[str, Network] = field(default_factory=dict)
    statements: list[Statement] = field(default_factory=list)


class NexusReader:
    """Sends trees to the collector.

    Only a `script` has commands and needs unique names. It is read as PhyloNet reads it, to which
    a TAXA block and UTREE mean nothing.
    """

    def __init__(
        self, scanner: Scanner, collector: TreeCollector, tolerance: float, script: bool
    ) -> None:
        self._scanner = scanner
        self._collector = collector
        self._tolerance = tolerance
        self._script = script
        self._content = NexusContent()
        self._taxon_by_number: dict[str, str] = {}

    def read(self) -> NexusContent:
        scanner = self._scanner
        kind, text = scanner.next()
        if text.lower() != "#nexus":
            hint = " (a Newick file goes to `phylonet-py infer` or `draw`)" * (text == "(")
            raise unexpected(
                scanner, f"the header #NEXUS at the start of the file{hint}", kind, text
            )
        handlers = {"trees": self._tree_statement, "networks": self._network_statement}
        if self._script:
            handlers["phylonet"] = self._command
        else:
            handlers["taxa"] = self._taxa_statement
        while True:
            kind, text = scanner.next()
            if kind == "end":
                return self._content
            if text.lower() == "#nexus":  # files that were joined
                self._taxon_by_number = {}
                continue
            if kind == ";":
                continue
            if text.lower() != "begin":
                raise unexpected(scanner, "BEGIN", kind, text)
            name = expect(scanner, "word", "the name of a block")
            expect(scanner, ";", "';'")
            self._block(name, handlers.get(name.lower(), self._skip))

    def _block(self, name: str, handle: Callable[[str], None]) -> None:
        scanner = self._scanner
        self._collector.reader.translate(self._taxon_by_number)
        while True:
            kind, text = scanner.next()
            scanner.hold()
            keyword = text.lower()
            if kind == "end" or keyword == "begin":
                wanted = f"END; to close the {name} block (or a ';' before its END)"
                raise unexpected(scanner, wanted, kind, text)
            if keyword in ("end", "endblock"):
                if scanner.next()[0] != ";":
                    scanner.unread()
                self._collector.reader.translate({})
                return
            if kind != ";":
                handle(keyword)

    def _skip(self, keyword: str) -> None:
        self._scanner.skip_statement()

    def _taxa_statement(self, keyword: str) -> None:
        if keyword != "taxlabels":
            self._skip(keyword)
            return
        labels = []
        while (token := self._scanner.next(newick=True))[0] not in (";", "end"):
            if token[0] in ("word", "quoted"):
                labels.append(token[1])
        # Where labels are numbers themselves, the trees use the labels.
        numbered = () if any(map(str.isdigit, labels)) else enumerate(labels, 1)
        self._taxon_by_number = {str(number): label for number, label in numbered}

    def _command(self, keyword: str) -> None:
        self._scanner.unread()
        self._content.statements.append(read_statement(self._scanner, len(self._collector)))

    def _tree_statement(self, keyword: str) -> None:
        if keyword in ("tree", "utree"):
            name = self._definition()
            self._content.tree_index[name] = len(self._collector)
            unrooted = keyword == "utree" and not self._script
            if not self._collector.read(self._scanner, name, unrooted):
                raise unexpected(self._scanner, "a tree", "end", "")
        else:
            self._other_statement(keyword, "Tree NAME = (...);")

    def _network_statement(self, keyword: str) -> None:
        if keyword == "network":
            name = self._definition()
            position = self._scanner.position
            network = read_network(
                Network,
                self._scanner,
                self._collector.reader,
                self._tolerance,
                every_gamma=self._script,
            )
            if network is None:
                raise unexpected(self._scanner, "a network", "end", "")
            if self._script and self._collector.reader.unrooted:
                raise InputError("Networks may not be unrooted.", position)
            self._content.networks[name] = network
            if self._script and network.edges and not network.hybrids:
                self._content.tree_index[name] = len(self._collector)
                self._collector.keep_network(self._scanner, name)
        else:
            self._other_statement(keyword, "Network NAME = (...);")

    def _other_statement(self, keyword: str, usual: str) -> None:
        if keyword == "translate":
            self._collector.reader.translate(self._taxon_by_number | self._translation())
        elif keyword in ("title", "link", "properties", "blockid", "id"):
            self._skip(keyword)
        else:
            raise unexpected(self._scanner, f"'{usual}' or END;", "word", self._scanner.held_text())

    def _definition(self) -> str:
        """Reads `[*] name =`."""
        scanner = self._scanner
        kind, name = scanner.next()
        if name == "*":
            kind, name = scanner.next()
        if kind not in ("word", "quoted"):
            raise unexpected(scanner, "a name", kind, name)
        name = name.removeprefix("*")
        if self._script and (name in self._content.tree_index or name in self._content.networks):
            raise InputError(f"Duplicate identifier '{name}'.", scanner.position)
        expect(scanner, "=", "'='")
        return name

    def _translation(self) -> dict[str, str]:
        scanner = self._scanner
        table: dict[str, str] = {}
        while True:
            kind, key = scanner.next()
            if kind == ";":
                return table
            if kind == ",":
                continue
            if kind not in ("word", "quoted"):
                raise unexpected(scanner, "an entry of the TRANSLATE table", kind, key)
            if key in table:
                raise InputError(f"The TRANSLATE table lists '{key}' twice.", scanner.position)
            table[key] = expect(scanner, "word", f"the name that '{key}' stands for")
            kind, text = scanner.next()
            if kind not in (",", ";"):
                raise unexpected(
                    scanner, "',' or ';' (a name with a space needs quotes)", kind, text
                )
            scanner.unread()

"""Gene trees and networks from files, text and other libraries' objects."""

import io
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Union

from phylonet_py._core.trees.scanner import Scanner
from phylonet_py.errors import InputError, notes
from phylonet_py.formats.files import PathLike, open_text
from phylonet_py.formats.nexus import NexusReader
from phylonet_py.formats.phylonet_output import read_phylonet_output
from phylonet_py.formats.tree_collector import SupportValue as SupportValue
from phylonet_py.formats.tree_collector import TreeCollector
from phylonet_py.formats.tree_lists import read_network_list, read_tree_list
from phylonet_py.model.ete import from_ete3
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.graph import Graph
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import DEFAULT_GAMMA_TOLERANCE, Network
from phylonet_py.model.newick_writing import write_network
from phylonet_py.model.taxon_map import note_lookalikes

if TYPE_CHECKING:
    import ete3

TreeSource = Union[PathLike, Network, "ete3.Tree"]
TreesLike = Loci | GeneTrees | TreeSource | Iterable[TreeSource]


def read_gene_trees(
    sources: TreesLike,
    *,
    keep_lengths: bool = False,
    support_value: SupportValue = None,
    repeated_tips: bool = False,
) -> GeneTrees:
    """Reads one source or several: a Newick or NEXUS file, such text, a Network or an ete3 tree.

    A string is text if it starts with `(` or holds a `;`, and names no file. Branch lengths are
    dropped unless asked for. `support_value` picks from labels such as 88.1/95: "first", "last"
    or a position from 1. With `repeated_tips`, a name may occur several times in one tree.
    """
    if isinstance(sources, GeneTrees | Loci):
        return sources.trees if isinstance(sources, Loci) else sources
    single = isinstance(sources, str | os.PathLike | Network) or hasattr(sources, "traverse")
    listed = [sources] if single else list(sources)  # type: ignore[arg-type]
    collector = TreeCollector(keep_lengths, support_value, repeated_tips)
    follows_object = False
    for place, source in enumerate(listed):
        if hasattr(source, "traverse"):
            source = from_ete3(source)
        is_object = isinstance(source, Graph)
        collector.source_number += place > 0 and not (is_object and follows_object)
        follows_object = is_object
        if isinstance(source, Graph):
            source = write_network(source)
        if isinstance(source, str) and _is_text(source):
            _collect(Scanner(io.StringIO(source, newline=None), ""), collector)
        elif isinstance(source, str | os.PathLike):
            with open_text(source) as stream:
                _collect(Scanner(stream, os.fspath(source)), collector)
        else:
            raise TypeError(f"Cannot read gene trees from {type(source).__name__}.")
    if listed and not len(collector):
        first = str(listed[0])
        place_name = "the text" if _is_text(first) else first
        raise InputError(f"No trees in {place_name}{' or the others' * (len(listed) > 1)}.")
    trees = collector.finish()
    note_lookalikes(trees.taxa, "tips")
    return trees


def read_networks(path: PathLike, tolerance: float = DEFAULT_GAMMA_TOLERANCE) -> list[Network]:
    """The networks of a Rich Newick file, or the results in a saved PhyloNet output.

    Of a NEXUS file, its networks or else its trees.
    """
    with open_text(path) as stream:
        scanner = Scanner(stream, os.fspath(path))
        if scanner.starts_with(b"#nexus"):
            collector = TreeCollector(keep_lengths=True)
            content = NexusReader(scanner, collector, tolerance, script=False).read()
            networks = list(content.networks.values()) or list(collector.finish())
        elif scanner.starts_with(b"(") or scanner.starts_with(b"["):
            networks = read_network_list(scanner, tolerance)
        else:
            networks = [saved.network for saved in read_phylonet_output(path, tolerance=tolerance)]
    if not networks:
        raise InputError(f"No tree or network in {path}.")
    return networks


def note_two_supports(support_value: SupportValue) -> None:
    notes.info(
        "labels such as 88.1/95 hold several supports; the %s is used (see --support-value)",
        support_value or "last",
    )


def _is_text(source: str) -> bool:
    return (";" in source or source.startswith("(")) and not os.path.exists(source)


def _collect(scanner: Scanner, collector: TreeCollector) -> None:
    """An empty file is a locus without a tree. Any other file without one is the wrong file."""
    before = len(collector) + collector.without_tree
    if scanner.starts_with(b"#nexus"):
        NexusReader(scanner, collector, DEFAULT_GAMMA_TOLERANCE, script=False).read()
    elif scanner.at_end():
        collector.without_tree += 1
    else:
        read_tree_list(scanner, collector)
    if len(collector) + collector.without_tree == before:
        raise InputError(f"No trees in {scanner.source or 'the text'}.")

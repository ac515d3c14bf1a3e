"""The options of the sub-commands that read gene-tree files."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phylonet_py.cli.options import add_gene_tree_options, names, non_negative

if TYPE_CHECKING:
    from phylonet_py.model.loci import Loci

# These go, under the same names, to `read_loci`. One that is not given is None.
_READING = """taxon_map species_separator taxa outgroup ranked_outgroup root_on as_rooted collapse
    normalize_alleles locus_per_file burnin support_value contract_identical root_by_first_pass
    threads""".split()  # noqa: SIM905


def add_loci_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="gene trees in Newick or NEXUS; may be gzipped")
    add("--map", dest="taxon_map", metavar="FILE", help="two columns, or ASTRAL's species:a,b")
    add("--species-separator", metavar="TEXT", help="what ends the species in the name of a tip")
    add("--taxa", type=names, metavar="A,B", help="keep only these and the outgroup")
    add("--collapse", type=non_negative, metavar="T", help="contract edges with support below T")
    add_gene_tree_options(parser)
    add(
        "--locus-per-file",
        action=argparse.BooleanOptionalAction,
        help="each file is one locus's sample of trees",
    )
    add("--burnin", type=float, metavar="SHARE", help="drop this share of each file")
    add("--max-length", type=float, metavar="L", help="of a branch (default: 30)")
    add("--threads", type=int, metavar="N", help="(default: every core that may be used)")
    parser.set_defaults(outgroup=None, ranked_outgroup=None, as_rooted=None)


def loci_from(options: argparse.Namespace, saved: dict[str, Any]) -> "Loci":
    """What the command line does not give comes from the `saved` settings of a checkpoint."""
    from phylonet_py.data.reading import read_loci
    from phylonet_py.model.network import Network

    choices = {name: saved.get(name) for name in _READING} | {"taxon_map": saved.get("map")}
    choices["root_on"] = choices["root_on"] and Network.from_newick(choices["root_on"])
    if choices["support_value"] == "last":
        choices["support_value"] = None
    choices |= {
        name: value for name in _READING if (value := getattr(options, name, None)) is not None
    }
    return read_loci(
        map(Path, options.files), **{n: v for n, v in choices.items() if v is not None}
    )

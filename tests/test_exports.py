import random
import re
import shutil
import subprocess

import pytest

from phylonet_py import InputError, Network, export
from phylonet_py.networks.clades import fork_clades, major_clades, minor_edge
from phylonet_py.networks.marks import Mark, marked
from tests.generators import random_network

NETWORK = "(((C:1.0,(B:1.0)#H1:1.0:80:0.3):0.4,(#H1:1.0::0.7,A:1.0):0.5):0.7:98,'D d':1.0);"
PROGRAMS = ["ape", "dendroscope", "icytree", "phylonetworks"]
# For each network a line: the tips below each inner node of the backbone, with the node's label,
# and then the two nodes of each reticulation.
READ_WITH_APE = """
for (line in readLines(file("stdin"))) {
  network <- ape::read.evonet(text = line)
  tips <- length(network$tip.label)
  below <- function(node) {
    if (node <= tips) return(network$tip.label[node])
    unlist(lapply(network$edge[network$edge[, 1] == node, 2], below))
  }
  clades <- sapply(tips + seq_len(network$Nnode), function(n) paste(below(n), collapse = ","))
  ends <- matrix(clades[network$reticulation - tips], ncol = 2)
  cat(paste0(clades, "=", network$node.label), "|", paste0(ends[, 1], ">", ends[, 2]), "\\n")
}
"""


def test_each_dialect_keeps_the_supports():
    network = marked(Network.from_newick(NETWORK), {0: [Mark.UNDETERMINED_ROOT]})
    assert [export(network, program) for program in PROGRAMS] == [
        "(((C,80#H1),((B)80#H1,A))98,D_d);",
        "(((C,80#H1),((B)80#H1,A))98,'D d');",
        "(((C,#H1[&support=80,gamma=0.3])[&length=0.4],((B)#H1[&gamma=0.7],A)[&length=0.5])"
        "[&length=0.7,support=98],'D d');",
        "(((C,#H1::80.0:0.3):0.4,((B)#H1:::0.7,A):0.5):0.7:98.0,D_d);",
    ]


def test_labels_and_proportions_are_supports_too():
    network = Network.from_newick("((((A,B)0.8/0.95,C)::1,D)1.2.3,E);")
    assert export(network, "dendroscope") == "((((A,B)95,C)100,D),E);"
    assert export(network, "phylonetworks") == "((((A,B)::0.95,C)::1.0,D),E);"


def test_names_that_would_merge_are_refused():
    with pytest.raises(InputError, match="Rename 'a b': .* two names are the same"):
        export(Network.from_newick("('a b',a_b);"), "phylonetworks")


@pytest.mark.parametrize("program", PROGRAMS)
def test_exports_keep_the_topology_of_stacked_reticulations(program):
    for seed in range(10):
        network = random_network(random.Random(seed), 5, 6)
        newick = re.sub(r"\[&.*?\]", "", export(network, program))
        assert Network.from_newick(newick).same_topology(network)


def with_supports(network):
    supported = {minor_edge(network, node) for node in network.hybrids}
    supported |= {network.major_edge(node) for node in fork_clades(network)}
    edges = [e._replace(support=e.child + 2) if e in supported else e for e in network.edges]
    return Network(network.labels, edges)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_ape_reads_the_major_tree_its_supports_and_the_minor_edges():
    networks = [random_network(random.Random(seed), 9, 1 + seed % 4) for seed in range(40)]
    networks = [with_supports(network) for network in networks if all(major_clades(network))]
    # R cannot start on the sanitizer runtime that `make sanitize` preloads.
    command = ["env", "-u", "LD_PRELOAD", "Rscript", "-e", READ_WITH_APE]
    text = "".join(export(network, "ape") + "\n" for network in networks)
    read = subprocess.run(command, input=text, capture_output=True, text=True, timeout=60)
    assert read.returncode == 0, read.stderr
    assert len(networks) > 20

    def clade(names):
        return frozenset(names.split(","))

    for network, line in zip(networks, read.stdout.splitlines(), strict=True):
        nodes, arrows = (
            [re.split("[=>]", item) for item in part.split()] for part in line.split("|")
        )
        below = major_clades(network)
        forks = {clade(tips) for tips, _ in nodes if "," in tips}
        assert forks == {taxa for taxa in network.major_tree().taxa_below if len(taxa) > 1}
        supports = {(clade(tips), label.split("#")[0]) for tips, label in nodes if label}
        assert supports == {(below[e.child], str(e.support)) for e in network.edges if e.support}
        minor = [minor_edge(network, node) for node in network.hybrids]
        assert {tuple(map(clade, ends)) for ends in arrows} == {
            (below[edge.parent], below[edge.child]) for edge in minor
        }

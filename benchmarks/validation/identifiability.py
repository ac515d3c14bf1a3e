"""Figure 2: two networks that rooted triples cannot tell apart."""

from collections.abc import Iterator

import numpy as np

from benchmarks import tables
from benchmarks.simulation import fitted
from benchmarks.validation.study import Study
from phylonet_py import Network, equivalent_networks, read_loci, simulate_gene_trees

# With the numbers of the paper's example. The lengths of the other edges do not matter.
NEWICKS = {
    "Ψ1": "((A:1,(B:1,((C:1,D:1):1)#H1:0::0.1):1):1,#H1:2::0.9);",
    "Ψ2": "((A:1,(B:1)#H1:1::0.6631633):1.951019,(#H1:1::0.3368367,(C:1,D:1):1.841435):0.207841);",
}
LOCI = 100_000
CRITERIA = {"pseudo": "pseudo-likelihood", "likelihood": "full likelihood"}


def run(study: Study) -> Iterator[str]:
    networks = {name: Network.from_newick(newick) for name, newick in NEWICKS.items()}
    first, second = networks.values()
    yield "\n".join(f"    {name}  {newick}" for name, newick in NEWICKS.items())
    yield " ".join(
        study.drawing(f"identifiability-{number}", name, network)
        for number, (name, network) in enumerate(networks.items(), 1)
    )
    samples = {
        name: simulate_gene_trees(network, LOCI, seed=study.seed)
        for name, network in networks.items()
    }
    loci = read_loci(samples["Ψ1"])
    gap = np.abs(loci.scorer.probabilities(first) - loci.scorer.probabilities(second)).max()
    verdict = "reports" if equivalent_networks(first, [second], loci) else "does not report"
    yield (
        f"Their triple probabilities differ by at most {gap:.1e}, and `equivalent_networks` "
        f"{verdict} them as equivalent. Each topology fitted to {LOCI:,} simulated gene trees:"
    )
    rows = []
    for source, trees in samples.items():
        for criterion, words in CRITERIA.items():
            one, other = (fitted(each, trees, criterion).score for each in (first, second))
            rows.append([source, words, *map(tables.score, (one, other, one - other))])
    yield tables.table(["Trees from", "Criterion", *networks, "Difference"], rows)

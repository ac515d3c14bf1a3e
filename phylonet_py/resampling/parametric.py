"""The parametric bootstrap: searches on gene trees simulated from a network."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.choice import criterion_class, make_scorer
from phylonet_py.data.species import as_loci
from phylonet_py.execution.tasks import Execution
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.networks.simulation import simulate_gene_trees
from phylonet_py.resampling.resamples import brief_settings, derived_seed
from phylonet_py.search.results import RunResult
from phylonet_py.search.search import Search
from phylonet_py.search.settings import SearchSettings

# The species of a gene tree's tips, with repeats, and how many loci have just those.
Samples = Counter[tuple[str, ...]]


@dataclass(frozen=True)
class Simulation:
    network: Network
    samples: Samples
    settings: SearchSettings
    criterion: str

    def __call__(self, control: Control) -> RunResult:
        began = time.monotonic()
        timed = criterion_class(self.criterion).needs_lengths
        loci = simulate_loci(self.network, self.samples, self.settings.seed, timed)
        scorer = make_scorer(loci, self.criterion, 1, control)
        best = Search(scorer, self.settings).run_here(control).best
        return RunResult([best], time.monotonic() - began)


def search_simulations(
    network: Network,
    loci: Loci,
    settings: SearchSettings,
    replicates: int,
    execution: Execution,
    criterion: str,
) -> Iterator[RunResult]:
    """Each replicate's best network, in order; if the execution is stopped, those up to a gap."""
    samples = samples_of(loci)
    briefs = (brief_settings(settings, "simulation", number) for number in range(replicates))
    tasks = [Simulation(network, samples, replace(brief, keep=1), criterion) for brief in briefs]
    waiting, given = {}, 0
    for number, result in execution.map("replicates", tasks):
        waiting[number] = result
        while given in waiting:
            yield waiting.pop(given)
            given += 1


def samples_of(loci: Loci) -> Samples:
    """For loci of one tree each."""
    trees, samples = loci.trees, Samples()
    for start, size, copies in zip(trees.starts, trees.sizes, loci.copies.tolist(), strict=True):
        taxa = trees.taxon[start : start + size]
        species = sorted(loci.species[index] for index in loci.species_of_taxon[taxa[taxa >= 0]])
        if len(species) > 1 and copies:
            samples[tuple(species)] += copies
    return samples


def simulate_loci(network: Network, samples: Samples, seed: int, keep_lengths: bool) -> Loci:
    """Taxa that a real locus lacks are lacking here too, or the supports would be too high."""
    newicks: list[str] = []
    number_of = {name: number for number, name in enumerate(network.taxa)}
    alleles: dict[str, list[str]] = {}
    for number, (species, count) in enumerate(samples.items()):
        here = {
            name: [f"s{number_of[name]}_{copy}" for copy in range(copies)]
            for name, copies in Counter(species).items()
        }
        alleles |= {name: max(tips, alleles.get(name, []), key=len) for name, tips in here.items()}
        state = derived_seed(seed, "sample", number)
        newicks += simulate_gene_trees(
            network, count, taxon_map=here, seed=state, keep_lengths=keep_lengths
        ).to_newick()
    return as_loci(newicks, alleles, keep_lengths=keep_lengths)

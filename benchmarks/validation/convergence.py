"""Figure 6: observed triple frequencies approach their probabilities."""

from collections.abc import Iterator

import numpy as np

from benchmarks import tables
from benchmarks.accuracy.sets import YEAST_MODEL
from benchmarks.validation.study import Study, link
from phylonet_py import TripleScorer, read_networks, simulate_gene_trees

LOCI = (100, 250, 500, 1000, 2000, 5000)
HEADER = ("Loci", "Largest difference", "Root mean square", "Expected from sampling")


def run(study: Study) -> Iterator[str]:
    model = read_networks(YEAST_MODEL)[0]
    a, b, c = np.indices([len(model.taxa)] * 3)
    triples = (a < b) & (c != a) & (c != b)
    rows, differences = [], []
    for loci in LOCI:
        scorer = TripleScorer(simulate_gene_trees(model, loci, seed=study.seed + loci))
        expected = scorer.probabilities(model)[triples]
        gaps = scorer.counts()[triples] / loci - expected
        variance = np.mean(expected * (1 - expected)) / loci
        spread = np.abs(gaps).max(), np.sqrt(np.mean(gaps**2)), np.sqrt(variance)
        rows.append([loci, *(f"{value:.4f}" for value in spread)])
        differences.append(gaps)
    yield tables.table(HEADER, rows)
    with study.chart("convergence") as axes:
        axes.violinplot(differences)
        axes.set_xticks(range(1, len(LOCI) + 1), labels=map(str, LOCI))
        axes.set(xlabel="Loci", ylabel="Observed less expected frequency")
    yield link("convergence", f"Differences over all {triples.sum():,} rooted triples")

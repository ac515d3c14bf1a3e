"""No call crashes the interpreter, and memory is given back."""

import gc
import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from random import Random
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import phylonet_py as pp
from phylonet_py._core.support.control import Control
from tests.generators import random_tree, taxon_names

TREE = pp.Network.from_newick("(((A:1,B:1):1,C:2):1,D:3);")
NETWORK = pp.Network.from_newick("(((A:1,(B:1)#H1:1::0.4):1,(#H1:1::0.6,C:1):1):1,D:3);")
TREES = pp.simulate_gene_trees(NETWORK, 20, seed=1)
CRITERIA = ["pseudo", "likelihood", "parsimony"]
SMOOTH = [pp.TripleScorer, pp.LikelihoodScorer]
NONSENSE = [None, math.nan, "x", b"x", [None], {"A": None}, object(), np.zeros((2, 2))]
REFUSALS = (pp.PhyloNetError, TypeError, ValueError, AttributeError, LookupError, OSError)

unsanitized = pytest.mark.skipif(
    "libasan" in os.environ.get("LD_PRELOAD", ""),
    reason="AddressSanitizer reserves terabytes of addresses, and holds freed memory back",
)

ON_NETWORK = [
    *(lambda network, c=c: pp.score(network, TREES, criterion=c) for c in CRITERIA),
    lambda network: pp.simulate_gene_trees(network, 3),
    lambda network: pp.count_extra_lineages(network, TREES),
    lambda network: pp.root_on_species_tree(TREES, network),
]
ON_TREES = [
    *(lambda trees, c=c: pp.score(NETWORK, trees, criterion=c) for c in CRITERIA),
    lambda trees: pp.infer(trees, 1, runs=1),
    lambda trees: pp.count_extra_lineages(TREE, trees),
    lambda trees: pp.root_on_outgroup(trees, ["D"]),
    lambda trees: pp.keep_taxa(trees, ["A", "B", "C"]),
    pp.infer_mdc_tree,
    pp.GeneTrees.to_newick,
]


@pytest.mark.parametrize("call", ON_NETWORK + ON_TREES)
def test_nonsense_is_refused(call):
    for value in NONSENSE:
        with pytest.raises(REFUSALS):
            call(value)


@pytest.mark.parametrize("call", ON_TREES)
def test_inconsistent_arrays_are_refused(call):
    for name in ("parent", "taxon", "starts", "sizes"):
        column = getattr(TREES, name)
        for damaged in (column[:-1], column + 10**6, column - 10**6):
            with pytest.raises(pp.InputError):
                call(replace(TREES, **{name: damaged}))


@pytest.mark.parametrize("name", ["labels", "edges", "leaves"])
def test_a_network_cannot_be_changed(name):
    with pytest.raises(AttributeError):
        setattr(NETWORK, name, ())


def test_a_lookalike_of_a_network_is_checked_before_simulation():
    fields = {name: getattr(NETWORK, name) for name in dir(NETWORK) if name[0] != "_"}
    with pytest.raises(pp.InputError):
        pp.simulate_gene_trees(SimpleNamespace(**fields | {"edges": ()}), 3)


@pytest.mark.parametrize("scorer", SMOOTH)
def test_a_compiled_network_refuses_bad_numbers(scorer):
    compiled = scorer(TREES).compile(NETWORK)
    size = len(NETWORK.edges)
    for values in ([], [1] * (size + 1), [math.nan] * size, [-1] * size, np.ones((size, 2))):
        for method in (compiled.score, compiled.gradient, compiled.fit):
            with pytest.raises(REFUSALS):
                method(values, values)


@pytest.mark.parametrize("scorer", SMOOTH)
def test_a_kernel_serves_one_compiled_network(scorer):
    scorer = scorer(TREES)
    kernel = scorer.kernel(30, Control())
    pp.CompiledNetwork(kernel, TREE, scorer.species_index)
    with pytest.raises(ValueError, match="already"):
        pp.CompiledNetwork(kernel, NETWORK, scorer.species_index)


@pytest.mark.parametrize("scorer", SMOOTH)
def test_threads_can_share_a_compiled_network(scorer):
    compiled = scorer(TREES).compile(NETWORK)
    gammas = [0.5] * len(NETWORK.edges)

    def work(number):
        lengths = [0.1 + number / 100] * len(gammas)
        slopes = compiled.gradient(lengths, gammas)[0].tolist()
        return compiled.score(lengths, gammas), slopes, compiled.fit(lengths, gammas)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(300))) == list(map(work, range(300)))


@pytest.mark.parametrize("criterion", ["pseudo", "likelihood"])
def test_the_longest_chain_of_nodes_is_scored_on_a_worker_thread(criterion):
    chain = "(" * 9991 + "((A:1,B:1):1,C:1)" + ":0.0001)" * 9990 + ":0.001,D:1);"
    with ThreadPoolExecutor(1) as pool:
        score = pool.submit(pp.score, chain, "((A,B),(C,D));", criterion=criterion).result()
    joined = "(((A:1,B:1):1,C:1):1,D:1);"
    assert score == pytest.approx(pp.score(joined, "((A,B),(C,D));", criterion=criterion))


@pytest.mark.parametrize("criterion", CRITERIA)
def test_a_deep_network_is_scored_on_a_worker_thread(criterion):
    deep = "(" * 4999 + "t0:1" + "".join(f",t{tip}:1):0.001" for tip in range(1, 5000)) + ";"
    pruned = "(((t0:1,t1:1):2.499,t2500:1):2.499,t4999:1);"
    trees = ["((t0,t1),(t2500,t4999));", "((t0,t2500),(t1,t4999));"]
    with ThreadPoolExecutor(1) as pool:
        score = pool.submit(pp.score, deep, trees, criterion=criterion).result()
    # An extra lineage counts on each of the edges that pruning joins into one.
    joined = 2499 if criterion == "parsimony" else 1
    assert score == pytest.approx(joined * pp.score(pruned, trees, criterion=criterion))


@unsanitized
@pytest.mark.parametrize(("criterion", "calls"), [*zip(CRITERIA, [1000, 200, 200], strict=True)])
def test_memory_stays_flat(criterion, calls):
    def resident_after(count):
        for seed in range(count):
            pp.infer(TREES, 1, criterion=criterion, runs=1, seed=seed, threads=1)
        gc.collect()
        return psutil.Process().memory_info().rss

    warm = resident_after(20)
    assert resident_after(calls) - warm < 1e6


@unsanitized
def test_the_full_likelihood_stops_before_a_cap_on_memory(tmp_path):
    rng, names = Random(1), taxon_names(60)
    species, gene = (random_tree(rng, names) for _ in range(2))
    script = tmp_path / "large.nex"
    script.write_text(
        f"#NEXUS\nBEGIN NETWORKS; Network net = {species} END;\n"
        f"BEGIN TREES; Tree gt = {gene} END;\nBEGIN PHYLONET; CalGTProb net (gt) -o; END;"
    )
    command = ["sh", "-c", 'ulimit -v 500000; exec "$@"', "sh", sys.executable, "-m", "phylonet_py"]
    done = subprocess.run([*command, script], capture_output=True, text=True, timeout=300)
    assert done.returncode == 1
    assert "would run out of memory" in done.stderr

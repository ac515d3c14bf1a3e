"""InferNetwork_ML_CV, InferNetwork_ML_Bootstrap and SimGTinNetwork -ms."""

import re
from collections import Counter

import pytest
from msprime.cli import get_mspms_runner

import phylonet_py as pn
from phylonet_py import Network
from phylonet_py.data.species import as_loci
from phylonet_py.networks.node_support import with_node_support
from phylonet_py.resampling.parametric import samples_of, simulate_loci
from tests.recorded import CASES, layout
from tests.slow_density import heights_of

HYBRID = "((A:3.0,(B:1.0)#H1:2.0::0.4):3.0,((#H1:1.0::0.6,C:2.0):2.0,D:4.0):2.0);"
TREE = "((A:3.0,B:3.0):3.0,(C:4.0,D:4.0):2.0);"


def drawn(newick, count, **options):
    return pn.simulate_gene_trees(Network.from_newick(newick), count, seed=1, **options).to_newick()


def result(out):
    return Network.from_newick(re.search(r"Inferred Network.*:\n(.*)", out)[1])


def supports(network):
    return {
        (
            "".join(sorted(network.taxa_below[edge.child])),
            edge.child in network.hybrids,
        ): edge.support
        for edge in network.edges
        if edge.support is not None
    }


@pytest.mark.parametrize("name", ["cv", "bootstrap"])
def test_recorded_layouts(run, name):
    case = CASES / f"commands/infernetwork_ml_{name}-layout.nex"
    status, out, err = run(case, 0.001, 1)
    recorded = re.sub("Warning: MSE.*\n", "", case.with_suffix(".out").read_text())
    assert status == 0 and not re.search("Inferred|Network|probability", err)
    assert re.sub(r"nodes = \d", "nodes = 1", layout(out)) == layout(recorded)
    status, report, _ = run("crosscheck", case, "--java-output", case.with_suffix(".out"))
    assert status == 0 and "agrees" in report and "That differ: 0. Not scorable: 0" in report


@pytest.mark.parametrize("truth", [TREE, HYBRID])
def test_cross_validation_finds_the_number_of_reticulations(run_nexus, truth):
    out = run_nexus("InferNetwork_ML_CV (all) 2 -cv 3 -x 1 -rs 1;", drawn(truth, 200)).out
    expected = Network.from_newick(truth)
    assert f"\nNumber of reticulation nodes = {expected.reticulations}\n" in out
    assert result(out).same_topology(expected)


def test_cross_validation_keeps_a_named_hybrid(run_nexus):
    out = run_nexus("InferNetwork_ML_CV (all) 1 -cv 2 -x 1 -h (B) -rs 1;", drawn(TREE, 20)).out
    assert "Number of reticulation nodes = 1" in out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("InferNetwork_ML_CV (all) 1;", "there can be 2 to 6 folds; found 10"),
        ("InferNetwork_ML_CV ({gt1,gt2},{gt3}) 1;", "takes no set list"),
        ("InferNetwork_ML_Bootstrap (all) 1 -sr 0;", "after -sr"),
        ("InferNetwork_ML_Bootstrap (all) 1 -em wired;", "Expected softwired, hardwired"),
    ],
)
def test_bad_switches_are_refused_before_anything_runs(run_nexus, command, message):
    status, out, err = run_nexus(command, drawn(TREE, 6))
    assert (status, out) == (1, "") and message in err


@pytest.mark.parametrize("switches", ["-em softwired", '-bl -ms "/no/ms" -em hardwired'])
def test_a_clear_signal_has_full_support_on_any_number_of_threads(run_nexus, switches):
    trees = drawn(HYBRID, 150, keep_lengths=True)
    command = f"InferNetwork_ML_Bootstrap (all) 1 -sr 4 -x 1 -rs 2 {switches}"
    one, two = (run_nexus(f"{command} -pl {threads};", trees).out for threads in (1, 2))
    assert one.split("Inferred")[1] == two.split("Inferred")[1]
    assert len(set(re.findall(r"^-.*", one, re.MULTILINE))) == 5
    assert result(one).same_topology(Network.from_newick(HYBRID))
    assert supports(result(one)) == dict.fromkeys(
        [("AB", False), ("BC", False), ("BCD", False), ("B", True)], 1.0
    )


def test_softwired_and_hardwired_support():
    others = [HYBRID, TREE, "(A,((B,C),D));", "((A,(B)#H1),((#H1,D),C));"]
    soft, hard = (
        supports(
            with_node_support(
                Network.from_newick(HYBRID), list(map(Network.from_newick, others)), kind
            )
        )
        for kind in (True, False)
    )
    assert soft == {("AB", False): 0.5, ("BC", False): 0.25, ("BCD", False): 0.5, ("B", True): 0.5}
    assert hard == {("AB", False): 0.75, ("BC", False): 0.5, ("BCD", False): 0.75, ("B", True): 0.5}


def test_replicates_have_the_alleles_gaps_and_weights_of_the_data():
    alleles = {"A": ["a1", "a2"], "B": ["b"], "C": ["c"], "D": ["d"]}
    loci = as_loci(["[&W 3] ((a1,a2),(b,c));", "((a2,b),d);", "[&W 0] (a1,(c,d));"], alleles)
    simulated = simulate_loci(Network.from_newick(HYBRID), samples_of(loci), 1, False)
    assert samples_of(simulated) == {("A", "A", "B", "C"): 3, ("A", "B", "D"): 1}


def test_ms_gives_timed_trees_and_the_command_that_would_draw_them(run_nexus):
    status, out, err = run_nexus("SimGTinNetwork net 1000 -ms /no/ms;", (), 0.001, 1, net=HYBRID)
    _, _, command, blank, *newicks = out.splitlines()
    assert (status, blank, len(newicks)) == (0, "", 1000) and "-ms is ignored" in err

    def summary(trees, scale, names):
        heights = [scale * heights_of(tree, max)[0] for tree in trees]
        cherry = frozenset(names)
        return sum(heights) / 1000, Counter(cherry in tree.taxa_below for tree in trees)[
            True
        ] / 1000

    runner = get_mspms_runner([*command.split()[1:], "-seeds", "1", "2", "3"])
    with open("ms.txt", "w") as stream:
        runner.run(stream)
    with open("ms.txt") as stream:
        theirs = [Network.from_newick(line) for line in stream if line.startswith("(")]
    number = {name: str(n) for n, name in enumerate(Network.from_newick(HYBRID).taxa, 1)}
    height, share = summary(list(map(Network.from_newick, newicks)), 1, "AB")
    expected_height, expected_share = summary(theirs, 2, [number["A"], number["B"]])
    assert height == pytest.approx(expected_height, abs=0.18)
    assert share == pytest.approx(expected_share, abs=0.08)

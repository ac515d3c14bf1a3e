"""The command MCMC_GT."""

import re
from pathlib import Path
from statistics import fmean

import pytest

import phylonet_py as pn
from phylonet_py.sampling.diagnostics import EffectiveSize
from tests.recorded import CASES, assert_same_network, layout

TREES = ["[&W 9] ((A,B),C);", "[&W 6] ((B,C),A);", "((A,C),B);"]
STARTS = {"ab": "((A,B),C);", "ac": "((A,C),B);", "net": "((A,(B)#H1),(#H1,C));"}
SHORT = "-cl 2000 -bl 400 -sf 100"
ROW = re.compile(r"^(\d+);\t(\S+);\t(\S+);\t(\S+);\t(\S+);\t(\S+);\t(\d+);\n(.*)", re.MULTILINE)


def rows(text):
    """Number, posterior, ESS, likelihood, prior, ESS, reticulations and network."""
    return [(*map(float, row[:7]), pn.Network.from_newick(row[7])) for row in ROW.findall(text)]


def recorded(name):
    return (CASES / f"sampling/mcmc-gt-{name}.out").read_text()


@pytest.fixture
def mcmc(run_nexus):
    def mcmc(switches, *arguments, trees=TREES):
        return run_nexus(f"MCMC_GT (all) {switches};", trees, *arguments, **STARTS)

    return mcmc


@pytest.mark.parametrize("name", ["layout", "prior"])
def test_the_layout_is_phylonets(run, name):
    def fixed(text):
        text = re.sub(
            r"(Operation:[\w-]+; Used:\d+; Accepted:\d+ ACrate:REAL\n)+", "", layout(text)
        )
        return re.sub(r"\t\d;\n", "\n", re.sub(r"(Rank = .*\n)+", "", text))

    outcome = run(CASES / f"sampling/mcmc-gt-{name}.nex", 0.001, 1)
    assert outcome.status == 0
    assert fixed(outcome.out) == fixed(recorded(name))
    rank = r"Rank = 0; Size = \d; Percent = REAL; MAP = REAL:NEWICK Ave=REAL; NEWICK\n"
    assert re.search(rank, layout(outcome.out))
    assert not re.search("Inferred|Network|probability|Dendroscope", outcome.err)


def test_the_starts_score_as_in_phylonet_but_for_its_diameter(run):
    ours = rows(run(CASES / "sampling/mcmc-gt-prior.nex").out)[::3]
    # PhyloNet counts the edge of 0.8 above the cycle twice.
    excess = [0, 1.6, 1.6, 1.6]
    for mine, theirs, extra in zip(ours, rows(recorded("prior"))[::3], excess, strict=True):
        assert mine[3:5] == pytest.approx((theirs[3], theirs[4] + extra), abs=1e-5)
        assert_same_network(mine[7], theirs[7])


def test_the_default_start_is_phylonets(run):
    ours = rows(run(CASES / "sampling/mcmc-gt-layout.nex").out)[0]
    assert ours[:7] == rows(recorded("layout"))[0][:7]


def test_the_effective_size_is_phylonets_on_its_rows():
    theirs = rows(recorded("layout"))[4:]
    for count, row in enumerate(theirs, 1):
        size = EffectiveSize(earlier[4] for earlier in theirs[:count]).size()
        assert size == pytest.approx(row[5], abs=1e-4)


def test_the_summary_follows_from_the_rows(mcmc):
    out = mcmc("-cl 20050 -bl 1500 -sf 150 -pp 20 -mr 1 -sd 1").out
    assert [row[0] for row in rows(out)] == [*range(134)]
    assert [row[2] for row in rows(out)[10:12]] == [0, 1]
    kept = rows(out)[11:]
    assert "Chain length = 20050, Sample size = 123 " in out
    assert sum(map(int, re.findall(r"Used:(\d+)", out))) == 20050
    best = float(re.search(r"Overall MAP = (\S+)", out)[1])
    assert best == pytest.approx(max(row[1] for row in kept), abs=1e-5)
    sizes = []
    for line in re.findall(r"^Rank = .*", out, re.MULTILINE):
        _, size, percent, top, average, newick, _ = line.split(";")
        mean = pn.Network.from_newick(newick + ";")
        same = [row for row in kept if row[7].same_topology(mean)]
        sizes.append(len(same))
        assert (size, percent) == (f" Size = {len(same)}", f" Percent = {len(same) / 1.23:.2f}")
        assert float(top[7:].split(":")[0]) == pytest.approx(max(r[1] for r in same), abs=1e-5)
        assert float(average[5:]) == pytest.approx(fmean(r[1] for r in same), abs=1e-5)
        for place, numbers in numbers_by_place(mean).items():
            sampled = zip(*(numbers_by_place(row[7])[place] for row in same), strict=True)
            assert numbers == pytest.approx([*map(fmean, sampled)])
    assert len(sizes) > 3 and sizes == sorted(sizes, reverse=True)
    assert sum(sizes[:-1]) < 0.95 * 123 <= sum(sizes)


def numbers_by_place(network):
    def place(node):
        return network.taxa_below[node], len(network.edges_below[node]), node == 0

    def ends(edge):
        siblings = frozenset(place(other.child) for other in network.edges_below[edge.parent])
        return siblings, place(edge.parent), place(edge.child)

    return {ends(edge): [edge.length, edge.gamma or 1] for edge in network.edges}


def test_the_seed_is_told_and_repeats_the_chain(mcmc):
    first = mcmc(SHORT)
    seed = re.search(r"seed (\d+); give it with -sd", first.err)[1]
    for again in mcmc(f"{SHORT} -sd {seed} -pl 2"), mcmc(SHORT, 0.001, seed):
        assert ROW.findall(again.out) == ROW.findall(first.out)
        assert "seed" not in again.err


def test_notes_on_what_the_percentages_are_worth(mcmc):
    long = mcmc("-cl 110000 -bl 10000 -sf 200 -sd 1 -mr 1")
    assert long.err == ""
    assert "low effective sample size" in mcmc(f"{SHORT} -sd 1").err
    assert "not calibrated" in mcmc(f"{SHORT} -pseudo").err
    assert "first temperature is not 1" in mcmc(f"{SHORT} -tp (2.0,1.0)").err


def test_each_chain_has_its_own_start(mcmc):
    for first, second in ("ac", "net"), ("net", "ac"):
        start = rows(mcmc(f"{SHORT} -tp (1,2) -sn ({first},{second})").out)[0][7]
        assert start.same_topology(pn.Network.from_newick(STARTS[first]))
        assert {(edge.length, edge.gamma) for edge in start.edges} <= {(1, None), (1, 0.5)}


@pytest.mark.parametrize(
    ("trees", "switches"),
    [
        (["(A,B);"], "-pp 50"),
        (["(A,B);"], "-pp 50 -pseudo"),
        (["((a1,a2),b);", "((a1,b),a2);"], "-tm <A:a1,a2; B:b>"),
        (["[&U] (A,B,(C,D));", "[&U] (A,C,(B,D));"], ""),
        (["((A,B,C),D);", "((A,B),C);", "(((A,B),C),D);"], "-mr 0"),
    ],
)
def test_unusual_data(mcmc, trees, switches):
    outcome = mcmc(f"-cl 8000 -bl 0 -sf 400 -sd 1 {switches}", trees=trees)
    assert outcome.status == 0
    assert "Sample size = 20 " in outcome.out


def test_a_start_with_a_polytomy_and_extreme_numbers_is_left(run_nexus):
    start = "((A:0,(B:1e9)#H1:0::0):0,#H1:0::1,C:900);"
    out = run_nexus("MCMC_GT (all) -cl 3000 -bl 0 -sn (net) -sd 1;", TREES, net=start).out
    assert rows(out)[0][1] < -200 < -40 < rows(out)[-1][1]


@pytest.mark.parametrize(
    ("switches", "message"),
    [
        ("-cl 1000", "leaves no sample after a burn-in of 100,000"),
        ("-sf 0", "Unrecognized sample frequency 0"),
        ("-pp 0", "Poisson parameter must be above 0"),
        ("-tp (1,0)", "temperature above 0"),
        ("-mr 0 -sn (net)", "1 reticulations, more than the 0 allowed"),
        ("-mr 101", "100 reticulations"),
        ("-sn (ab,ac)", "2 start networks and 1 temperatures"),
        ("-sn (nope)", "nope"),
        ("-ts", "-ts of MCMC_GT is not supported"),
        ("-cl 1000000000000 -sf 1", "GB of memory"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(mcmc, switches, message):
    outcome = mcmc(switches)
    assert (outcome.status, outcome.out) == (1, "")
    assert message in outcome.err


def test_summarising_saved_chains_is_refused_by_name(run):
    outcome = run(CASES / "sampling/mcmc-gt-sum.nex")
    assert (outcome.status, outcome.out) == (1, "")
    assert "Switch -sum of MCMC_GT is not supported" in outcome.err


def test_the_time_limit_gives_the_summary_so_far(mcmc):
    outcome = mcmc("-cl 100000000 -bl 0 -mr 0", "--time-limit", 0.3)
    done, samples = re.search(r"Chain length = (\d+), Sample size = (\d+)", outcome.out).groups()
    assert outcome.status == 3
    assert 0 < int(samples) == int(done) // 1000 == len(rows(outcome.out)) - 1
    assert "Rank = 0" in outcome.out


def test_a_burn_in_that_was_stopped_is_not_summarised(mcmc):
    outcome = mcmc("-cl 100000000 -bl 90000000 -mr 0", "--time-limit", 0)
    assert outcome.status == 3
    assert "Sample size = 0 " in outcome.out and "Rank" not in outcome.out
    assert "within its burn-in" in outcome.err


def test_a_result_file_gets_the_summary_too(mcmc):
    out = mcmc(f"{SHORT} summary.txt").out
    summary, _ = Path("summary.txt").read_text().split("Total elapsed time")
    assert "Rank = 0" in summary and summary.rstrip() in out


def test_phylonets_credible_set_is_read():
    [saved] = pn.read_phylonet_output(CASES / "sampling/mcmc-gt-layout.out")
    assert (saved.score, saved.title) == (-100.97110831052359, "Rank 0")
    assert_same_network(saved.network, rows(recorded("layout"))[9][7])


def test_draw_takes_the_credible_set_in_order(run):
    trees = [tree.replace("A", "'A; Ave=1'") for tree in TREES]
    Path("odd.nex").write_text(
        "#NEXUS\nBEGIN TREES;\n"
        + "".join(f"Tree g{number} = {tree}\n" for number, tree in enumerate(trees))
        + f"END;\nBEGIN PHYLONET;\nMCMC_GT (all) {SHORT} -sd 1 -pp 20;\nEND;"
    )
    out = run("odd.nex").out
    Path("run.log").write_text(out)
    networks = pn.read_networks("run.log")
    ranks = re.findall(r"^Rank = .*", out, re.MULTILINE)
    assert len(ranks) > 1
    for line, network in zip(ranks, networks, strict=True):
        assert f":{network.to_newick()} Ave=" in line
    assert "<svg" in run("draw", "run.log", "--number", 2).out

"""Files that PhyloNet refuses."""

import re

from tests.recorded import cases

# Where PhyloNet's text is its parser generator's or a stack trace.
OUR_WORDS = {
    "missing-end": "Expected END; to close the PHYLONET block",
    "missing-header": "Expected the header #NEXUS",
    "no-support-values": "no gene tree has support (bootstrap) values",
}
ERROR = re.compile(r"Error at \[(\d+),\d+\]: (.*)")


@cases("errors/*")
def test_the_same_problem_is_named_and_nothing_runs(run, case):
    outcome = run(case)
    assert (outcome.status, outcome.out) == (1, "")
    assert all(map(ERROR.match, outcome.err.splitlines()))
    if case.stem in OUR_WORDS:
        assert OUR_WORDS[case.stem] in outcome.err
        return
    recorded = ERROR.findall(case.with_suffix(".out").read_text())
    # A Newick string is read up to its first fault only.
    for line, message in recorded[:1] if case.stem == "gamma-range" else recorded:
        # PhyloNet has no position for an unnamed node.
        place = r"\d+" if message.startswith("Unnamed") else line
        assert re.search(rf"Error at \[{place},\d+\]: .*{re.escape(message)}", outcome.err)

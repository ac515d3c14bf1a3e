import random

import pytest

from phylonet_py import InputError, Network
from phylonet_py.networks.marks import Mark, marked, marks_of
from tests.generators import random_network


@pytest.mark.parametrize("seed", range(10))
def test_marks_survive_newick_under_unique_labels(seed):
    rng = random.Random(seed)
    network = Network.from_newick(random_network(rng, 6, 3).to_newick())
    marks = {node: {Mark.DOUBTFUL, rng.choice(list(Mark))} for node in (0, *network.hybrids)}
    result = marked(network, marks)
    assert result.edges == network.edges
    assert marks_of(Network.from_newick(result.to_newick())) == marks
    names = list(filter(None, result.labels))
    assert len(set(names)) == len(names)
    assert "'" not in result.to_newick()


def test_users_labels_are_kept_and_never_taken_for_marks():
    network = Network.from_newick("(((A,mark1_doubtful)doubtful,C)'a b_imposed',D)unrooted;")
    assert marks_of(network) == {}
    result = marked(network, {0: [Mark.UNDETERMINED_ROOT], 1: [Mark.IMPOSED]})
    assert result.labels[0] == "unrooted_mark0_unrooted"
    assert marks_of(result) == {0: {Mark.UNDETERMINED_ROOT}, 1: {Mark.IMPOSED}}
    assert marked(result, {}).labels == network.labels


def test_a_leaf_keeps_its_name():
    network = Network.from_newick("(A,B);")
    assert marked(network, {1: [Mark.IMPOSED]}).labels == network.labels
    with pytest.raises(InputError, match="leaf A"):
        marked(network, {1: [Mark.DOUBTFUL]})

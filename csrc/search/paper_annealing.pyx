"""The search of Yu and Nakhleh (2015): annealing that samples parameters instead of fitting them.

The schedule and the stopping rule are those that PhyloNet 3.8.5 is observed to use.
"""

from libc.math cimport INFINITY, exp, log
from libc.stdint cimport uint64_t

from phylonet_py._core.search.annealing cimport random_move
from phylonet_py._core.fitting.criterion cimport FitLimits
from phylonet_py._core.network.net cimport Net, Node, children_first, copy_net, is_hybrid
from phylonet_py._core.network.point cimport Point
from phylonet_py._core.support.rng cimport below, uniform
from phylonet_py._core.search.searcher cimport Searcher

cdef enum:
    BURN_IN = 1000
    REMEMBERED = 10


cdef struct Peak:
    # A good topology, and how often the walk has entered it since its score last rose.
    uint64_t fingerprint
    double score
    long long visits


def sample_and_anneal(
    Searcher searcher not None, Point point not None, double parameter_share, long long proposals
):
    """One run, from lengths of 1. The searcher keeps the best networks proposed."""
    cdef Net* current = &searcher.current
    cdef Net* proposed = &searcher.spare
    cdef FitLimits unfitted = FitLimits(-INFINITY, INFINITY, 0)
    cdef Peak[REMEMBERED] peaks
    cdef double scale, last, temperature
    cdef long long step, stale = 0
    cdef int index
    cdef uint64_t fingerprint
    searcher.load(point)
    with nogil:
        for index in range(REMEMBERED):
            peaks[index] = Peak(0, -INFINITY, 0)
        for index in range(current.size):
            current.nodes[index].apart = [exp(-1.0), exp(-1.0)]
        searcher.refit(INFINITY, 0)
        last = current.score
        scale = abs(last) / 4
        for step in range(proposals):
            searcher.criterion.control.check()
            searcher.criterion.control.count_step()
            if uniform(&searcher.random) < parameter_share or not random_move(searcher):
                copy_net(proposed, current)
                shift_parameter(proposed, &searcher.random)
                shift_parameter(proposed, &searcher.random)
                children_first(proposed, searcher.mover.order)
            fingerprint = searcher.mover.fingerprint(proposed)
            searcher.criterion.fit(proposed, &unfitted)
            searcher.trials.best_seen.offer(proposed, fingerprint)
            if step < BURN_IN:
                scale = max(scale, abs(proposed.score - last))
            last = proposed.score
            temperature = scale / (1 + 0.05 * (step if step < BURN_IN else step - BURN_IN))
            stale += 1
            if proposed.score > current.score + temperature * log(uniform(&searcher.random)):
                searcher.accept(proposed)
                if visit(peaks, fingerprint, current.score) <= 24 * current.leaves:
                    stale = 0
            if stale >= 50 * current.leaves:
                break


cdef void shift_parameter(Net* net, uint64_t* random) noexcept nogil:
    """Moves one length or gamma uniformly within 0.1, and inside its range."""
    cdef int number = below(random, net.size), choice = below(random, 3)
    while number == net.root or (choice and not is_hybrid(net, number)):
        number, choice = below(random, net.size), below(random, 3)
    cdef Node* node = &net.nodes[number]
    cdef double value = node.gamma if choice == 2 else -log(node.apart[choice])
    cdef double low = max(value - 0.1, 0.0)
    cdef double high = min(value + 0.1, 1.0) if choice == 2 else value + 0.1
    value = low + (high - low) * uniform(random)
    if choice == 2:
        node.gamma = value
    else:
        node.apart[choice] = exp(-value)


cdef long long visit(Peak* peaks, uint64_t fingerprint, double score) noexcept nogil:
    cdef Peak* peak = peaks
    cdef int index
    for index in range(REMEMBERED):
        if peaks[index].fingerprint == fingerprint:
            peak = &peaks[index]
            break
        if peaks[index].score < peak.score:
            peak = &peaks[index]
    if score > peak.score:
        peak[0] = Peak(fingerprint, score, 0)
    if peak.fingerprint != fingerprint:
        return 0
    peak.visits += 1
    return peak.visits

"""Every number that steers a search or a fit, with its reason. None of them enters a score.

The kernels read theirs once, when they are imported. A *unit* is a meaningful difference in score:
one log unit for ordinary data, and in proportion where weights or scores are tiny or huge.
"""

from typing import NamedTuple


class MoveWeights(NamedTuple):
    """How often annealing draws each move, in the order of PhyloNet's -w. 0 forbids a move."""

    add: float = 0.1
    delete: float = 0.1
    head: float = 0.15
    tail: float = 0.55
    reverse: float = 0.15
    replace: float = 0.15
    parameter: float = 2.8  # only the paper's search samples parameters


class Tuning:
    # Fitting

    # Against a rival a fit is credited with this many times its predicted gain, as the first steps
    # of L-BFGS know little of the curvature.
    optimism = 12.0
    # A fit this many times its predicted gain above the rival needs no more digits.
    decisive_lead = 300.0
    # A fit is expected to gain at least this share of its last gain, which carries it over a
    # single short step.
    momentum = 0.3
    # A step must deliver this share of what its slope promised (Armijo's condition).
    sufficient_gain = 1e-4
    # A step that fails is cut to between these shares, by a parabola; after so many cuts it is
    # below rounding error.
    step_cuts = (0.1, 0.5)
    most_step_cuts = 20
    # Where the score is not concave there is no curvature to learn, so steps grow by this factor.
    step_growth = 3.0
    most_step_growth = 1e6
    # EM's step vanishes at a bound. These floors, on gamma (1 - gamma), exp(-length) and
    # 1 - exp(-length), let a parameter leave one.
    least_gamma_spread = 0.002
    least_apart_spread = 1e-4
    least_coalesced_spread = 0.3
    # The score can fall like a logarithm as exp(-length) nears 0, so one step keeps this share.
    least_apart_kept = 0.02
    # Steps in the fit of a network that the search goes on from; few fits need a third of them.
    refit_rounds = 100
    # Fitting to convergence starts afresh, to forget curvature that no longer holds, until a pass
    # gains less than `converged` units. A pass ends at `converged_step` units or at rounding error.
    converging_passes = 20
    converging_rounds = 500
    converged = 1e-5
    converged_step = 1e-8

    # Moves

    # A new edge starts well inside the range, so that its fit can go either way.
    new_gamma = 0.2
    new_length = 0.5
    # In a large network most of what is uncertain lies around the reticulations. This share of
    # drawn tail moves is of a reticulation edge, and the same share of those of one near it.
    share_near_reticulations = 0.6
    # Far moves nearly always lose, so only this share of targets is drawn from the whole network.
    share_of_far_targets = 0.15
    # The others end a random walk, which stops with this chance at each edge after the first.
    walk_stop = 0.5

    # Screening new edges

    # Added to each probability in a variance, as a real gamma is not infinitely small.
    softening = 0.004
    # Refitted lengths absorb all but this share of a change between major and minor triples.
    unabsorbed = 0.25
    # Pairs of leaves further apart than this say much the same, so they are sampled ever more
    # thinly, by this power of their distance, and weighted up.
    dense_gap = 6
    thinning = 1.3
    # Among many leaves every signal shows in many pairs, so the gap shrinks until it holds about
    # this many pairs, but not below the second number.
    dense_pairs = 200
    least_dense_gap = 2.5
    # A recipient may have this many donors in the shortlist, and one more for every
    # `shortlist_per_donor` places, so that variants of one signal do not fill it.
    donors_per_recipient = 2
    shortlist_per_donor = 20
    # New edges are fitted in batches this small, so that early winners cut the other fits short.
    additions_at_once = 8

    # The pseudo-likelihood

    # The table of prefix sums is rebuilt once cut spans have cost this many extra box sums for each
    # triple. That is a few times the cost of rebuilding, as the next moves cut some spans again.
    boxes_per_triple = 2.0

    # Climbing

    # A search takes this share of a large score as its unit, as further digits cost steps in every
    # fit and change no network. What it returns is fitted to convergence.
    unit_of_large_scores = 1e-7
    # In units: a smaller gain is within the error of a candidate's fit, so it is no improvement.
    least_step = 0.03
    # Below the best network of its stage, a step must make up this share of the deficit: smaller
    # ones are many, and do not decide which peak a climb reaches.
    step_of_deficit = 0.01
    # Networks this many least steps apart count as the same peak.
    same_peak_steps = 3
    # A winner is fitted to this share of the tolerance, so that its neighbours beat it by their
    # topology and not by their longer fit.
    winner_tolerance = 0.3
    # And fits that must agree to within a least step, to this share.
    close_tolerance = 0.05
    # Three quarters of winning moves cross less than this length, so those are tried first.
    short_edge = 0.1
    # Under one in a hundred of the moves that cross more than this wins. They wait for the last
    # climb of an ascent.
    long_edge = 0.8
    # That climb moves a tail across two nodes only this near to the end of a reticulation edge, or
    # across short edges. Elsewhere a network is a tree, in which one step at a time is enough.
    near_reticulation = 2
    # In units: a move that has lost this much wins later under one time in two hundred, so it too
    # waits for the last climb, unless it crosses only a short edge.
    hopeless_loss = 30.0
    # The three resolutions of an edge this short score much alike, which stops a climb. An ascent
    # climbs on from those that lose fewer units than this.
    plateau_edge = 0.1
    plateau_loss = 1000.0
    # Clades are moved to the places that screening favours, and so many of the best climb on.
    regrafts = 2
    # A change worth less than this share of a stage's gain is a detail: it does not alter where
    # the reticulations belong, so they are not polished again.
    detail = 0.02
    # Fits from so many standard starts try to match a network's score, so that runs which have
    # found one topology hold the same numbers and can share what follows.
    standard_starts = 3
    # A reticulation edge with a smaller gamma carries nothing.
    closed_gamma = 1e-6
    # Converged scores agree to this share of their size, so a smaller gain proves nothing.
    score_precision = 1e-9
    # So many of the best networks are looked at for ties, however few are returned.
    tie_breadth = 5

    # Escaping

    # Later runs start from affinities blurred by this much, which reorders only the close calls.
    start_noise = 0.15
    # An escape that ends on a lower peak says less than one that comes back, which counts 1.
    confidence_from_lower_peak = 0.25
    # One in so many of the later runs makes the usual escapes. The others stop at this share of
    # them, which on a smooth landscape is the first that comes back.
    full_run_every = 5
    brief_effort = 0.5
    # An escape has come back if it ends within this share of the stage's gain.
    same_peak_share = 0.05
    # How many times the usual escapes a stage gets where the landscape proves rough. The ascents
    # that runs share always have so many times the usual beam.
    rough = 2.5
    # Annealing starts between these powers of ten of the stage's gain, and cools by this factor.
    # Short hot walks, of this share of a criterion's proposals, find more in the same time.
    heat_exponents = (0.0, 1.0)
    cooling = 10
    annealing_length = 0.4
    # A rebuild removes up to so many reticulation edges and makes up to so many random moves. It
    # adds edges of up to that rank, from this share of the shortlist, under estimates blurred by
    # up to exp(blur). So it leaves the greedy path without starting anew.
    rebuild_removals = 3
    rebuild_moves = 2
    rebuild_rank = 3
    rebuild_shortlist = 1 / 3
    rebuild_blur = (1.0, 4.0)
    # On rough data the best network is often one polish from a lower peak, within this share of
    # the stage's gain. A run polishes the first that its escapes end on, and so many more after
    # one has found a better network. A brief run also polishes one that the ascent came across.
    near_peak = 0.5
    rough_polishes = 5
    lower_peak_beam = 1.5  # times the usual; these polishes are most of the cost on rough data
    # A reticulation that gains less than so many units, and less than this share of what all have
    # gained, fits noise. So will the next, and polishing among its many level peaks would cost
    # more than the rest of the search. Stages after two such reticulations do not polish.
    noise_gain = 30.0
    noise_share = 0.01
    noisy_stages = 2
    # A run ends after this many stages in a row whose reticulation gains nothing, as two
    # reticulations can gain together what neither gains alone.
    idle_stages = 3


TUNING = Tuning()

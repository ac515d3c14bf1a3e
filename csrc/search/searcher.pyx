"""The workspace of one run: its rules, its random stream and its memory."""

from libc.math cimport INFINITY, exp, exp2, log2, round

from phylonet_py._core.fitting.criterion cimport FitLimits, converge, unit_of
from phylonet_py._core.fitting.fitter cimport SmoothCriterion
from phylonet_py._core.fitting.parameters cimport Parameters
from phylonet_py._core.search.prospects cimport PLAUSIBLE
from phylonet_py._core.search.visited cimport BestSeen
from phylonet_py._core.search.trials cimport Worker
from phylonet_py._core.network.moves cimport KINDS, Rules
from phylonet_py._core.network.net cimport NONE, Node, children_first, copy_net
from phylonet_py._core.network.point cimport point_of
from phylonet_py._core.network.numbering cimport renumber
from phylonet_py._core.support.rng cimport uniform

from phylonet_py.limits import MAX_NETWORK_NODES
from phylonet_py.tuning import TUNING

cdef double LEAST_STEP = TUNING.least_step
cdef int STANDARD_STARTS = TUNING.standard_starts
cdef double UNIT_OF_LARGE_SCORES = TUNING.unit_of_large_scores
cdef double CLOSE_TOLERANCE = TUNING.close_tolerance
cdef int REFIT_ROUNDS = TUNING.refit_rounds
# Keeps the tolerances above rounding error where the data fit perfectly, and the score is near 0.
cdef double LEAST_UNIT = 1e-9


cdef class Memory:
    """What a searcher has learnt in a stage, frozen."""

    cdef Visited visited
    cdef Visited climbed
    cdef Visited losses
    cdef BestSeen best_seen
    cdef double summit


cdef class Searcher:
    def __cinit__(
        self,
        Criterion criterion not None,
        Criterion guide not None,
        species,
        settings,
        int threads,
        double weight_scale=1,
    ):
        self.arena = Arena()
        self.criterion = criterion
        self.screenings = []
        self.climbed = Visited()
        self.summit = -INFINITY
        self.ceiling = settings.max_reticulations
        if not 2 < len(species) == criterion.species_count == guide.species_count:
            raise ValueError("The criteria are for other species.")
        if not 0 <= self.ceiling <= MAX_NETWORK_NODES // 2 - len(species):
            raise ValueError("Too many reticulations.")
        self.capacity = 2 * len(species) - 1 + 2 * self.ceiling
        self.prospects = Prospects(self.capacity)
        self.fits_lengths = isinstance(criterion, SmoothCriterion)
        self.current.nodes = <Node*> self.arena.take(self.capacity * sizeof(Node))
        self.spare.nodes = <Node*> self.arena.take(self.capacity * sizeof(Node))
        self.tolerance = settings.tolerance
        self.weight_scale = self.unit = weight_scale
        self.hybrids = bytes([name in settings.hybrids for name in species])
        self.outgroup = bytes([name in settings.outgroup for name in species])

        cdef Rules rules
        cdef int kind
        rules.max_reticulations = self.ceiling
        for kind in range(KINDS):
            rules.weights[kind] = settings.move_weights[kind]
        rules.max_reach = NONE if settings.max_move is None else settings.max_move
        rules.max_span = NONE if settings.max_span is None else settings.max_span
        rules.hybrids = rules.outgroup = NULL
        if settings.hybrids:
            rules.hybrids = self.hybrids
        if settings.outgroup:
            rules.outgroup = self.outgroup
        cdef int rounds = settings.fit_rounds
        best_seen = BestSeen(self.ceiling + 1, settings.keep + 3)
        lead = Worker(criterion, guide, self.capacity)
        self.trials = Trials(lead, self.capacity, best_seen, threads)
        self.trials.rules = rules
        self.trials.limits.rounds = rounds
        self.trials.least_apart = exp(-settings.max_length)
        self.mover = self.trials.lead.mover

    def close(self):
        self.trials.team.close()

    def kept(self):
        """The best few networks seen for each number of reticulations, best first."""
        return self.trials.best_seen.points()

    def begin_stage(self, int max_reticulations, uint64_t seed):
        self.trials.rules.max_reticulations = min(max_reticulations, self.ceiling)
        self.recall(None, seed)

    def recall(self, Memory memory, uint64_t seed):
        """Knows only what `memory` holds, if any, and adds its best networks to those kept."""
        self.random = seed
        self.trials.visited = Visited() if memory is None else memory.visited.copy()
        self.climbed = Visited() if memory is None else memory.climbed.copy()
        self.prospects.losses = Visited() if memory is None else memory.losses.copy()
        self.summit = -INFINITY if memory is None else memory.summit
        if memory is not None:
            self.trials.best_seen.offer_all(memory.best_seen)

    def recorded(self, work):
        """What `work()` returns, and the memory that it leaves. `recall` must follow."""
        cdef BestSeen earlier = self.trials.best_seen
        cdef Memory memory = Memory()
        memory.best_seen = self.trials.best_seen = BestSeen(earlier.levels, earlier.width)
        try:
            result = work()
        except BaseException:
            earlier.offer_all(memory.best_seen)
            raise
        finally:
            self.trials.best_seen = earlier
        memory.visited, memory.climbed = self.trials.visited, self.climbed
        memory.losses, memory.summit = self.prospects.losses, self.summit
        return result, memory

    def standardised(self, Point point not None):
        """The point in a form that depends on its topology alone, if that scores as well."""
        cdef uint64_t random = 0
        cdef FitLimits limits = self.close_limits(-INFINITY)
        cdef Net* net = &self.current
        cdef int start, node, settled = PLAUSIBLE
        self.load(point)
        with nogil:
            for node in range(net.leaves, net.size):
                if net.nodes[node].settled < PLAUSIBLE:
                    settled = 0
            renumber(&self.spare, net, self.mover, settled)
            for start in range(STANDARD_STARTS):
                copy_net(net, &self.spare)
                for node in range(net.size if start else 0):
                    net.nodes[node].gamma = uniform(&random)
                    net.nodes[node].apart = [uniform(&random), uniform(&random)]
                self.criterion.focus(net)
                self.criterion.fit(net, &limits)
                if net.score > point.net.score - self.least_step:
                    break
            else:
                copy_net(net, &point.net)
        return point_of(net)

    def start(self, Point point not None):
        """The point, fitted. Its score sets the scale of the tolerances."""
        cdef double size, unit
        self.load(point)
        with nogil:
            self.refit(INFINITY, 0)
            size = abs(self.current.score) / self.weight_scale
            unit = max(unit_of(size), UNIT_OF_LARGE_SCORES * size, LEAST_UNIT)
            # Rounded, so that runs from different starts agree on it.
            self.unit = exp2(round(log2(unit))) * self.weight_scale
            self.trials.limits.tolerance = self.tolerance * self.unit
            self.least_step = LEAST_STEP * self.unit
            self.refit(self.trials.limits.tolerance, REFIT_ROUNDS)
        return point_of(&self.current)

    def fitted(self, Point point not None):
        self.load(point)
        with nogil:
            self.refit(self.trials.limits.tolerance, REFIT_ROUNDS)
        return point_of(&self.current)

    def keep(self, Point point not None):
        """Notes a fitted point among those seen, and returns it."""
        self.load(point)
        self.trials.record(&self.current)
        return point

    def converge(self, Point point not None):
        """The point with its parameters fitted to convergence."""
        self.load(point)
        with nogil:
            converge(self.criterion, &self.current)
            self.trials.record(&self.current)
        return point_of(&self.current)

    def without_length_cap(self, Point point not None, double rival=-INFINITY):
        """The score that the point could reach if lengths had no cap; rough if below `rival`."""
        if not self.fits_lengths:
            return point.score
        cdef Parameters parameters = (<SmoothCriterion> self.criterion).parameters
        cdef double least_apart = parameters.least_apart
        cdef FitLimits limits = self.close_limits(rival)
        self.load(point)
        parameters.least_apart = min(least_apart, 1e-100)
        try:
            with nogil:
                self.criterion.fit(&self.current, &limits)
        finally:
            parameters.least_apart = least_apart
        return self.current.score

    cdef FitLimits close_limits(self, double rival) noexcept:
        return FitLimits(rival, CLOSE_TOLERANCE * self.trials.limits.tolerance, REFIT_ROUNDS)

    cdef int check(self, Point point) except -1:
        if point.net.leaves != self.criterion.species_count or point.net.size > self.capacity:
            raise ValueError("The network does not belong to this search.")
        return 0

    cdef int load(self, Point point) except -1:
        self.check(point)
        self.pending = 0
        with nogil:
            self.accept(&point.net)
        return 0

    cdef int accept(self, const Net* net) except -1 nogil:
        copy_net(&self.current, net)
        return self.criterion.focus(&self.current)

    cdef uint64_t fingerprint(self) noexcept nogil:
        children_first(&self.current, self.mover.order)
        return self.mover.fingerprint(&self.current)

    cdef bint mark_climbed(self) except -1 nogil:
        cdef uint64_t fingerprint = self.fingerprint()
        self.summit = max(self.summit, self.current.score)
        if self.current.score - self.least_step < self.climbed.ceiling(fingerprint) < INFINITY:
            return True
        self.climbed.note(fingerprint, self.current.score)
        return False

    cdef int refit(self, double tolerance, int rounds) except -1 nogil:
        cdef FitLimits limits = FitLimits(-INFINITY, tolerance, rounds)
        self.criterion.fit(&self.current, &limits)
        return self.trials.record(&self.current)

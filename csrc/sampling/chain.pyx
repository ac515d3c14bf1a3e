"""One reversible-jump Metropolis-Hastings chain over networks (Green 1995)."""

cimport cython
from libc.math cimport INFINITY, copysign, log, sqrt
from libc.stdint cimport uint64_t

from phylonet_py._core.fitting.parameters cimport is_gamma, length_key
from phylonet_py._core.network.net cimport NONE, Net, Node, copy_net, is_edge, reticulations
from phylonet_py._core.network.point cimport point_of
from phylonet_py._core.sampling.jumps cimport Jumps, Mode, log_chance
from phylonet_py._core.sampling.posterior cimport Posterior, value_of
from phylonet_py._core.sampling.prior cimport redraw_length
from phylonet_py._core.sampling.proposals cimport (
    add_reticulation, change_gamma, change_length, delete_reticulation, flip_reticulation,
    move_head, move_tail, slide_node, swap_neighbours,
)
from phylonet_py._core.sampling.state cimport State, copy_state, length_of, make_room
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.rng cimport below, uniform


cdef enum Move:
    # In the order of MOVES.
    LENGTH
    SLIDE
    SWAP
    NEAR_TAIL
    FAR_TAIL
    JUMP
    ADD
    # The rest need a reticulation.
    DELETE
    GAMMA
    NEAR_HEAD
    FAR_HEAD
    FLIP
    MOVE_COUNT

MOVES = (
    "length", "slide", "swap", "near tail", "far tail", "jump", "add",
    "delete", "gamma", "near head", "far head", "flip",
)

# A guide's forecast of a move counts only for what lies beyond this many log units.
cdef double DOUBT = 3


@cython.final
cdef class Chain:
    """Its target is the prior times the likelihood to the power of `coldness`.

    A `guide` is a cheap likelihood whose changes, times `guide_scale`, forecast those of the real
    one. It rejects most bad topologies before they are compiled, and the target stays exact
    (delayed acceptance; Christen and Fox 2005).
    """

    cdef public double coldness
    cdef public Jumps jumps
    cdef public Posterior guide
    cdef public double guide_scale
    cdef Arena arena
    cdef Posterior posterior
    cdef State current
    cdef State proposed
    cdef Net draft  # a topology before it is checked and numbered
    cdef double* work
    cdef uint64_t random
    cdef double[MOVE_COUNT] weights
    cdef double least_step

    def __cinit__(self, Posterior posterior not None, start, dict weights not None, uint64_t seed):
        self.arena = Arena()
        self.posterior, self.random, self.coldness = posterior, seed, 1
        self.weights = [weights[name] for name in MOVES]
        if min(weights.values()) < 0 or weights["length"] == 0:
            raise ValueError("No weight may be negative, and lengths must be able to change.")
        make_room(&self.current, self.arena, posterior.capacity)
        make_room(&self.proposed, self.arena, posterior.capacity)
        self.draft.nodes = <Node*> self.arena.take(posterior.capacity * sizeof(Node))
        self.work = <double*> self.arena.take(3 * posterior.capacity * sizeof(double))
        posterior.receive(&self.current, start)
        with nogil:
            posterior.criterion.focus(&self.current.net)
            posterior.score(&self.current, False)
        # The more data, the lower the likelihood and the narrower the posterior.
        self.least_step = 1 / sqrt(10 + abs(self.current.net.score))

    @property
    def likelihood(self):
        return self.current.net.score

    @property
    def prior(self):
        return self.current.prior

    def point(self):
        return point_of(&self.current.net)

    def advance(self, long long iterations, long long[:, ::1] tally not None):
        """Adds to a row of `tally` for each move: proposed, accepted, and to a new topology."""
        cdef int move
        cdef uint64_t before
        if tally.shape[0] != MOVE_COUNT or tally.shape[1] != 3:
            raise ValueError("The tally needs three numbers for each move.")
        with nogil:
            for _ in range(iterations):
                self.posterior.criterion.control.check()
                self.posterior.criterion.control.count_step()
                move, before = self.draw_move(), self.current.key
                tally[move, 1] += self.attempt(<Move> move)
                tally[move, 0] += 1
                if self.current.key != before:
                    tally[move, 2] += 1
                    self.posterior.criterion.focus(&self.current.net)

    def neighbours(self, point):
        """Most networks one local move from the point, some of them twice. The chain stays put."""
        cdef Move[6] moves = [SWAP, NEAR_TAIL, NEAR_TAIL, NEAR_HEAD, FLIP, DELETE]
        cdef State* origin = &self.posterior.probe
        self.posterior.receive(origin, point)
        found = []
        for _ in range(8 * origin.net.size):
            move = moves[below(&self.random, 6 if reticulations(&origin.net) else 1)]
            if self.rearrange(&origin.net, move) > -INFINITY:
                found.append(point_of(&self.proposed.net))
        return found

    cdef Move draw_move(self) noexcept nogil:
        cdef int move, count = reticulations(&self.current.net)
        cdef double left = uniform(&self.random) * self.total_weight(count)
        for move in range(MOVE_COUNT):
            left -= self.weight(move, count)
            if left < 0:
                return <Move> move
        return LENGTH

    cdef inline double weight(self, int move, int count) noexcept nogil:
        """That of a move on a network of `count` reticulations."""
        if move == ADD and count == self.posterior.max_reticulations:
            return 0
        if (move > ADD and count == 0) or (move == JUMP and self.jumps is None):
            return 0
        return self.weights[move]

    cdef double total_weight(self, int count) noexcept nogil:
        cdef double total = 0
        cdef int move
        for move in range(MOVE_COUNT):
            total += self.weight(move, count)
        return total

    cdef int attempt(self, Move move) except -1 nogil:
        """Whether the move was accepted."""
        cdef double ratio, forecast
        self.posterior.load(&self.current)
        if move == JUMP:
            ratio = self.jump()
        elif move == LENGTH or move == SLIDE or move == GAMMA:
            ratio = self.adjust(move)
        else:
            ratio = self.rearrange(&self.current.net, move)
        if not abs(ratio) < INFINITY:
            return False
        ratio += prior_of(&self.proposed) - prior_of(&self.current) + self.odds_of_reversing(move)
        if self.guide is not None and move != JUMP and self.proposed.key != self.current.key:
            forecast = self.forecast(ratio)
            if not self.accepts(forecast):
                return False
            ratio -= forecast
        if self.changes_likelihood():
            self.posterior.score(&self.proposed, False)
            ratio += self.coldness * (self.proposed.net.score - self.current.net.score)
        if not self.accepts(ratio):
            return False
        self.current, self.proposed = self.proposed, self.current
        return True

    cdef bint changes_likelihood(self) noexcept nogil:
        cdef int index, key
        if self.proposed.key != self.current.key:
            return True
        for index in range(self.posterior.variable_count):
            key = self.posterior.variables[index].key
            if value_of(&self.proposed.net, key)[0] != value_of(&self.current.net, key)[0]:
                return True
        self.proposed.net.score = self.current.net.score
        return False

    cdef inline bint accepts(self, double ratio) noexcept nogil:
        return ratio >= 0 or log(uniform(&self.random)) < ratio

    cdef double forecast(self, double ratio) except? 1 nogil:
        """Of the log acceptance ratio. That of the reverse move is its negative, as it must be."""
        cdef State here = self.current, there = self.proposed
        self.guide.score(&here, False)
        self.guide.score(&there, False)
        ratio += self.coldness * self.guide_scale * (there.net.score - here.net.score)
        return copysign(max(abs(ratio) - DOUBT, 0), ratio)

    cdef double odds_of_reversing(self, Move move) noexcept nogil:
        """The log of the chance to draw the reverse kind of move, over that of this kind."""
        cdef int here = reticulations(&self.current.net), there = reticulations(&self.proposed.net)
        if here == there:
            return 0
        cdef Move reverse = DELETE if move == ADD else ADD if move == DELETE else move
        cdef double back = self.weight(reverse, there) / self.total_weight(there)
        return log(back * self.total_weight(here) / self.weight(move, here))

    cdef double adjust(self, Move move) noexcept nogil:
        cdef Net* net = &self.proposed.net
        cdef double ratio
        cdef int edge
        copy_state(&self.proposed, &self.current)
        if move == SLIDE:
            ratio = slide_node(net, self.least_step, &self.random)
        elif move == GAMMA:
            ratio = change_gamma(net, self.least_step, &self.random)
        else:
            edge = self.any_informative_edge()
            if edge == NONE:
                ratio = self.redraw_uninformative()
            else:
                ratio = change_length(net, edge, self.least_step, &self.random)
        self.posterior.weigh(&self.proposed)
        return ratio

    cdef int any_informative_edge(self) noexcept nogil:
        """One whose length enters the likelihood; as often as each of them, NONE."""
        cdef int index
        while True:
            index = below(&self.random, self.posterior.variable_count + 1)
            if index == self.posterior.variable_count:
                return NONE
            if not is_gamma(self.posterior.variables[index].key):
                return self.posterior.variables[index].key >> 1

    cdef double redraw_uninformative(self) noexcept nogil:
        """A Gibbs step for all the lengths that do not enter the likelihood."""
        cdef double ratio = 0
        cdef int edge
        for edge in range(2 * self.proposed.net.size):
            if is_edge(&self.proposed.net, edge):
                if self.posterior.index_of[length_key(edge)] == NONE:
                    ratio += redraw_length(&self.proposed, edge, uniform(&self.random))
        return ratio

    cdef double rearrange(self, const Net* origin, Move move) noexcept nogil:
        cdef Net* net = &self.draft
        cdef double ratio
        copy_net(net, origin)
        if move == SWAP:
            ratio = swap_neighbours(net, &self.random)
        elif move == NEAR_TAIL or move == FAR_TAIL:
            ratio = move_tail(net, move == NEAR_TAIL, &self.random)
        elif move == NEAR_HEAD or move == FAR_HEAD:
            ratio = move_head(net, move == NEAR_HEAD, &self.random)
        elif move == FLIP:
            ratio = flip_reticulation(net, &self.random)
        elif move == ADD:
            ratio = add_reticulation(net, &self.random)
        else:
            ratio = delete_reticulation(net, &self.random)
        if ratio > -INFINITY and self.posterior.adopt(&self.proposed, net):
            return ratio
        return -INFINITY

    cdef double jump(self) noexcept nogil:
        cdef const Mode* here = self.jumps.find(self.current.key)
        if here == NULL:
            return -INFINITY  # no jump could lead back
        cdef const Mode* there = self.jumps.draw(
            &self.proposed, self.posterior, self.work, &self.random
        )
        cdef double back = log_chance(here, &self.current, self.work)
        return back - log_chance(there, &self.proposed, self.work)


cdef inline double prior_of(const State* state) noexcept nogil:
    """With the stem."""
    return state.prior - length_of(&state.net, 2 * state.net.root)

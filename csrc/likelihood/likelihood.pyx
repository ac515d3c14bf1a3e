"""The full likelihood of gene-tree topologies (Yu, Degnan and Nakhleh 2012)."""

cimport cython
from libc.float cimport DBL_MIN
from libc.math cimport log

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.control cimport Control
from phylonet_py._core.fitting.fitter cimport SmoothCriterion
from phylonet_py._core.likelihood.clade_splits cimport CladeSplits
from phylonet_py._core.likelihood.histories cimport Histories
from phylonet_py._core.fitting.logs cimport weighted_logs
from phylonet_py._core.network.net cimport Net
from phylonet_py._core.fitting.parameters cimport Parameters
from phylonet_py._core.likelihood.product_tape cimport ONE, ZERO, ProductTape
from phylonet_py._core.support.wide cimport Wide, log_of, plus, widened

# Neither a likelier locus nor its slopes have lost anything that matters to underflow.
cdef double SAFE_PROBABILITY = 1e-140
# With more, a count of the orders of coalescences can make up for a factor that has underflowed.
cdef int SAFE_TIPS = 90


@cython.final
cdef class FullLikelihood(SmoothCriterion):
    cdef Arena arena
    cdef CladeSplits clades
    cdef double max_length
    cdef ProductTape tape
    cdef Histories histories
    cdef Py_ssize_t loci
    cdef const double* weight  # per locus, like the next three
    cdef int* value
    cdef double* probability
    cdef double* slope
    cdef bint met_impossible

    def __init__(self, CladeSplits clades not None, double max_length, Control control not None):
        self.arena = Arena()
        self.control = control
        self.clades = clades
        self.max_length = max_length
        self.species_count = clades.species_count
        self.parameters = Parameters(max_length)
        self.tape = ProductTape(self.arena, self.parameters)
        self.histories = Histories(clades, self.tape, control)
        self.loci = clades.locus_weight.shape[0]
        if self.loci:
            self.weight = &clades.locus_weight[0]
        self.value = <int*> self.arena.take(self.loci * sizeof(int))
        self.probability = <double*> self.arena.take(self.loci * sizeof(double))
        self.slope = <double*> self.arena.take(self.loci * sizeof(double))

    def twin(self):
        return FullLikelihood(self.clades, self.max_length, self.control)

    cdef int compile(self, const Net* net) except -1 nogil:
        cdef Py_ssize_t locus, index
        cdef int total, tree, share
        self.parameters.start(net)
        self.tape.restart()
        self.histories.restart(net)
        for locus in range(self.loci):
            total = ZERO
            index = self.clades.first_candidate[locus]
            while index < self.clades.first_candidate[locus + 1]:
                tree = ONE
                if self.clades.candidate[index] >= 0:
                    tree = self.histories.gene_tree(self.clades.candidate[index])
                share = self.tape.constant(self.clades.share[index])
                total = self.tape.add_product(total, share, tree)
                index += 1
            self.value[locus] = total
        return 0

    cdef double evaluate(self, bint with_slopes) except? 1 nogil:
        cdef Py_ssize_t locus
        self.met_impossible = False
        if self.clades.most_tips > SAFE_TIPS:
            return self.evaluate_wide(with_slopes)
        self.tape.forward(with_slopes)
        for locus in range(self.loci):
            self.probability[locus] = self.tape.values[self.value[locus]]
            if self.probability[locus] < SAFE_PROBABILITY:
                return self.evaluate_wide(with_slopes)
        cdef double score = weighted_logs(self.loci, self.weight, self.probability, self.slope)
        cdef double* adjoints = self.tape.adjoints
        if with_slopes:
            for locus in range(self.loci):
                adjoints[self.value[locus]] += self.slope[locus]
            self.tape.backward()
        return score

    cdef double evaluate_wide(self, bint with_slopes) except? 1 nogil:
        cdef Py_ssize_t locus
        cdef double score = 0
        cdef Wide probability
        cdef Wide* adjoint
        self.tape.forward_wide()
        for locus in range(self.loci):
            probability = self.tape.wide_values[self.value[locus]]
            if probability.digits == 0:
                self.met_impossible = True
                score += self.weight[locus] * log(DBL_MIN)
                continue
            score += self.weight[locus] * log_of(probability)
            adjoint = &self.tape.wide_adjoints[self.value[locus]]
            adjoint[0] = plus(
                adjoint[0], widened(self.weight[locus] / probability.digits, -probability.power)
            )
        if with_slopes:
            self.tape.backward_wide()
        return score

    cdef bint impossible(self) noexcept nogil:
        return self.met_impossible

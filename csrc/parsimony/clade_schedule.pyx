"""The order of the gene clades, and the species that lie outside each."""

cimport cython

from phylonet_py._core.parsimony.gene_clades cimport Clade
from phylonet_py._core.support.rng cimport mix


@cython.final
cdef class CladeSchedule:
    def __cinit__(self, trees, species_of_taxon, int species_count):
        self.arena = Arena()
        self.data = GeneClades(trees, species_of_taxon, species_count, pooled=True)
        self.order = <int*> self.arena.take(self.data.end.clade_end * sizeof(int))
        self.words = species_count // 64 + 1
        self.later = <uint64_t*> self.arena.take(
            self.data.children_end * self.words * sizeof(uint64_t)
        )
        find_order(self)
        for word in range(self.words):
            find_later(self, word)


cdef list children_of(GeneClades data, int place):
    cdef const Clade* clade = &data.clades[place]
    return [data.children[entry] for entry in range(clade.first, clade.first + clade.count)]


cdef int find_order(CladeSchedule schedule) except -1:
    cdef GeneClades data = schedule.data
    cdef int place, filled = 0
    hashes = [mix(species + 1) for species in range(data.species_count)]
    for place in range(data.end.clade_end):
        hashes.append(mix(sum([hashes[child] for child in children_of(data, place)]) % 2**64))
    trees = [place for place in range(data.end.clade_end) if data.clades[place].weight]
    seen = set()
    for _, tree in sorted([(hashes[data.species_count + place], place) for place in trees]):
        schedule.weight += data.clades[<int> tree].weight
        new, waiting = [], [tree]
        while waiting:
            place = waiting.pop()
            if place >= 0 and place not in seen:
                seen.add(place)
                new.append(place)
                waiting += [child - data.species_count for child in children_of(data, place)]
        for place in sorted(new):
            schedule.order[filled] = place
            filled += 1
    return 0


cdef int find_later(CladeSchedule schedule, int word) except -1:
    """For the species of one word. A clade that trees share allows for the tips of all of them."""
    cdef GeneClades data = schedule.data
    cdef Arena arena = Arena()
    cdef int number, entry, numbers = data.species_count + data.end.clade_end
    cdef uint64_t* inside = <uint64_t*> arena.take(2 * numbers * sizeof(uint64_t))
    cdef uint64_t* outside = inside + numbers
    cdef uint64_t* later = schedule.later + word
    cdef const Clade* clade
    cdef uint64_t others
    for number in range(64 * word, min(64 * word + 64, data.species_count)):
        inside[number] = <uint64_t> 1 << (number & 63)
    for number in range(data.species_count, numbers):
        clade = &data.clades[number - data.species_count]
        for entry in range(clade.first, clade.first + clade.count):
            inside[number] |= inside[data.children[entry]]
    for number in range(numbers - 1, data.species_count - 1, -1):
        clade, others = &data.clades[number - data.species_count], outside[number]
        for entry in range(clade.first + clade.count - 1, clade.first - 1, -1):
            later[entry * schedule.words] = others
            others |= inside[data.children[entry]]
        others = 0
        for entry in range(clade.first, clade.first + clade.count):
            outside[data.children[entry]] |= others | later[entry * schedule.words]
            others |= inside[data.children[entry]]
    return 0

"""What an analysis found."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from phylonet_py.analysis.comparing import Comparison
from phylonet_py.analysis.doubts import Doubt
from phylonet_py.analysis.evidence import Evidence
from phylonet_py.analysis.identifiable import Parameter
from phylonet_py.analysis.misfit import Fit
from phylonet_py.analysis.steps import Step
from phylonet_py.criteria.base import ScoredNetwork
from phylonet_py.model.loci import Loci, Record
from phylonet_py.model.network import Network
from phylonet_py.networks.clades import Reticulation
from phylonet_py.networks.marks import Mark, marked
from phylonet_py.resampling.cross_validation import CrossValidation
from phylonet_py.resampling.support import Support, imposed_nodes


@dataclass(repr=False)
class Level:
    """The best network with at most `k` reticulations, and what is known about it."""

    k: int
    network: Network
    score: float  # its log pseudo-likelihood
    rivals: list[ScoredNetwork]  # the next best with as many reticulations
    reticulations: list[Reticulation]
    support: Support | None = None
    parameters: list[Parameter] = field(default_factory=list)
    equivalent: list[Network] = field(default_factory=list)  # rivals that fit exactly as well
    full_likelihoods: list[float] = field(default_factory=list)  # of `network`, then `equivalent`
    plausible: list[Comparison] = field(default_factory=list)  # rivals not significantly worse
    evidence: dict[int, Evidence] = field(default_factory=dict)  # by hybrid node

    def __repr__(self) -> str:
        return f"<Level: k = {self.k}, score {self.score:.2f}>"


@dataclass(frozen=True)
class Data:
    """What a result keeps of its loci."""

    count: int
    species: tuple[str, ...]
    loci_per_species: dict[str, int]
    outgroup: tuple[str, ...]
    rooted: bool  # False if the root shown is not determined
    root_imposed: bool
    record: Record

    @staticmethod
    def of(loci: Loci) -> "Data":
        imposed = loci.root_imposed or not loci.rooted
        return Data(
            loci.count,
            loci.species,
            loci.loci_per_species(),
            loci.outgroup,
            loci.rooted,
            imposed,
            loci.record,
        )


@dataclass(repr=False)
class Analysis:
    loci: Loci | None  # None in one that was read from a folder
    seed: int
    settings: dict[str, Any]
    levels: list[Level]  # for k = 0, 1, ...
    data: Data
    suggested_k: int | None = None  # None if no choice was made
    steps: list[Step] = field(default_factory=list)  # the test of each added reticulation
    doubtful: list[Doubt] = field(default_factory=list)
    set_aside: tuple[int, ...] = ()  # loci that made a doubtful reticulation, and chose no network
    cross_validation: CrossValidation | None = None
    fit: Fit | None = None  # of `chosen`
    locus_table: dict[str, list[Any]] = field(default_factory=dict)  # the columns of loci.tsv
    notes: list[str] = field(default_factory=list)
    stopped: BaseException | None = None  # why the analysis is unfinished, if it is

    @property
    def chosen(self) -> Level:
        """The suggested level, or else the largest."""
        if self.suggested_k is None:
            return self.levels[-1]
        return next(each for each in self.levels if each.network.reticulations >= self.suggested_k)

    def is_doubtful(self, reticulation: Reticulation) -> bool:
        return any(doubt.reticulation.identity == reticulation.identity for doubt in self.doubtful)

    def mark(self) -> None:
        """Writes what is open about each network into its inner labels, where files keep it."""
        for level in self.levels:
            marks = defaultdict(list, self._root_marks(level.network))
            free = {
                p.edge.child for p in level.parameters if p.kind == "gamma" and not p.identifiable
            }
            for reticulation in level.reticulations:
                evidence = level.evidence.get(reticulation.node)
                for mark, holds in (
                    (Mark.UNDETERMINED_GAMMA, reticulation.node in free),
                    (Mark.UNDETERMINED_DIRECTION, evidence and not evidence.direction_determined),
                    (Mark.UNSAMPLED_DONOR, evidence and evidence.unsampled_donor),
                    (Mark.DOUBTFUL, self.is_doubtful(reticulation)),
                ):
                    marks[reticulation.node] += [mark] if holds else []
            level.network = marked(level.network, marks)
            level.equivalent = list(map(self._marked_rival, level.equivalent))
            level.plausible = [
                replace(each, network=self._marked_rival(each.network)) for each in level.plausible
            ]

    def __repr__(self) -> str:
        chosen = (
            "no k suggested" if self.suggested_k is None else f"suggested k = {self.suggested_k}"
        )
        size = f"{self.data.count} loci on {len(self.data.species)} species"
        state = chosen + ", unfinished" * bool(self.stopped)
        return f"<Analysis: {size}, k up to {self.levels[-1].k}, {state}>"

    def _marked_rival(self, network: Network) -> Network:
        return marked(network, self._root_marks(network))

    def _root_marks(self, network: Network) -> dict[int, list[Mark]]:
        if not self.data.rooted:
            return {0: [Mark.UNDETERMINED_ROOT]}
        # Every tree has the edge that parts one species from the rest.
        imposed = imposed_nodes(network) if self.data.root_imposed else []
        return {node: [Mark.IMPOSED] for node in imposed if len(imposed) > 1}


class AnalysisInterrupted(KeyboardInterrupt):
    """Ctrl-C during `analyze`. `analysis` holds what there is so far."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self.analysis = analysis

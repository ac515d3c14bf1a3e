"""What the command line adds to a PhyloNet file."""

from dataclasses import dataclass, field

from phylonet_py.data.rooting import Rooting
from phylonet_py.formats.tree_files import SupportValue
from phylonet_py.model.network import DEFAULT_GAMMA_TOLERANCE


@dataclass(frozen=True)
class ScriptOptions:
    tolerance: float = DEFAULT_GAMMA_TOLERANCE
    seed: int | None = None
    rooting: Rooting = field(default_factory=Rooting)
    support_value: SupportValue = "last"
    normalize_alleles: bool = False
    search: str = "default"

"""What the command line adds to a PhyloNet file."""

from dataclasses import dataclass, field

from phylonet_py.data.preparation import Preparation
from phylonet_py.formats.tree_files import SupportValue
from phylonet_py.model.network import DEFAULT_GAMMA_TOLERANCE


@dataclass(frozen=True)
class ScriptOptions:
    tolerance: float = DEFAULT_GAMMA_TOLERANCE
    seed: int | None = None
    preparation: Preparation = field(default_factory=Preparation)  # each command adds its own
    support_value: SupportValue = None
    search: str = "default"
    method: str = "pseudo"
    as_written: bool = False  # even a search takes scattered roots, as PhyloNet does

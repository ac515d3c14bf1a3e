"""The methods by name."""

from functools import partial
from typing import Protocol

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.choice import criterion_class
from phylonet_py.errors import InputError
from phylonet_py.model.loci import Loci
from phylonet_py.search.method import Method
from phylonet_py.search.pseudo_method import HighestScore
from phylonet_py.search.refined_method import Refined
from phylonet_py.search.settings import SearchSettings


class MethodMaker(Protocol):
    def __call__(
        self, loci: Loci, settings: SearchSettings, brief: bool = ..., control: Control | None = ...
    ) -> Method: ...


def method_maker(method: str, criterion: str = "pseudo") -> MethodMaker:
    """The method "pseudo" takes the highest score, and is the only one for other criteria."""
    criterion_class(criterion)
    if method not in ("refined", "pseudo"):
        raise InputError(f"Unknown method '{method}'; choose refined or pseudo.")
    if method == "refined" and criterion != "pseudo":
        raise InputError("The refined method goes only with the pseudo-likelihood.")
    return Refined if method == "refined" else partial(HighestScore, criterion=criterion)

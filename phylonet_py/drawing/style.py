"""The user's choices for the figures of networks."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from phylonet_py.errors import InputError, did_you_mean, name_list, notes


@dataclass(frozen=True, kw_only=True)
class FigureStyle:
    """How networks are drawn. Tips are named as in the network, not as they are printed.

    `labels` maps tips to printed names. `tip_order` runs from the top, and is followed as far as
    the topology allows; where it is silent, the `outgroup` goes to the bottom. `triangles` maps
    the name of a clade to its tips. `width` is in millimetres.
    """

    labels: Mapping[str, str] = field(default_factory=dict)
    italic: bool = False
    tip_order: Sequence[str] = ()
    outgroup: Collection[str] = ()
    triangles: Mapping[str, Collection[str]] = field(default_factory=dict)
    width: float | None = None

    def __post_init__(self) -> None:
        lists = (self.tip_order, self.outgroup, *self.triangles.values())
        if text := next((tips for tips in lists if isinstance(tips, str)), None):
            raise InputError(f"Expected a list of tips, such as [{text!r}], found a string.")
        if self.width is not None and not 20 <= self.width < math.inf:
            raise InputError(f"The width is in millimetres, and at least 20; found {self.width:g}.")
        for what, tips in (("tip order", self.tip_order), ("triangles", self._grouped)):
            if repeated := [tip for tip, count in Counter(tips).items() if count > 1]:
                raise InputError(f"Listed twice in the {what}: {name_list(repeated)}.")

    @property
    def _grouped(self) -> list[str]:
        return [tip for tips in self.triangles.values() for tip in tips]

    def for_taxa(self, taxa: Collection[str]) -> "FigureStyle":
        """This style without the tips that are not among `taxa`.

        A list with no known tip is an error. Other unknown tips get a note if they could be
        misspelt, which is when the list also leaves out some taxon.
        """
        known = set(taxa)
        for what, tips in (
            ("labels", self.labels),
            ("tip order", self.tip_order),
            ("outgroup", self.outgroup),
            ("triangles", self._grouped),
        ):
            _check_tips(what, tips, known)
        groups = {name: known.intersection(tips) for name, tips in self.triangles.items()}
        return replace(
            self,
            labels={tip: name for tip, name in self.labels.items() if tip in known},
            tip_order=tuple(tip for tip in self.tip_order if tip in known),
            outgroup=tuple(tip for tip in self.outgroup if tip in known),
            triangles={name: tips for name, tips in groups.items() if tips},
        )


def _check_tips(what: str, tips: Collection[str], taxa: set[str]) -> None:
    unknown, unlisted = [tip for tip in tips if tip not in taxa], sorted(taxa.difference(tips))
    if not unknown or not unlisted:
        return
    hint = did_you_mean(unknown[0], unlisted)
    if len(unknown) == len(tips):
        hint = hint or " In a table, the tips come first." * (what != "outgroup")
        raise InputError(
            f"No tip in the figure's {what} is in the network: found {name_list(unknown, 3)}, "
            f"where the network has {name_list(unlisted, 3)}.{hint}"
        )
    notes.warning(
        "in the figure's %s but not in the network: %s.%s", what, name_list(unknown), hint
    )

"""Methods of the basic types that need the layers above them, added from the outside."""

from phylonet_py.criteria.choice import pseudo_scorer
from phylonet_py.drawing.figures import render
from phylonet_py.drawing.network_figure import draw
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network


def _svg_for_notebooks(network: Network) -> str:
    return render(draw(network), "svg").decode()


def add_conveniences() -> None:
    Network._repr_svg_ = _svg_for_notebooks  # type: ignore[attr-defined]
    Loci.scorer = property(pseudo_scorer)

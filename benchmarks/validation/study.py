"""What every part of the validation is given."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from phylonet_py import Network, draw
from phylonet_py.drawing.figures import house_style, render


@dataclass(frozen=True)
class Study:
    """Figures go to `figures/` beside `page`."""

    page: Path
    yeast: Path | None
    seed: int

    def drawing(self, name: str, caption: str, network: Network) -> str:
        draw(network, self._figure_path(name))
        return link(name, caption)

    @contextmanager
    def chart(self, name: str) -> Iterator[Axes]:
        with house_style():
            figure = Figure(figsize=(6.4, 3.4), layout="constrained")
            axes = figure.add_subplot()
            axes.spines[["top", "right"]].set_visible(False)
            yield axes
            if axes.get_legend_handles_labels()[0]:
                figure.legend(loc="outside upper center", ncols=3, frameon=False)
        self._figure_path(name).write_bytes(render(figure, "svg"))

    def _figure_path(self, name: str) -> Path:
        folder = self.page.parent / "figures"
        folder.mkdir(exist_ok=True)
        return folder / f"{name}.svg"


def link(name: str, caption: str) -> str:
    return f"![{caption}](figures/{name}.svg)"

"""Turning a matplotlib figure into a file, the same way on every machine."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from phylonet_py.errors import notes

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.font_manager import FontProperties

PICTURE_FORMATS = ("svg", "pdf", "png")
ACCENT = "#1f6fb4"

# Text stays text, editable and searchable, and is never read as mathematics.
_STYLE = {"svg.fonttype": "none", "pdf.fonttype": 42, "text.parse_math": False, "svg.hashsalt": ""}
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_DOTS_PER_INCH = 300
_MOST_DOTS = 10_000
# matplotlib's settings and Python's warning filters belong to the whole process.
_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def house_style() -> Iterator[None]:
    """Sets aside the user's matplotlib settings, which could send names through LaTeX."""
    from matplotlib import style

    with _ONE_AT_A_TIME, style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def font_properties(size: float, italic: bool) -> "FontProperties":
    from matplotlib.font_manager import FontProperties

    return FontProperties(style="italic" if italic else "normal", size=size)


def render(figure: "Figure", file_format: str) -> bytes:
    """The figure as one of `PICTURE_FORMATS`."""
    stream = io.BytesIO()
    dpi = min(_DOTS_PER_INCH, _MOST_DOTS / max(figure.get_size_inches()))
    with house_style():
        if file_format != "svg":
            _note_missing_letters(figure)
        figure.savefig(stream, format=file_format, dpi=dpi, metadata=_NO_DATE[file_format])
    return stream.getvalue()


def _note_missing_letters(figure: "Figure") -> None:
    from matplotlib.font_manager import findfont, get_font

    font = get_font(findfont("DejaVu Sans"))
    letters = {letter for text in figure.texts for letter in text.get_text()}
    if missing := sorted(letter for letter in letters if not font.get_char_index(ord(letter))):
        notes.warning("the font of PDF and PNG figures lacks %s; use SVG", "".join(missing[:10]))

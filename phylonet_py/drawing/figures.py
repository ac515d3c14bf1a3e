"""Turning a matplotlib figure into a file, the same way on every machine."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from phylonet_py.drawing.pdf_fonts import small_fonts
from phylonet_py.errors import notes

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.font_manager import FontProperties
    from matplotlib.text import Text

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
    from matplotlib.text import Text

    stream = io.BytesIO()
    dpi = min(_DOTS_PER_INCH, _MOST_DOTS / max(figure.get_size_inches()))
    with house_style():
        texts = figure.findobj(Text) if file_format != "svg" else []
        _note_missing_letters(texts)
        with small_fonts(texts) if file_format == "pdf" else nullcontext():
            figure.savefig(stream, format=file_format, dpi=dpi, metadata=_NO_DATE[file_format])
    return stream.getvalue()


def _note_missing_letters(texts: list["Text"]) -> None:
    from matplotlib.font_manager import findfont, get_font

    missing: set[str] = set()
    for text in (text for text in texts if not text.get_text().isascii()):
        font = get_font(findfont(text.get_fontproperties()))
        missing.update(sign for sign in text.get_text() if not font.get_char_index(ord(sign)))
    if letters := "".join(sorted(missing - {"\n"}))[:10]:
        notes.warning("the font of PDF and PNG figures lacks %s; use SVG", letters)

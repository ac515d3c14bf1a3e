"""Small copies of fonts, which make a PDF four times as quick to write.

For each PDF matplotlib cuts the font down to the letters used, and nearly all of that time goes
on parsing tables for scripts that the figure does not hold.
"""

import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.text import Text

_LATIN_1 = {chr(code) for code in range(256)}
_LETTERS = _LATIN_1 | set("\N{GREEK SMALL LETTER GAMMA}\N{MINUS SIGN}\N{EN DASH}")


@contextmanager
def small_fonts(texts: Sequence["Text"]) -> Iterator[None]:
    """Gives the texts small fonts for a while, if those hold all their letters."""
    from matplotlib.font_manager import findfont

    if not all(_LETTERS.issuperset(text.get_text()) for text in texts):
        yield
        return
    with TemporaryDirectory() as folder, ExitStack() as undo:
        for text in texts:
            properties = text.get_fontproperties()
            font = Path(findfont(properties))
            if not (copy := Path(folder, font.name)).exists():
                copy.write_bytes(_small_copy(font))
            text.set_fontproperties(copy)
            text.set_fontsize(properties.get_size())
            undo.callback(text.set_fontproperties, properties)
        yield


@cache
def _small_copy(path: Path) -> bytes:
    from fontTools import subset  # type: ignore[import-untyped]

    options = subset.Options(legacy_kern=True)
    options.drop_tables += ["GPOS", "GSUB", "GDEF", "MATH", "FFTM"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=map(ord, _LETTERS))
    stream = io.BytesIO()
    with subset.load_font(path, options) as font:
        subsetter.subset(font)
        font.save(stream)
    return stream.getvalue()

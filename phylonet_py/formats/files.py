"""Opening and replacing files."""

import gzip
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from phylonet_py.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """Opens UTF-8 text, gzipped if the name ends in .gz."""
    opener = gzip.open if os.fspath(path).lower().endswith(".gz") else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as stream:
            yield stream
    except FileNotFoundError:
        raise InputError(f"No such file '{path}'") from None
    except UnicodeDecodeError:
        raise InputError(
            f"'{path}' is not UTF-8 text. Save it as UTF-8 or, if it is gzipped, name it .gz."
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read '{path}': {error}") from None


def can_write(path: PathLike) -> bool:
    """Whether `write_atomically` can be expected to succeed. Touches nothing."""
    target = os.path.realpath(path)
    if os.path.exists(path) and (os.path.isdir(path) or not os.access(path, os.W_OK)):
        return False
    folder = os.path.dirname(target)
    named = os.path.basename(path) and len(os.fsencode(os.path.basename(target))) < 256
    return _is_device(path) or bool(named and os.path.isdir(folder) and os.access(folder, os.W_OK))


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Replaces a file whole, or leaves it as it was."""
    data = content.encode() if isinstance(content, str) else content
    if _is_device(path):
        Path(path).write_bytes(data)
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with open(draft, "xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _is_device(path: PathLike) -> bool:
    """A name such as /dev/null or a pipe is written to, never replaced."""
    return os.path.exists(path) and not os.path.isfile(path)

"""Opening and replacing files."""

import fcntl
import gzip
import os
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from phylonet_py.errors import InputError

PathLike = str | os.PathLike[str]

_LOCK_FILE = ".phylonet-py.lock"
_MOST_LINKS = 40  # as many as Linux follows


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
    return is_device(path) or bool(named and os.path.isdir(folder) and os.access(folder, os.W_OK))


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Replaces a file whole, or leaves it as it was. A device or pipe is appended to."""
    data = content.encode() if isinstance(content, str) else content
    if is_device(path):
        descriptor = _descriptor(path)
        # Opening /dev/stdout anew would not move the offset of a file that it is redirected to.
        with open(path if descriptor is None else os.dup(descriptor), "ab") as stream:
            stream.write(data)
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


def is_device(path: PathLike) -> bool:
    """A name such as /dev/null, /dev/stdout or a pipe is written to, never replaced."""
    return os.path.exists(path) and (not os.path.isfile(path) or _descriptor(path) is not None)


def refuse_overwriting(outputs: Iterable[PathLike], inputs: Iterable[PathLike]) -> None:
    """Refuses an output that is one of the input files, under any name."""
    existing = {_identity(path): path for path in outputs if os.path.isfile(path)}
    for path in inputs if existing else ():
        if os.path.isfile(path) and (output := existing.get(_identity(path))):
            raise InputError(f"Writing '{output}' would overwrite the input file '{path}'.")


@contextmanager
def exclusive_folder(path: PathLike) -> Iterator[None]:
    """Makes the folder and keeps other jobs out of it. The lock ends with the process."""
    folder = Path(path)
    # Network file systems share the locks of files between machines, but not those of folders.
    lock = folder / _LOCK_FILE
    made = [one for one in (folder, *folder.parents) if not one.exists()]
    while True:
        folder.mkdir(parents=True, exist_ok=True)
        with open(lock, "ab") as stream:
            try:
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(
                    f"Another job is writing to '{path}'. Give each job its own --out."
                ) from None
            except OSError:
                pass  # some cluster file systems are mounted without locks
            # A job that ended meanwhile has removed the file that we locked.
            if not lock.exists() or _identity(lock) != _identity(stream.fileno()):
                continue
            try:
                yield
                return
            finally:
                lock.unlink(missing_ok=True)
                stream.close()
                with suppress(OSError):
                    for empty in made:
                        empty.rmdir()


def _identity(file: PathLike | int) -> tuple[int, int]:
    status = os.stat(file)
    return status.st_dev, status.st_ino


def _descriptor(path: PathLike) -> int | None:
    """The open descriptor that a name such as /dev/stdout or /dev/fd/3 leads to."""
    link = Path(path)
    for _ in range(_MOST_LINKS):
        if link.name.isdigit() and link.parent.resolve() == Path("/dev/fd").resolve():
            return int(link.name)
        if not link.is_symlink():
            break
        link = link.parent / link.readlink()
    return None

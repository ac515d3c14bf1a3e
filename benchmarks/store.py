"""Keeps slow results between runs, one JSON file each."""

import hashlib
import json
import os
import platform
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DEFAULT_FOLDER = Path.home() / ".cache" / "phylonet-py-benchmarks"


def machine() -> str:
    """The hardware in words. Times are reused only where these words are the same."""
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    processor = model[1] if model else platform.processor()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()} {platform.machine()}"


@dataclass(frozen=True)
class Store:
    folder: Path

    def get(self, key: str) -> Any:
        """What was stored for `key` on this machine, or None."""
        path = self._path(key)
        return json.loads(path.read_text()) if path.exists() else None

    def put(self, key: str, value: Any) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self._path(key).with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(value))
        draft.replace(self._path(key))

    def remembered(self, key: str, compute: Callable[[], Any]) -> Any:
        if self.get(key) is None:
            self.put(key, compute())
        return self.get(key)

    def _path(self, key: str) -> Path:
        checksum = hashlib.sha256(f"{machine()}\n{key}".encode()).hexdigest()
        return self.folder / f"{checksum[:32]}.json"

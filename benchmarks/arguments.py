"""Argument types of both command lines."""

import argparse
from pathlib import Path


def existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    # Not resolved: a virtual environment's Python is a link that must be called by its own name.
    return Path(text).absolute()

"""Species networks from gene trees."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from phylonet_py.version import __version__ as __version__

if TYPE_CHECKING:
    from phylonet_py.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        # Deferred, so that the command line loads only what its command needs.
        if name.startswith("_") and name != "__all__":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("phylonet_py.api"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__getattr__("__all__")]

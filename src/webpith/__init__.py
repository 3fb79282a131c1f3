"""Web access for AI agents: search, read and research, in the few hundred words that matter."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .version import VERSION as __version__

if TYPE_CHECKING:
    from .client.blocking import answer, code, fetch, read, search
    from .client.facade import Client
    from .errors import Kind, WebpithError
    from .model.document import Document
    from .model.fetch import Outcome
    from .model.search import Answer, Hit, SearchResult
    from .readers.html import extract
    from .toolsets.toolbox import Toolbox

__all__ = [
    "Answer",
    "Client",
    "Document",
    "Hit",
    "Kind",
    "Outcome",
    "SearchResult",
    "Toolbox",
    "WebpithError",
    "__version__",
    "answer",
    "code",
    "extract",
    "fetch",
    "read",
    "search",
]

# Loaded on first use: the CLI, the server and every worker import this package first.
_HOMES = {
    ".client.blocking": ("answer", "code", "fetch", "read", "search"),
    ".client.facade": ("Client",),
    ".errors": ("Kind", "WebpithError"),
    ".model.document": ("Document",),
    ".model.fetch": ("Outcome",),
    ".model.search": ("Answer", "Hit", "SearchResult"),
    ".readers.html": ("extract",),
    ".toolsets.toolbox": ("Toolbox",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(module, __name__), name)
                return globals()[name]
        raise AttributeError(f"module 'webpith' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__

"""When a stored copy answers a call."""

from ..model.fetch import FetchOptions
from ..store.pages import StoredPage


def serves(stored: StoredPage, options: FetchOptions) -> bool:
    """While it is fresh; and for reading on, however old, so that all slices come from one copy."""
    if options.rev:
        return options.rev == stored.document.revision
    return stored.fresh or bool(options.offset)

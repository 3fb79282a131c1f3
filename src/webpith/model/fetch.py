"""What a caller can ask of a fetch: how to get the document, and which part of it to show."""

from typing import Literal

from msgspec import Struct

from ..errors import WebpithError
from .document import Document

Mode = Literal["readable", "full", "raw", "outline", "answer"]
FindMode = Literal["exact", "case-insensitive", "fuzzy"]


class FetchOptions(Struct, frozen=True, kw_only=True):
    mode: Mode = "readable"
    """`readable` is the main content, `full` the whole page, `raw` the body as sent."""
    fresh: bool = False
    """Read the source again even if the stored copy is fresh."""

    tokens: int | None = None
    """The budget of the whole reply. None shows everything."""
    query: str | None = None
    find: tuple[str, ...] = ()
    find_mode: FindMode = "case-insensitive"
    section: str | None = None
    offset: int | None = None
    rev: str | None = None
    """The `Document.revision` that `offset` was taken from."""

    pages: str | None = None
    """PDF pages, such as "3,10-12"."""
    prompt: str | None = None
    """A question for a model about a video."""
    model: str | None = None
    timestamp: str | None = None
    frames: int | None = None
    force_clone: bool = False


class Outcome(Struct, frozen=True):
    """The end of one of several fetches: a document or an error."""

    target: str
    document: Document | None = None
    error: WebpithError | None = None

    def unwrap(self) -> Document:
        """The document, or the error raised."""
        if self.document is None:
            raise self.error or WebpithError(f"Nothing was fetched for {self.target}.")
        return self.document

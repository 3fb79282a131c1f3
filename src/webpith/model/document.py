"""What reading a page, file, repository or video gives."""

import zlib

from msgspec import Struct


class Heading(Struct, frozen=True):
    level: int
    text: str
    offset: int
    """Where the heading's line starts in `Document.markdown`. All offsets count characters."""
    anchor: str | None = None


class Mark(Struct, frozen=True):
    """The start of a place that passages cite: "page 208", "src/app.py", "12:30"."""

    offset: int
    label: str


class Image(Struct, frozen=True):
    data: bytes
    mime: str
    label: str


class Document(Struct, kw_only=True):
    markdown: str
    url: str = ""
    """The final address after redirects, or the path of a local file."""
    title: str | None = None
    author: str | None = None
    published: str | None = None
    """An ISO 8601 date."""
    language: str | None = None
    kind: str = "html"
    """html, markdown, text, pdf, image, binary, github or video. `text` has no Markdown structure."""
    headings: list[Heading] = []
    anchors: dict[str, int] = {}
    """The offset that each `#fragment` of the page leads to."""
    marks: list[Mark] = []
    images: list[Image] = []
    notes: list[str] = []
    """What the reader of this text must know, in our words: a scanned page, a cut connection."""
    left_out: float = 0.0
    """The share of the page's visible text that was dropped as not being main content."""
    next_page: str | None = None
    """Where a thread or article that is spread over several pages goes on."""
    partial: bool = False
    """The source was not received whole. Such a document is never stored."""
    served_by: str = ""
    generated_by: str | None = None
    """The model that wrote `markdown`, when it is not the source's own text."""
    age: float | None = None
    """Seconds since the source was last read or confirmed, when this copy came from the store."""

    @property
    def revision(self) -> str:
        """A short name for this exact text, by which a later call can tell that the page changed."""
        return f"{zlib.crc32(self.markdown.encode(errors='replace')):08x}"

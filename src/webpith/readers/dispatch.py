"""The job that workers run: a body of a known form in, a `Document` out.

The parent imports this module too, so each reader is imported only where it is called.
"""

from msgspec import Struct

from ..errors import WebpithError
from ..model.document import Document
from .sniff import Form


class Reading(Struct, frozen=True):
    document: Document
    markdown_url: str | None = None
    """The site's own Markdown of this page."""
    refresh_url: str | None = None
    """Where the page sends a browser at once."""


def read(body: bytes, form: Form, url: str, charset: str | None, mode: str) -> Reading:
    if form == "pdf":
        from .pdf import read_pdf

        return Reading(read_pdf(body, url))
    if form == "image":
        from .image import read_image

        return Reading(read_image(body, url))
    if form == "html" and mode != "raw":
        from .html import read_page

        page = read_page(body, url, charset=charset, full=mode == "full")
        return Reading(page.document, page.markdown_url, page.refresh_url)
    from .text import read_text

    return Reading(read_text(body, url, charset=charset, markdown=form == "markdown"))


def name_wall(body: bytes, url: str, charset: str | None) -> WebpithError | None:
    from .html import wall_of

    return wall_of(body, url, charset)


def warm_up() -> None:
    read(
        b"<title>Ready</title><h1>Ready</h1><p>A first page loads all that the next one needs.",
        "html",
        "",
        None,
        "",
    )

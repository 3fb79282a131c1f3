"""PDF files as Markdown. A library gives the text with its places on the page; the layout is read here."""

from ...model.document import Document
from .pages import select_pages

__all__ = ["read_pdf", "select_pages"]


def read_pdf(body: bytes, url: str) -> Document:
    from .document import read_document

    return read_document(body, url)

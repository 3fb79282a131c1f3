"""HTML to a `Document`: the page's main content as Markdown, with its metadata and outline."""

from .page import Page, extract, links, read_page, wall_of

__all__ = ["Page", "extract", "links", "read_page", "wall_of"]

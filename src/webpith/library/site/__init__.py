"""Finding a site's pages and indexing them, politely and in as many calls as it takes."""

from .update import fill_from_site

__all__ = ["fill_from_site"]

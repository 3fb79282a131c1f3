"""The local index: what was read, crawled or found in a folder, searchable with no network.

`folder`, `site` and `backlog` fill the `index`; `lookup` finds candidates in it, and `hits` lets the passage
ranker choose among them. Every failed web search imports this module, so it loads the rest on demand.
"""

import os

from ..model.search import Query, SearchResult
from ..runtime import Runtime
from ..store import pages
from .schema import SCHEMA


async def search(rt: Runtime, query: Query, within: str | None, tokens: int | None = None) -> SearchResult:
    """`within` is a site, a folder or a file; None is all that was read. Passages aim to fit `tokens`."""
    from .searching import search_within

    return await search_within(rt, query, within, tokens)


async def offer_instead(rt: Runtime, query: Query) -> str | None:
    """A sentence for a failed web search, if what was read before has matches."""
    if not any(os.path.exists(rt.database(schema).path) for schema in (SCHEMA, pages.SCHEMA)):
        return None
    from .searching import offer

    return await offer(rt, query)

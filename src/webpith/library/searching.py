"""One question to the index: bring the part that it means up to date, then search that."""

import asyncio
from contextlib import suppress
from pathlib import Path

from ..calls import deadline, stage
from ..errors import Kind, WebpithError
from ..model.search import Hit, Query, SearchResult
from ..runtime import Access, Runtime
from ..sources.targets import parse_target
from .backlog import fill_from_store
from .filling import counted
from .folder import fill_from_folder
from .lookup import Candidates, look_up
from .schema import SCHEMA
from .scope import Scope

_SECONDS_TO_OFFER = 1


async def search_within(rt: Runtime, query: Query, within: str | None, tokens: int | None) -> SearchResult:
    age = None
    async with deadline(rt.config.timeout):
        place = parse_target(within, look_at_disk=rt.access is not Access.REMOTE) if within else None
        if isinstance(place, Path):
            scope, notes = await fill_from_folder(rt, place)
        elif place:
            from .site import fill_from_site

            scope, notes, age = await fill_from_site(rt, place)
        else:
            scope = Scope.of(rt, None)
            notes = await fill_from_store(rt, scope)
        stage("searching the index")
        found = await rt.database(SCHEMA).read(lambda db: look_up(db, scope, query))
    if not found.searched:
        if notes:
            raise WebpithError(f"Nothing is indexed yet: {'; '.join(notes)}.", Kind.TIMEOUT)
        raise WebpithError(
            "Nothing has been read yet. Fetch some pages, or search within a site or folder.", Kind.NOT_FOUND
        )
    if not isinstance(place, Path):
        notes.insert(
            0, f"in {counted(found.searched, 'page')} {f'of {scope.prefix}' if place else 'read before'}"
        )
    if isinstance(place, str) and found.searched == 1 and place.rstrip("/").count("/") > 2:
        notes.append("for more pages, search within a shorter address")
    if found.weak:
        notes.append("weak match: no passage found has half of the query's words")
    if found.missing:
        notes.append(f"none has: {', '.join(found.missing[:8])}")
    result = SearchResult(query=query.text, providers=["local"], notes=notes + found.notes, age=age)
    if found.pages:
        result.results = await asyncio.to_thread(_hits, found, query, result, tokens)
    return result


def _hits(found: Candidates, query: Query, result: SearchResult, tokens: int | None) -> list[Hit]:
    from .hits import hits_of  # It loads numpy.

    return hits_of(found.pages, query, result, tokens)


async def offer(rt: Runtime, query: Query) -> str | None:
    with suppress(WebpithError):
        async with deadline(_SECONDS_TO_OFFER * 3):
            scope = Scope.of(rt, None)
            await fill_from_store(rt, scope, _SECONDS_TO_OFFER)
            found = await rt.database(SCHEMA).read(lambda db: look_up(db, scope, query))
            if found.pages and not found.weak:
                return "Pages that were read before match this query: search again with provider local."
    return None

"""Indexing the pages that fetches have stored since the last question, so that a fetch pays nothing."""

import sqlite3
from contextlib import suppress

from ..calls import stage
from ..errors import Kind, WebpithError
from ..runtime import Runtime
from ..store.pages import Cursor, Kept
from .filling import for_each, in_time, turn
from .folder import follow_known_files
from .index import Entry, Full, Index, facts_of, known_as, rows_for
from .scope import PRIVATE, PUBLIC, Scope, is_web

_BATCH = 32


async def fill_from_store(rt: Runtime, scope: Scope, seconds: float | None = None) -> list[str]:
    """Gives a note if some pages had to be left for the next question."""
    notes: list[str] = []

    async def fill() -> None:
        async with turn(rt, "stored pages"):
            await _catch_up(rt)
        if scope.audience > PUBLIC:
            notes.extend(await follow_known_files(rt, scope))

    if not await in_time(fill(), seconds):
        notes.append("incomplete: some stored pages are not indexed yet; ask again to go on")
    return notes


async def _catch_up(rt: Runtime) -> None:
    index = Index(rt)
    cursor: Cursor | None = await index.database.read(
        lambda db: db.execute("SELECT * FROM backlog").fetchone()
    )
    while batch := await rt.pages.after(cursor, _BATCH):
        stage("indexing the pages that were read")
        # Of several readings of one address, the last counts; but the main content beats the whole page.
        ordered = sorted(batch, key=lambda kept: kept.variant == "readable")
        latest = {(k.document.url, k.rules): k for k in ordered if k.document and k.variant != "raw"}
        await for_each(latest.values(), lambda kept: _add(rt, index, kept))
        cursor = batch[-1].cursor

        def advance(db: sqlite3.Connection, to: Cursor = cursor) -> None:
            db.execute("DELETE FROM backlog")
            db.execute("INSERT INTO backlog VALUES (?, ?)", to)

        await index.database.write(advance)


async def _add(rt: Runtime, index: Index, kept: Kept) -> None:
    document = kept.document
    if not document or not document.markdown or document.generated_by or document.kind in ("binary", "image"):
        return
    address, web = document.url, is_web(document.url)
    known = await index.database.read(lambda db: known_as(db, address, kept.rules))
    version = document.revision if web else kept.validators.get("file")
    # A page that was asked for under another address may have been opened by a password or token in that.
    audience = PUBLIC if web and document.kind != "github" and kept.as_asked else PRIVATE
    if not version or (known and (known.read_at > kept.read_at or kept.variant == "full")):
        return
    if known and known.version == version and known.audience <= audience:
        return
    try:
        rows = await rows_for(rt, document)
    except WebpithError as error:
        if error.kind is Kind.UNREADABLE:  # One page that ends a worker must not hold up all after it.
            return
        raise
    facts = facts_of(document, offsets=kept.variant != "full")

    entry = Entry(
        address=address,
        rules=kept.rules,
        audience=audience,
        version=version,
        read_at=kept.read_at,
        facts=facts,
        rows=rows,
    )
    with suppress(Full):
        await index.database.write(lambda db: index.put(db, entry))

"""Seeing what has been read and indexed, and removing it without a trace."""

import asyncio
import builtins
import os
import sqlite3
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from ..errors import Kind, WebpithError
from ..redaction import redact
from ..routing import ledger
from ..runtime import Runtime
from ..sources.github import cache
from ..sources.targets import parse_target
from ..store import pages, responses
from ..store.database import Schema
from ..store.pages import PageKey
from .index import remove
from .schema import SCHEMA
from .scope import is_under, is_web
from .site.addresses import origin_of, plain


class Source(Struct, kw_only=True):
    """A crawled site, a searched folder, or the single pages that were read of a host or in a folder."""

    source: str
    kind: Literal["site", "folder", "pages"]
    pages: int = 0
    bytes: int = 0
    """What its stored pages and its part of the index take."""
    updated: str = ""
    complete: bool = True
    """False for a site whose crawl has not ended."""


class Library:
    """Holds no key, setting or research run, and touches none."""

    def __init__(self, rt: Runtime) -> None:
        self._rt = rt

    async def _rows(self, schema: Schema, select: str) -> builtins.list[Any]:
        database = self._rt.database(schema)
        return (
            await database.read(lambda db: db.execute(select).fetchall())
            if os.path.exists(database.path)
            else []
        )

    async def list(self) -> builtins.list[Source]:
        """What can be searched, the latest first."""
        sites = await self._rows(SCHEMA, "SELECT prefix, max(finished_at) FROM sites GROUP BY prefix")
        folders = await self._rows(SCHEMA, "SELECT path FROM folders")
        named = [Source(source=prefix, kind="site", complete=bool(ended)) for prefix, ended in sites]
        named += [Source(source=path, kind="folder") for (path,) in folders]
        named.sort(key=lambda source: len(source.source))
        rows = await self._rows(SCHEMA, "SELECT address, bytes, read_at FROM pages WHERE problem IS NULL")
        rows += await self._rows(
            pages.SCHEMA, "SELECT url, length(document), checked_at FROM pages WHERE url != ''"
        )
        found: dict[str, Source] = {}
        counted = set()
        for address, size, moment in rows:
            source = next((source for source in named if is_under(address, source.source)), None)
            source = source or Source(
                source=origin_of(address) if is_web(address) else os.path.dirname(address), kind="pages"
            )
            source = found.setdefault(source.source, source)
            source.pages += address not in counted
            source.bytes += size
            source.updated = max(source.updated, f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%dT%H:%M:%SZ}")
            counted.add(address)
        return sorted(found.values(), key=lambda source: source.updated, reverse=True)

    async def forget(self, target: str | os.PathLike[str]) -> int:
        """Remove a page or file, or all that is under an address or folder. Gives the number of pages."""
        place = parse_target(text := os.fspath(target))
        if isinstance(place, Path):
            prefixes = {str(place), os.path.realpath(place)}
        else:
            rest = {url.partition("://")[2] for url in (place.partition("#")[0], plain(place) or place)}
            prefixes = {f"{scheme}://{each}" for scheme in ("http", "https") for each in rest}
            # The address that was searched within may have led to another.
            led = await self._rows(SCHEMA, "SELECT asked, prefix FROM sites")
            prefixes |= {prefix for asked, prefix in led if asked in prefixes}
        if not (count := await self._erase(prefixes)):
            raise WebpithError(
                f"Nothing is stored under {redact(text)}. See what is: webpith library list", Kind.NOT_FOUND
            )
        return count

    async def clear(self) -> int:
        """Remove all pages, all clones and the whole index. Gives the number of pages."""
        return await self._erase(None)

    async def _erase(self, prefixes: set[str] | None) -> int:
        def meant(address: str) -> bool:
            return prefixes is None or address in gone or any(is_under(address, at) for at in prefixes)

        def from_store(db: sqlite3.Connection) -> None:
            # An address that redirected is known only by its key.
            keys = {PageKey(at, form).digest for at in prefixes or () for form in ("readable", "full", "raw")}
            db.create_function("asked", 1, keys.__contains__)
            delete = "DELETE FROM pages WHERE meant(url) OR asked(key) RETURNING url"
            gone.update([url for (url,) in db.execute(delete) if url])
            if gone:
                db.execute("DELETE FROM pages WHERE url = ''")  # Work in progress on a video names no source.

        def from_index(db: sqlite3.Connection) -> None:
            gone.update(remove(db, ("meant(address)", [])))
            db.execute("DELETE FROM folders WHERE meant(path)")
            # A site that has lost pages is crawled anew when it is next searched.
            for site, prefix in db.execute("SELECT id, prefix FROM sites").fetchall():
                if meant(prefix) or any(is_under(address, prefix) for address in gone):
                    db.execute("DELETE FROM sites WHERE id = ?", (site,))
            # Until its parts are merged, FTS5 keeps the terms of deleted rows.
            db.execute("INSERT INTO runs (runs) VALUES ('optimize')")

        def from_searches(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM replies")  # Recent search results quote the pages.

        def from_responses(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM responses")

        def is_cloned(repository: str) -> bool:
            # A clone holds every file of its repository, so it goes with any one of them.
            return prefixes is None or any(
                is_under(repository, at) or is_under(at, repository) for at in map(str.lower, prefixes)
            )

        gone: set[str] = set()
        cloned = await asyncio.to_thread(cache.forget, self._rt, is_cloned)
        for schema, delete in (
            (pages.SCHEMA, from_store),
            (SCHEMA, from_index),
            (ledger.SCHEMA, from_searches),
            (responses.SCHEMA, from_responses),
        ):
            database = self._rt.database(schema)
            if os.path.exists(database.path) and not await database.write(partial(_shred, delete, meant)):
                raise WebpithError(
                    f"Deleted text is still in {database.path}, as another process reads it. Run this again.",
                    Kind.STORAGE,
                )
        return len(gone) + len(cloned - set(map(str.lower, gone)))


def _shred(
    delete: Callable[[sqlite3.Connection], None], meant: Callable[[str], bool], db: sqlite3.Connection
) -> bool:
    """Deleted rows stay in a file's free space and in its log until both are written anew."""
    db.create_function("meant", 1, meant)
    delete(db)
    db.commit()
    db.execute("VACUUM")
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

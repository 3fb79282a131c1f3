"""Keeping the index in step with local files."""

import asyncio
import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from ..calls import reporting, stage
from ..errors import Kind, WebpithError
from ..model.fetch import FetchOptions
from ..runtime import Access, Runtime
from ..sources import files
from .filling import counted, for_each, in_time, reason_of, turn, unread_note
from .index import Entry, Full, Index, facts_of, remove, rows_for
from .schema import SCHEMA
from .scope import OWN, PRIVATE, Scope, is_web
from .walk import Listing, walk

# Failures that come from a file's bytes, and so hold until it changes.
_LASTING = (Kind.UNREADABLE, Kind.NEEDS_SCRIPT, Kind.BLOCKED, Kind.AUTH)
_ONLY_PDFS = "Of local files this tool searches only PDFs"


async def fill_from_folder(rt: Runtime, path: Path) -> tuple[Scope, list[str]]:
    """Index what is new in a folder or file, and drop what is gone. Gives notes on what was searched."""
    if rt.access is Access.REMOTE:
        raise WebpithError(
            "This server searches no local files. Give an http or https address.", Kind.GUARDED
        )
    agent = rt.access is Access.AGENT
    root = Path(os.path.realpath(path))
    scope = Scope.of(rt, root)
    stage(f"listing {root.name}")
    listing = await asyncio.to_thread(_listing, root, agent)
    notes = await _Sync(rt, scope, listing).run()
    if not os.path.lexists(root):
        raise WebpithError(f"No such folder or file: {path}. For a site, start with https://", Kind.NOT_FOUND)
    searched = len(listing.versions.keys() - listing.problems.keys())
    problems = [
        (root.name if name == str(root) else os.path.relpath(name, root), reason)
        for name, reason in sorted(listing.problems.items())
    ]
    notes += unread_note(problems, "file")
    if not searched and agent:
        raise WebpithError(
            f"{_ONLY_PDFS}, and can read none in {path}. Use your own file tool.", Kind.GUARDED
        )
    if not searched:
        why = notes[-1] if problems else "it has no Markdown, text, HTML or PDF file"
        kind = Kind.UNREADABLE if problems else Kind.NOT_FOUND
        raise WebpithError(f"Nothing to search in {path}: {why}. Name another folder or file.", kind)
    return scope, [
        f"in {counted(searched, 'PDF' if agent else 'file')}",
        *notes,
        *[_ONLY_PDFS.lower()] * agent,
    ]


async def follow_known_files(rt: Runtime, scope: Scope) -> list[str]:
    """Bring each file that is indexed already up to date, wherever it lies."""
    sync = _Sync(rt, scope, listing := Listing())
    known = await rt.database(SCHEMA).read(sync.known)

    def look() -> None:
        for path in known:
            with suppress(OSError):
                listing.versions[path] = files.version_of(os.stat(path))

    await asyncio.to_thread(look)
    return await sync.run()


def _listing(root: Path, pdf_only: bool) -> Listing:
    if os.path.isdir(root):
        return walk(root, pdf_only=pdf_only)
    try:
        return Listing({str(root): files.version_of(root.stat())})
    except OSError as error:
        return Listing({}, {str(root): str(error.strerror)})


class _Sync:
    """Files that cannot be read are added to the listing's problems."""

    def __init__(self, rt: Runtime, scope: Scope, listing: Listing) -> None:
        self._rt, self._scope, self._listing = rt, scope, listing
        self._index = Index(rt, scope.prefix)
        self._waiting: set[str] = set()
        self._changed = 0

    def known(self, db: sqlite3.Connection) -> dict[str, tuple[str, str | None]]:
        where, values = self._scope.condition
        rows = db.execute(f"SELECT address, version, problem FROM pages WHERE {where} AND rules = ''", values)
        return {address: (version, problem) for address, version, problem in rows if not is_web(address)}

    async def run(self) -> list[str]:
        await self._compare()
        try:
            if not self._waiting or await in_time(self._read_all()):
                return []
            why = "cut short by the deadline; ask again to go on"
        except Full as error:
            why = str(error)
        return [f"incomplete: {len(self._waiting):,} of the files not indexed yet, {why}"]

    async def _compare(self) -> None:
        known, versions = await self._index.database.read(self.known), self._listing.versions
        stale = {path for path, (version, _) in known.items() if versions.get(path) != version}
        self._waiting = (versions.keys() - known.keys()) | (stale & versions.keys())
        self._changed = len(self._waiting)
        self._listing.problems |= {path: why for path, (_, why) in known.items() if why and path not in stale}

        def drop(db: sqlite3.Connection) -> None:
            # Before any reading, so that old text is not served when time runs out.
            for path in stale:
                remove(db, ("address = ? AND rules = '' AND version = ?", [path, known[path][0]]))

        if stale:
            await self._index.database.write(drop)

    async def _read_all(self) -> None:
        async with turn(self._rt, self._scope.prefix or "files"):
            await self._compare()  # Another call may have done the work meanwhile.
            if folder := self._scope.prefix:
                insert = "INSERT OR IGNORE INTO folders VALUES (?)"
                await self._index.database.write(lambda db: db.execute(insert, (folder,)).rowcount)
            await for_each(sorted(self._waiting), self._read)

    async def _read(self, path: str) -> None:
        stage(f"indexing file {self._changed - len(self._waiting) + 1:,} of {self._changed:,}")
        version = self._listing.versions[path]
        entry = None
        try:
            with reporting(None):
                document = await files.fetch(self._rt, Path(path), FetchOptions(), text_only=True)
            rows = await rows_for(self._rt, document)
            audience = PRIVATE if document.kind == "pdf" else OWN
            facts = facts_of(document)
            entry = Entry(address=path, rules="", audience=audience, version=version, facts=facts, rows=rows)
        except WebpithError as error:
            problem = self._listing.problems[path] = (
                reason_of(error).replace(f"{path}: ", "").replace(path, "it")
            )
            if error.kind in _LASTING:
                audience = PRIVATE if self._rt.access is Access.AGENT else OWN
                entry = Entry(address=path, rules="", audience=audience, version=version, problem=problem)
        if entry:
            await self._index.database.write(lambda db: self._index.put(db, entry))
        self._waiting.discard(path)

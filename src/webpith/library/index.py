"""Putting pages into the index and taking them out, within its size cap."""

import sqlite3
import time

import msgspec
from msgspec import Struct, field

from ..errors import Kind, WebpithError
from ..model.document import Document
from ..runtime import Runtime
from .runs import Row, rows_of
from .schema import RUN_BITS, SCHEMA
from .scope import Condition, is_under, under

_HEAVY_CHARACTERS = 1 << 20
_ROW_BYTES = 200


class Facts(Struct, frozen=True, array_like=True):
    title: str | None = None
    author: str | None = None
    published: str | None = None
    language: str | None = None
    kind: str = "text"
    offsets: bool = True
    """A plain fetch gives this same text, so that offsets lead somewhere."""


class Entry(Struct, frozen=True, kw_only=True):
    address: str
    rules: str
    audience: int
    version: str
    """What tells whether the source still has this text."""
    read_at: float = field(default_factory=time.time)
    facts: Facts = Facts()
    rows: list[Row] = []
    problem: str | None = None
    """Why this version has no text, so that it is not read again for every question."""


class Full(WebpithError):
    """The pages of one site or folder alone are more than the index may hold."""


def facts_of(document: Document, *, offsets: bool = True) -> Facts:
    return Facts(
        document.title, document.author, document.published, document.language, document.kind, offsets
    )


async def rows_for(rt: Runtime, document: Document) -> list[Row]:
    heavy = len(document.markdown) > _HEAVY_CHARACTERS
    return await (rt.workers.heavy if heavy else rt.workers.light).run(rows_of, document)


class Index:
    """`keep` is the site or folder being filled: room is made at the cost of other pages only."""

    def __init__(self, rt: Runtime, keep: str | None = None) -> None:
        self.database = rt.database(SCHEMA)
        self._cap_mb = rt.config.settings.cache_size_mb
        self._keep = keep

    def put(self, db: sqlite3.Connection, entry: Entry) -> None:
        # A term is stored as text and in the inverted index, which together take about twice its length.
        size = _ROW_BYTES + sum(
            _ROW_BYTES + len(row[4]) + 2 * len("".join(row[:4]).encode()) for row in entry.rows
        )
        remove(db, ("address = ? AND rules = ?", [entry.address, entry.rules]))
        self._make_room(db, size)
        facts = msgspec.msgpack.encode(entry.facts)
        (page,) = db.execute(
            "INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            (
                entry.address,
                entry.rules,
                entry.audience,
                entry.version,
                entry.read_at,
                size,
                facts,
                entry.problem,
            ),
        ).fetchone()
        db.executemany(
            "INSERT INTO runs (rowid, title, heading, body, links, run) VALUES (?, ?, ?, ?, ?, ?)",
            ((number, *row) for number, row in enumerate(entry.rows, page << RUN_BITS)),
        )

    def _make_room(self, db: sqlite3.Connection, size: int) -> None:
        over = db.execute("SELECT total(bytes) FROM pages").fetchone()[0] + size - self._cap_mb * 2**20
        if over <= 0:
            return
        kept, values = under(self._keep) if self._keep else ("0", [])
        leaving = []
        for page, address, used in db.execute(
            f"SELECT id, address, bytes FROM pages WHERE NOT {kept} ORDER BY read_at", values
        ):
            leaving.append((page, address))
            if (over := over - used) <= 0:
                break
        if over > 0:
            raise Full(
                f"The index is full at {self._cap_mb:g} MB. Search a smaller part, or raise cacheSizeMB.",
                Kind.TOO_LARGE,
            )
        sites = db.execute("SELECT id, prefix FROM sites").fetchall()
        for page, address in leaving:
            remove(db, ("id = ?", [page]))
            # A site that has lost a page is crawled anew, so that it is never taken to be whole.
            db.executemany(
                "DELETE FROM sites WHERE id = ?", [(n,) for n, at in sites if is_under(address, at)]
            )


def remove(db: sqlite3.Connection, which: Condition) -> list[str]:
    """Delete these pages, and give their addresses."""
    gone = db.execute(f"DELETE FROM pages WHERE {which[0]} RETURNING id, address", which[1]).fetchall()
    db.executemany(
        "DELETE FROM runs WHERE rowid >= ? AND rowid < ?",
        [(page << RUN_BITS, (page + 1) << RUN_BITS) for page, _ in gone],
    )
    return [address for _, address in gone]


class Known(Struct, frozen=True):
    version: str
    audience: int
    read_at: float


def known_as(db: sqlite3.Connection, address: str, rules: str) -> Known | None:
    select = "SELECT version, audience, read_at FROM pages WHERE address = ? AND rules = ?"
    row = db.execute(select, (address, rules)).fetchone()
    return Known(*row) if row else None

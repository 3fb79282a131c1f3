"""Documents that were read, kept until the size cap pushes the oldest out."""

import hashlib
import sqlite3
import time
import zlib

import msgspec
from msgspec import Struct

from ..model.document import Document
from .database import Database, Schema, bytes_used

SCHEMA = Schema(
    "pages",
    (
        (
            """CREATE TABLE pages (
                id INTEGER PRIMARY KEY AUTOINCREMENT,
                key BLOB NOT NULL UNIQUE,
                url TEXT NOT NULL,
                variant TEXT NOT NULL,
                rules TEXT NOT NULL,
                checked_at REAL NOT NULL,
                fresh_until REAL NOT NULL,
                validators TEXT NOT NULL,
                document BLOB NOT NULL
            )""",
            "CREATE INDEX pages_by_age ON pages (checked_at)",
            "CREATE INDEX pages_by_url ON pages (url)",
        ),
    ),
)

_DOCUMENT = msgspec.msgpack.Decoder(Document)


class PageKey(Struct, frozen=True):
    address: str
    """As asked for, without a fragment. It may hold a secret, so only its hash is stored."""
    variant: str = "readable"
    """Which reading of it: one address can have several."""
    rules: str = ""
    """The guard's rules. A copy that was read under other rules is not served."""

    @property
    def digest(self) -> bytes:
        return hashlib.sha256(f"{self.variant} {self.address}".encode(errors="replace")).digest()


class StoredPage(Struct, frozen=True):
    document: Document
    """With its `age`."""
    fresh: bool
    validators: dict[str, str]
    """What tells whether the source has changed, such as its ETag."""


Cursor = tuple[int, bytes]
"""A row's id and key. Ids only grow, and the key tells when the file was replaced by another."""


class Kept(Struct, frozen=True):
    cursor: Cursor
    variant: str
    rules: str
    read_at: float
    validators: dict[str, str]
    document: Document | None

    @property
    def as_asked(self) -> bool:
        """Whether the document's own address is the one that was asked for."""
        return bool(self.document and PageKey(self.document.url, self.variant).digest == self.cursor[1])


def _encoded(document: Document) -> bytes:
    """With a checksum, since SQLite does not notice damage inside a value."""
    data = msgspec.msgpack.encode(document)
    return zlib.crc32(data).to_bytes(4) + data


def _decoded(row: bytes) -> Document | None:
    """None if the bytes were damaged."""
    try:
        data = memoryview(row)[4:]
        return _DOCUMENT.decode(data) if zlib.crc32(data).to_bytes(4) == row[:4] else None
    except (msgspec.DecodeError, UnicodeDecodeError, TypeError):
        return None


class Pages:
    """A cache: when its file cannot be used, nothing is found and nothing is kept."""

    def __init__(self, database: Database, cap_bytes: float) -> None:
        self.database = database
        self._cap = cap_bytes

    async def get(self, key: PageKey) -> StoredPage | None:
        def select(connection: sqlite3.Connection) -> StoredPage | None:
            row = connection.execute(
                "SELECT document, checked_at, fresh_until, validators FROM pages WHERE key = ? AND rules = ?",
                (key.digest, key.rules),
            ).fetchone()
            if not row or not (document := _decoded(row[0])):
                return None
            now = time.time()
            document.age = max(now - row[1], 0)
            return StoredPage(document, row[1] <= now < row[2], msgspec.json.decode(row[3]))

        return await self.database.attempt(select)

    async def put(
        self, key: PageKey, document: Document, fresh_for: float, validators: dict[str, str] | None = None
    ) -> None:
        def insert(connection: sqlite3.Connection) -> None:
            data, now = _encoded(document), time.time()
            connection.execute("DELETE FROM pages WHERE key = ?", (key.digest,))
            if document.partial or len(data) > self._cap / 2:
                return
            checks = msgspec.json.encode(validators or {}).decode()
            connection.execute(
                "INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                (key.digest, document.url, key.variant, key.rules, now, now + fresh_for, checks, data),
            )
            oldest = "DELETE FROM pages WHERE id = (SELECT id FROM pages ORDER BY checked_at LIMIT 1)"
            while bytes_used(connection) > self._cap and connection.execute(oldest).rowcount:
                pass

        await self.database.attempt(insert, write=True)

    async def confirm(self, key: PageKey, fresh_for: float | None) -> None:
        """Record that the source still has the stored text. With None, it lasts as long as it did before."""
        update = (
            "UPDATE pages SET checked_at = ?1, fresh_until = ?1 + ifnull(?2, fresh_until - checked_at) "
            "WHERE key = ?3"
        )
        await self.database.attempt(
            lambda c: c.execute(update, (time.time(), fresh_for, key.digest)).rowcount, write=True
        )

    async def after(self, cursor: Cursor | None, most: int) -> list[Kept]:
        """The next pages in the order in which they were stored."""

        def select(connection: sqlite3.Connection) -> list[Kept]:
            last, key = cursor or (0, b"")
            there = connection.execute("SELECT key FROM pages WHERE id = ?", (last,)).fetchone()
            highest = connection.execute("SELECT total(seq) FROM sqlite_sequence").fetchone()[0]
            same_file = there[0] == key if there else highest >= last
            rows = connection.execute(
                "SELECT id, key, variant, rules, checked_at, validators, document FROM pages "
                "WHERE id > ? ORDER BY id LIMIT ?",
                (last if same_file else 0, most),
            )
            return [
                Kept((number, digest), variant, rules, at, msgspec.json.decode(checks), _decoded(data))
                for number, digest, variant, rules, at, checks, data in rows
            ]

        return await self.database.attempt(select) or []

"""Whole responses, kept for an hour under an id that any process can serve."""

import secrets
import sqlite3
import time
from contextlib import suppress

import msgspec
from msgspec import Struct

from ...errors import Kind, WebpithError
from ...model.document import Document
from ...model.fetch import Outcome
from ...model.search import SearchResult
from ...runtime import Runtime
from ...store.database import bytes_used
from ...store.responses import SCHEMA

_SECONDS = 3600
_MOST_BYTES = 128 << 20


class Page(Struct):
    target: str
    document: Document | None = None
    failure: tuple[str, Kind] | None = None

    @classmethod
    def of(cls, outcome: Outcome) -> "Page":
        error = outcome.error
        return cls(outcome.target, outcome.document, (str(error), error.kind) if error else None)

    def outcome(self) -> Outcome:
        return Outcome(self.target, self.document, self.failure and WebpithError(*self.failure))


class Response(Struct):
    """Of a search or of a fetch."""

    searches: list[SearchResult] = []
    pages: list[Page] = []


def _rules(rt: Runtime) -> str:
    """What was read under other rules, or for a caller who may see more, is not served."""
    return f"{rt.access.value} {rt.guard.fingerprint}"


async def keep(rt: Runtime, response: Response) -> str | None:
    """Its id; None if it cannot be stored."""
    response_id, body, rules = secrets.token_hex(8), msgspec.msgpack.encode(response), _rules(rt)

    def work(db: sqlite3.Connection) -> str:
        db.execute("DELETE FROM responses WHERE at < ?", (time.time() - _SECONDS,))
        oldest = "DELETE FROM responses WHERE rowid = (SELECT min(rowid) FROM responses)"
        while bytes_used(db) + len(body) > _MOST_BYTES and db.execute(oldest).rowcount:
            pass
        db.execute("INSERT INTO responses VALUES (?, ?, ?, ?)", (response_id, rules, time.time(), body))
        return response_id

    return await rt.database(SCHEMA).attempt(work, write=True)


async def find(rt: Runtime, response_id: str) -> Response:
    asked = (response_id, _rules(rt), time.time() - _SECONDS)
    select = "SELECT body FROM responses WHERE id = ? AND rules = ? AND at >= ?"
    if row := await rt.database(SCHEMA).read(lambda db: db.execute(select, asked).fetchone()):
        with suppress(msgspec.DecodeError):
            return msgspec.msgpack.decode(row[0], type=Response)
    raise WebpithError(
        f"The responseId {response_id[:40]!r} is unknown or has expired; one lasts an hour. "
        "Fetch the page again, or search again.",
        Kind.NOT_FOUND,
    )

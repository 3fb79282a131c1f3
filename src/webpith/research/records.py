"""The runs that were started or read here, shared by all processes.

A start is written down before it is sent, so that a run can be found even if its id never reached us.
"""

import os
import sqlite3
import time
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..model.run import Run
from ..redaction import mask_secrets
from ..runtime import Access, Runtime
from ..store.database import Schema, Work

T = TypeVar("T")

SCHEMA = Schema(
    "runs",
    (
        (
            """CREATE TABLE runs (
                id TEXT PRIMARY KEY,
                origin TEXT NOT NULL,
                announced INTEGER NOT NULL DEFAULT 0,
                awaited_until REAL NOT NULL DEFAULT 0,
                run TEXT NOT NULL
            )""",
            "CREATE INDEX runs_by_announced ON runs (announced)",
            """CREATE TABLE starts (
                id INTEGER PRIMARY KEY AUTOINCREMENT,
                origin TEXT NOT NULL,
                at REAL NOT NULL,
                body TEXT NOT NULL
            )""",
        ),
    ),
    disposable=False,
)

LEASE_SECONDS = 5.0
"""How long a run counts as awaited after its waiter's last sign of life."""


class Start(Struct, frozen=True):
    """A create whose outcome is not known."""

    id: int
    origin: str
    at: float
    body: dict[str, Any]


def merged(old: Run | None, new: Run) -> Run:
    """An end is final, and an output once seen is kept: Exa may not give it a second time."""
    if old is None:
        return new
    if (old.done and not new.done) or (old.done and old.has_output and not new.has_output):
        return old
    return replace(
        new,
        query=new.query or old.query,
        request=new.request or old.request,
        created_at=new.created_at or old.created_at,
        error=new.error or old.error,
    )


def _encoded(value: object) -> str:
    return mask_secrets(msgspec.json.encode(value).decode())


def _runs(db: sqlite3.Connection, where: str, *values: object) -> list[Run]:
    return [
        msgspec.json.decode(run, type=Run) for (run,) in db.execute(f"SELECT run FROM runs {where}", values)
    ]


def origin_of(access: Access) -> str:
    """Who asks, and from which project: a model is told only of runs of its own origin."""
    with suppress(OSError):
        return f"{access.value} {os.getcwd()!a}"
    return access.value


class Records:
    """Writes never fail a call: a run that is paid for matters more than its record."""

    def __init__(self, rt: Runtime) -> None:
        self._database = rt.database(SCHEMA)
        self.origin = origin_of(rt.access)

    @property
    def exist(self) -> bool:
        return os.path.exists(self._database.path)

    async def _write(self, work: Work[T]) -> T | None:
        return await self._database.attempt(work, write=True)

    async def note_start(self, body: dict[str, Any]) -> Start:
        """Its `id` is 0 if the store cannot be used."""
        at, insert = time.time(), "INSERT INTO starts VALUES (NULL, ?, ?, ?)"
        row = await self._write(lambda db: db.execute(insert, (self.origin, at, _encoded(body))).lastrowid)
        return Start(row or 0, self.origin, at, body)

    async def drop_start(self, start: Start) -> None:
        await self._write(lambda db: db.execute("DELETE FROM starts WHERE id = ?", (start.id,)).rowcount)

    async def starts(self) -> list[Start]:
        rows = await self._database.attempt(lambda db: db.execute("SELECT * FROM starts").fetchall())
        return [Start(id, origin, at, msgspec.json.decode(body)) for id, origin, at, body in rows or ()]

    async def save(self, run: Run, *, start: Start | None = None, told: bool = False) -> Run:
        """Gives all that is known of the run. `told` says that a caller now sees it, so no notice is due."""

        def work(db: sqlite3.Connection) -> Run:
            old = next(iter(_runs(db, "WHERE id = ?", run.id)), None)
            known = merged(old, replace(run, notes=[], timed_out=False))
            if known != old:
                db.execute(
                    "INSERT INTO runs VALUES (?1, ?2, 0, 0, ?3) ON CONFLICT (id) DO UPDATE SET run = ?3",
                    (run.id, start.origin if start else self.origin, _encoded(known)),
                )
            if told and known.done:
                db.execute("UPDATE runs SET announced = 1 WHERE id = ? AND NOT announced", (run.id,))
            if start:
                db.execute("DELETE FROM starts WHERE id = ?", (start.id,))
            return known

        return await self._write(work) or run

    async def find(self, run_id: str) -> Run | None:
        found = await self._database.attempt(lambda db: _runs(db, "WHERE id = ?", run_id))
        return found[0] if found else None

    async def newest(self, limit: int) -> list[Run]:
        return await self._database.attempt(lambda db: _runs(db, "ORDER BY rowid DESC LIMIT ?", limit)) or []

    async def unannounced(self, origin: str | None = None) -> list[Run]:
        where = "WHERE announced = 0 AND origin = ifnull(?, origin) ORDER BY rowid"
        return await self._database.read(lambda db: _runs(db, where, origin))

    async def set_awaited(self, run_id: str, awaited: bool) -> None:
        """A caller who waits gets the result itself, so meanwhile nobody may announce it."""
        values = (time.time() + LEASE_SECONDS if awaited else 0, run_id)
        await self._write(
            lambda db: db.execute("UPDATE runs SET awaited_until = ? WHERE id = ?", values).rowcount
        )

    async def claim_notice(self, run_id: str) -> bool | None:
        """True for exactly one caller in all processes. None while the run is awaited: ask again."""

        def work(db: sqlite3.Connection) -> bool | None:
            row = db.execute(
                "SELECT awaited_until FROM runs WHERE id = ? AND NOT announced", (run_id,)
            ).fetchone()
            if row and 0 < row[0] - time.time() <= LEASE_SECONDS:
                return None
            db.execute("UPDATE runs SET announced = 1 WHERE id = ? AND NOT announced", (run_id,))
            return bool(row)

        return await self._database.write(work)

    async def forget(self, run_id: str) -> bool:
        return bool(
            await self._write(lambda db: db.execute("DELETE FROM runs WHERE id = ?", (run_id,)).rowcount)
        )

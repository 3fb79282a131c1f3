"""What all processes share about providers: who rests, when the next call may go, and recent replies.

A provider is known here by a digest of its address and key, so a new key or address starts afresh.
When the store cannot be used, searches go on without it.
"""

import sqlite3
import time

from msgspec import Struct

from ..errors import Kind, WebpithError
from ..providers.refusals import Refusal
from ..providers.spec import Pace, Signal
from ..store.database import Database, Schema

SCHEMA = Schema(
    "searches",
    (
        (
            "CREATE TABLE health (account TEXT PRIMARY KEY, failures INTEGER NOT NULL, until REAL NOT NULL,"
            " signal TEXT, reason TEXT NOT NULL, noted REAL NOT NULL) WITHOUT ROWID",
            "CREATE TABLE slots (account TEXT NOT NULL, at REAL NOT NULL)",
            "CREATE TABLE throttled (account TEXT PRIMARY KEY, until REAL NOT NULL) WITHOUT ROWID",
            "CREATE TABLE replies (id TEXT PRIMARY KEY, at REAL NOT NULL, found BLOB NOT NULL)",
            "CREATE INDEX replies_by_age ON replies (at)",
        ),
    ),
)

REUSE_SECONDS = 300
_MOST_REPLIES = 200
_LARGEST_REPLY = 500_000
_FAILURES_TO_REST = 2
_FORGET_SECONDS = 4 * 3600
_LONGEST_REST = 24 * 3600
# After a rate limit, an account is held for a while to the pace that the lowest plans allow.
_THROTTLE_INTERVAL, _THROTTLE_SECONDS = 1.1, 120
_FAULTS = (Kind.NETWORK, Kind.TIMEOUT, Kind.TRANSIENT, Kind.INVALID_RESPONSE, Kind.AUTH, Kind.BLOCKED)


class Rest(Struct, frozen=True):
    seconds: float
    signal: Signal | None
    """Set when the vendor told us to stay away. Otherwise it only kept failing, and may be tried last."""
    reason: str


class Ledger:
    """One account's records. With no database, nothing is kept."""

    def __init__(self, database: Database | None, account: str, pace: Pace) -> None:
        self._database, self._account, self._pace = database, account, pace
        self._slot: float | None = None
        self._throttled = self._ailing = False

    async def look(self, reply_id: str | None) -> tuple[tuple[bytes, float] | None, Rest | None]:
        """A recent reply with its age, and the rest in force."""

        def work(db: sqlite3.Connection) -> tuple[tuple[bytes, float] | None, Rest | None]:
            now, me = time.time(), self._account
            reply = db.execute(
                "SELECT found, ?1 - at FROM replies WHERE id = ?2 AND ?1 - at BETWEEN 0 AND ?3",
                (now, reply_id, REUSE_SECONDS),
            ).fetchone()
            throttled = db.execute("SELECT 1 FROM throttled WHERE account = ? AND until > ?", (me, now))
            self._throttled = bool(throttled.fetchone())
            row = db.execute("SELECT until, signal, reason FROM health WHERE account = ?", (me,)).fetchone()
            self._ailing = bool(row)
            resting = row and 0 < row[0] - now <= _LONGEST_REST
            return reply, Rest(row[0] - now, row[1] and Signal(row[1]), row[2]) if resting else None

        return (await self._database.attempt(work) if self._database else None) or (None, None)

    async def reserve(self, longest: float) -> float:
        """The seconds until this account's next turn, which is taken if that is at most `longest`."""
        pace = self._pace
        interval = max(pace.interval, _THROTTLE_INTERVAL if self._throttled else 0)

        def work(db: sqlite3.Connection) -> float:
            now = time.time()
            db.execute("DELETE FROM slots WHERE at NOT BETWEEN ?1 - 3600 AND ?1 + 3600", (now,))
            taken = db.execute(
                "SELECT at FROM slots WHERE account = ? ORDER BY at DESC LIMIT ?",
                (self._account, pace.most or 1),
            ).fetchall()
            at: float = max(now, taken[0][0] + interval) if taken else now
            if len(taken) == pace.most:
                at = max(at, taken[-1][0] + pace.window)
            if at - now <= longest:
                db.execute("INSERT INTO slots VALUES (?, ?)", (self._account, at))
                self._slot = at
            return at - now

        return (await self._database.attempt(work, write=True) if self._database and interval else None) or 0

    async def release(self) -> None:
        """Give back a turn in which nothing reached the vendor."""
        slot = (self._account, self._slot)
        if self._database and self._slot:
            await self._database.attempt(
                lambda db: db.execute("DELETE FROM slots WHERE account = ? AND at = ?", slot).rowcount,
                write=True,
            )

    async def forgive(self) -> None:
        if self._database:
            await self._database.attempt(
                lambda db: db.execute("DELETE FROM health WHERE account = ?", (self._account,)).rowcount,
                write=True,
            )

    async def succeeded(self, reply_id: str | None, found: bytes) -> None:
        keep = reply_id and len(found) <= _LARGEST_REPLY

        def work(db: sqlite3.Connection) -> None:
            now = time.time()
            # A limit that another call met while this one was under way still stands.
            db.execute(
                "DELETE FROM health WHERE account = ? AND (signal IS NULL OR until <= ?)",
                (self._account, now),
            )
            if keep:
                db.execute("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", (reply_id, now, found))
            db.execute(
                "DELETE FROM replies WHERE at < max(?, ifnull("
                "(SELECT at FROM replies ORDER BY at DESC LIMIT 1 OFFSET ?), 0))",
                (now - REUSE_SECONDS, _MOST_REPLIES),
            )

        if self._database and (keep or self._ailing):
            await self._database.attempt(work, write=True)

    async def failed(self, error: WebpithError) -> float | None:
        """Note a failure. Gives the seconds of rest, if the vendor told us to stay away."""
        signal = error.signal if isinstance(error, Refusal) else None
        if signal not in (Signal.RATE, Signal.CREDIT, Signal.BLOCK):
            signal = Signal.BUSY if error.retry_after else None

        def work(db: sqlite3.Connection) -> float | None:
            now, me = time.time(), self._account
            db.execute("DELETE FROM health WHERE max(until, noted) < ?", (now - _FORGET_SECONDS,))
            row = db.execute("SELECT failures, until, signal FROM health WHERE account = ?", (me,)).fetchone()
            failures, until, earlier = row or (0, 0, None)
            if earlier and until > now:  # Calls that were sent together count as one failure.
                return float(until - now) if signal else None
            seconds = self._rest(signal, error.retry_after, failures + 1)
            db.execute(
                "INSERT OR REPLACE INTO health VALUES (?, ?, ?, ?, ?, ?)",
                (me, failures + 1, now + seconds, signal and signal.value, error.kind.value, now),
            )
            if signal is Signal.RATE:
                db.execute("INSERT OR REPLACE INTO throttled VALUES (?, ?)", (me, now + _THROTTLE_SECONDS))
            return seconds if signal else None

        if self._database and (signal or error.kind in _FAULTS):
            return await self._database.attempt(work, write=True)
        return None

    def _rest(self, signal: Signal | None, asked: float | None, failures: int) -> float:
        growth: int = 2 ** min(failures - 1, 5)
        if signal and asked is not None:
            return min(asked, _LONGEST_REST)
        if signal is Signal.RATE:
            return min(max(30, self._pace.ban if self._pace.most else 0) * growth, 7200)
        if signal is Signal.CREDIT:
            return min(300 * growth, 3600)
        if signal is Signal.BLOCK:
            return self._pace.ban * min(growth, 4)
        return 30 * growth if failures >= _FAILURES_TO_REST else 0

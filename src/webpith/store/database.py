"""One SQLite file: private, migrated on opening, safe for several processes and against a kill."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from msgspec import DecodeError, Struct

from ..config import paths
from ..errors import Kind, WebpithError

T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]

_BUSY_SECONDS = 5
_HURRIED_SECONDS = 0.5


class Schema(Struct, frozen=True):
    name: str
    migrations: tuple[tuple[str, ...], ...]
    """The statements of migration 1, 2 and so on. Append only: a released one never changes."""
    disposable: bool = True
    """All in it can be had again, so a damaged file is replaced. Otherwise it is kept and reported."""


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _damaged(error: Exception) -> bool:
    """SQLite notices damage to its own structure. Damage inside a value shows when that is decoded."""
    undecodable = isinstance(error, ValueError | DecodeError) or "decode to UTF-8" in str(error)
    return undecodable or _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Database:
    """Runs work on the file, one transaction each, in a thread of its own so that no call waits on a lock."""

    def __init__(self, env: paths.Env, schema: Schema) -> None:
        self.path = paths.folder(env, "cache" if schema.disposable else "data") / f"{schema.name}.db"
        self._schema = schema
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._stuck = False
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=f"webpith-{schema.name}")

    async def read(self, work: Work[T], *, hurry: bool = False) -> T:
        return await asyncio.wrap_future(self._thread.submit(self._run, work, False, hurry))

    async def write(self, work: Work[T], *, hurry: bool = False) -> T:
        """Once asked for, the write is made even if the caller is cancelled."""
        done = asyncio.wrap_future(self._thread.submit(self._run, work, True, hurry))
        done.add_done_callback(lambda future: future.cancelled() or future.exception())
        return await asyncio.shield(done)

    async def attempt(self, work: Work[T], *, write: bool = False) -> T | None:
        """For work whose failure must not fail the call: None when the file cannot be used."""
        try:
            return await (self.write if write else self.read)(work, hurry=self._schema.disposable)
        except WebpithError as error:
            if error.kind is not Kind.STORAGE:
                raise
            logging.getLogger("webpith").info("%s", error)
            return None

    def _run(self, work: Work[T], write: bool, hurry: bool, *, may_replace: bool = True) -> T:
        try:
            return self._when_unlocked(work, write, hurry)
        except (sqlite3.Error, OSError, DecodeError, UnicodeDecodeError) as error:
            self._disconnect()
            if _damaged(error) and self._schema.disposable and may_replace:
                with suppress(OSError):
                    # Another process may have replaced the file already.
                    if self.path.stat().st_ino == self._inode:
                        for suffix in ("-wal", "-shm", ""):
                            Path(f"{self.path}{suffix}").unlink(missing_ok=True)
                return self._run(work, write, hurry, may_replace=False)
            if _damaged(error):
                advice = "It is damaged, and was left as it is; move it away to start a new one."
            elif _code(error) == sqlite3.SQLITE_BUSY:
                advice = "Another program holds it; retry once that has ended."
            else:
                advice = "Free some space, or point WEBPITH_HOME at a folder that can be written."
            raise WebpithError(
                f"Cannot use {self.path}: {str(error)[:100]}. {advice}", Kind.STORAGE
            ) from None

    def _when_unlocked(self, work: Work[T], write: bool, hurry: bool) -> T:
        """SQLite's own waiting backs off until a process starves, and skips a change of journal mode.

        Work in a `hurry` waits briefly, and for a lock that outlasted one such wait, not at all.
        """
        began = time.monotonic()
        while True:
            try:
                with (connection := self._open()):
                    connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                    result = work(connection)
                self._stuck = self._stuck and not write
                return result
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY:
                    raise
                patience = (0 if self._stuck else _HURRIED_SECONDS) if hurry else _BUSY_SECONDS
                if time.monotonic() - began >= patience:
                    self._stuck = True
                    raise
                time.sleep(0.003)

    def _open(self) -> sqlite3.Connection:
        if self._connection:
            with suppress(FileNotFoundError):
                if self.path.stat().st_ino == self._inode:
                    return self._connection
            self._disconnect()
        paths.private_folder(self.path.parent)
        # Opening and closing a file that exists would drop the locks that this process holds on it.
        with suppress(FileExistsError):
            self.path.touch(0o600, exist_ok=False)
        self._inode = self.path.stat().st_ino
        connection = sqlite3.connect(self.path, 0, isolation_level=None)
        try:
            connection.execute(f"PRAGMA synchronous = {'NORMAL' if self._schema.disposable else 'FULL'}")
            connection.execute("PRAGMA journal_size_limit = 4194304")
            connection.execute("PRAGMA foreign_keys = ON")
            if connection.execute("PRAGMA user_version").fetchone()[0] != len(self._schema.migrations):
                self._migrate(connection)
        except BaseException:
            connection.close()
            raise
        self._connection = connection
        return connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        connection.execute("PRAGMA auto_vacuum = FULL")
        connection.execute("PRAGMA journal_mode = WAL")
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            for migration in self._schema.migrations[version:]:
                for statement in migration:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {max(version, len(self._schema.migrations))}")
        if version > len(self._schema.migrations):
            raise WebpithError(f"{self.path} was written by a newer webpith. Upgrade this one.", Kind.STORAGE)

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    async def aclose(self) -> None:
        with suppress(RuntimeError):  # At interpreter exit the thread has been stopped already.
            await asyncio.wrap_future(self._thread.submit(self._disconnect))
        self._thread.shutdown(wait=False)


def bytes_used(connection: sqlite3.Connection) -> int:
    row = connection.execute(
        "SELECT (page_count - freelist_count) * page_size "
        "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    ).fetchone()
    return int(row[0])

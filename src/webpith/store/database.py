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

from msgspec import Struct

from ..config import paths
from ..errors import Kind, WebpithError

T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]

_BUSY_SECONDS = 5
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Schema(Struct, frozen=True):
    name: str
    migrations: tuple[tuple[str, ...], ...]
    """The statements of migration 1, 2 and so on. Append only: a released one never changes."""
    disposable: bool = True
    """All in it can be had again, so a damaged file is replaced. Otherwise it is kept and reported."""


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


class Database:
    """Runs work on the file, one transaction each, in a thread of its own so that no call waits on a lock."""

    def __init__(self, env: paths.Env, schema: Schema) -> None:
        self.path = paths.folder(env, "cache" if schema.disposable else "data") / f"{schema.name}.db"
        self._schema = schema
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=f"webpith-{schema.name}")

    async def read(self, work: Work[T]) -> T:
        return await asyncio.wrap_future(self._thread.submit(self._run, work, "BEGIN"))

    async def write(self, work: Work[T]) -> T:
        """Once asked for, the write is made even if the caller is cancelled."""
        done = asyncio.wrap_future(self._thread.submit(self._run, work, "BEGIN IMMEDIATE"))
        done.add_done_callback(lambda future: future.cancelled() or future.exception())
        return await asyncio.shield(done)

    async def attempt(self, work: Work[T], *, write: bool = False) -> T | None:
        """For a cache, whose failure must not fail the call: None when the file cannot be used."""
        try:
            return await (self.write(work) if write else self.read(work))
        except WebpithError as error:
            if error.kind is not Kind.STORAGE:
                raise
            logging.getLogger("webpith").info("%s", error)
            return None

    def _run(self, work: Work[T], begin: str, *, may_replace: bool = True) -> T:
        try:
            with (connection := self._open()):
                connection.execute(begin)
                return work(connection)
        except (sqlite3.Error, OSError) as error:
            self._disconnect()
            if _code(error) in _DAMAGED and self._schema.disposable and may_replace:
                with suppress(OSError):
                    # Another process may have replaced the file already.
                    if self.path.stat().st_ino == self._inode:
                        for suffix in ("-wal", "-shm", ""):
                            Path(f"{self.path}{suffix}").unlink(missing_ok=True)
                return self._run(work, begin, may_replace=False)
            advice = (
                "It was left as it is; move it away to start a new one."
                if _code(error) in _DAMAGED
                else "Free some space, or point WEBPITH_HOME at a folder that can be written."
            )
            raise WebpithError(f"Cannot use {self.path}: {error}. {advice}", Kind.STORAGE) from None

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
        self._connection = connection = sqlite3.connect(self.path, _BUSY_SECONDS, isolation_level=None)
        connection.execute(f"PRAGMA synchronous = {'NORMAL' if self._schema.disposable else 'FULL'}")
        connection.execute("PRAGMA journal_size_limit = 4194304")
        connection.execute("PRAGMA foreign_keys = ON")
        if connection.execute("PRAGMA user_version").fetchone()[0] != len(self._schema.migrations):
            self._migrate(connection)
        return connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        give_up = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                connection.execute("PRAGMA auto_vacuum = FULL")
                connection.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:  # Changing the journal mode does not wait for locks.
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                    raise
                time.sleep(0.01)
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            for migration in self._schema.migrations[version:]:
                for statement in migration:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {max(version, len(self._schema.migrations))}")
        if version > len(self._schema.migrations):
            self._disconnect()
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

"""What crawls and folder scans share: stopping in time, taking turns, and naming what was left out."""

import asyncio
import hashlib
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, closing
from typing import TypeVar

from ..calls import stage, time_left
from ..config import paths
from ..errors import Kind, WebpithError
from ..runtime import Runtime
from .schema import SCHEMA

T = TypeVar("T")

WIDTH = 4
"""Pages or files in work at once."""
_SECONDS_TO_ANSWER = 3


def seconds_to_fill() -> float:
    """The call's time, less what searching and answering need afterwards."""
    left = time_left()
    return left - min(_SECONDS_TO_ANSWER, left / 3)


async def in_time(work: Awaitable[None], seconds: float | None = None) -> bool:
    """False if `work` had to be stopped."""
    try:
        async with asyncio.timeout(seconds_to_fill() if seconds is None else seconds):
            await work
    except TimeoutError:
        return False
    return True


async def side_by_side(work: Callable[[], Awaitable[None]]) -> None:
    """Run `work` WIDTH times at once. The first failure stops the others."""
    tasks = [asyncio.ensure_future(work()) for _ in range(WIDTH)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def for_each(items: Iterable[T], work: Callable[[T], Awaitable[None]]) -> None:
    remaining = iter(items)

    async def take() -> None:
        for item in remaining:
            await work(item)

    await side_by_side(take)


@asynccontextmanager
async def turn(rt: Runtime, name: str) -> AsyncIterator[None]:
    """Keep other calls and processes from filling `name`. The lock ends with its holder, even if killed."""
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:3]
    path = rt.database(SCHEMA).path.with_name("index-locks") / digest
    try:
        paths.private_folder(paths.private_folder(path.parent.parent) / path.parent.name)
        connection = sqlite3.connect(path, 0, isolation_level=None)
    except (OSError, sqlite3.Error) as error:
        raise _unusable(path, error) from None
    with closing(connection):
        while True:
            try:
                connection.execute("PRAGMA journal_mode = OFF")
                connection.execute("BEGIN EXCLUSIVE")
                break
            except sqlite3.Error as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise _unusable(path, error) from None
            stage(f"waiting for another call that indexes {name}")
            await asyncio.sleep(0.05)
        yield


def _unusable(path: object, error: Exception) -> WebpithError:
    return WebpithError(
        f"Cannot lock {path}: {error}. Point WEBPITH_HOME at a folder that can be written.",
        Kind.STORAGE,
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def unread_note(problems: Sequence[tuple[str, str]], noun: str) -> list[str]:
    """A note that counts these (name, reason) pairs and names the first; none if there are none."""
    more = ", …" if problems[1:] else ""
    return [f"{counted(len(problems), noun)} not read: {name} ({why}){more}" for name, why in problems[:1]]


def reason_of(error: WebpithError) -> str:
    """The first sentence of an error: its cause, without the advice for a single fetch."""
    return str(error).partition(". ")[0].rstrip(".")[:100]

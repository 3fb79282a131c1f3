"""What every stage of one call shares: its deadline and its progress."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Hashable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from .errors import Kind, WebpithError
from .redaction import redact

T = TypeVar("T")

Progress = Callable[[str, bool], None]
"""Told each stage of a call, and whether a person must see it (an address to open, say)."""

# A nested deadline ends this much before the one around it, so that its own error is the one reported.
_HEAD_START = 0.05


@dataclass
class _Clock:
    timeout: asyncio.Timeout
    seconds: float
    stage: str
    outer: "_Clock | None"


_clock: ContextVar[_Clock | None] = ContextVar("clock", default=None)
_progress: ContextVar[Progress | None] = ContextVar("progress", default=None)


@asynccontextmanager
async def deadline(seconds: float, doing: str = "starting") -> AsyncIterator[None]:
    """Cancel the block after `seconds`, or just before an enclosing deadline, naming the stage it was in."""
    seconds = min(seconds, time_left() - _HEAD_START)
    clock = _Clock(asyncio.timeout(seconds), seconds, doing, _clock.get())
    token = _clock.set(clock)
    try:
        async with clock.timeout:
            yield
    except TimeoutError:
        raise WebpithError(
            f"Timed out after {max(clock.seconds, 0):.3g} s while {clock.stage}. A retry may help; "
            "WEBPITH_TIMEOUT sets the seconds per call.",
            Kind.TIMEOUT,
        ) from None
    finally:
        _clock.reset(token)


def time_left() -> float:
    """Seconds until the nearest deadline; infinite outside any."""
    clock = _clock.get()
    when = clock.timeout.when() if clock else None
    return float("inf") if when is None else when - asyncio.get_running_loop().time()


def extend(seconds: float) -> None:
    """Give an outermost deadline `seconds` in all. A nested one stays, since others wait on it."""
    clock = _clock.get()
    when = clock.timeout.when() if clock else None
    if clock and when and not clock.outer and seconds > clock.seconds and time_left() > 0:
        clock.timeout.reschedule(when + seconds - clock.seconds)
        clock.seconds = seconds


def stage(doing: str, *, must_see: bool = False) -> None:
    """Say what the call does now, in words that follow "while": "downloading example.org"."""
    if clock := _clock.get():
        clock.stage = doing
    if report := _progress.get():
        report(redact(doing), must_see)


@contextmanager
def reporting(progress: Progress | None) -> Iterator[None]:
    """Send the stages of every call made inside the block to `progress`."""
    token = _progress.set(progress)
    try:
        yield
    finally:
        _progress.reset(token)


async def each(calls: Iterable[Awaitable[T]]) -> list[T | WebpithError]:
    """Run calls side by side. One that fails gives its error in its place and costs the others nothing."""

    async def settle(call: Awaitable[T]) -> T | WebpithError:
        try:
            return await call
        except WebpithError as error:
            return error

    def start(call: Awaitable[T]) -> asyncio.Task[T | WebpithError]:
        task = asyncio.create_task(settle(call))
        if isinstance(call, Coroutine):  # Cancelled before its first step, the task never awaits it.
            task.add_done_callback(lambda _: call.close())
        return task

    return list(await asyncio.gather(*map(start, calls)))


class Flights(Generic[T]):
    """Runs identical calls that overlap once. The work is cancelled when its last caller leaves."""

    def __init__(self) -> None:
        self._tasks: dict[Hashable, asyncio.Task[T]] = {}
        self._callers: dict[asyncio.Task[T], int] = {}

    async def join(self, key: Hashable, start: Callable[[], Coroutine[Any, Any, T]]) -> T:
        task = self._tasks.get(key)
        if task is None or task.done():
            task = self._tasks[key] = asyncio.create_task(start())
        self._callers[task] = self._callers.get(task, 0) + 1
        try:
            return await asyncio.shield(task)
        finally:
            self._callers[task] -= 1
            if not self._callers[task]:
                del self._callers[task]
                if self._tasks.get(key) is task:
                    del self._tasks[key]
                if task.cancel():
                    await asyncio.gather(task, return_exceptions=True)

"""Running one job from a command: its runtime, its progress line and its end on a signal."""

import asyncio
import shutil
import signal
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

import click

from ..calls import reporting
from ..render.frame import one_line
from ..runtime import Runtime

T = TypeVar("T")

_QUIET_SECONDS = 0.5
_LOG_SECONDS = 5


class _ProgressLine:
    """On a terminal one line, redrawn; in a log a new line now and then. Quick jobs show nothing."""

    def __init__(self) -> None:
        self._doing = self._logged = ""
        self._drawn = False

    def note(self, doing: str, must_see: bool) -> None:
        if must_see:
            self.clear()
            click.echo(one_line(doing), err=True)
        else:
            self._doing = one_line(doing)

    async def show(self) -> None:
        started, terminal = time.monotonic(), sys.stderr.isatty()
        await asyncio.sleep(_QUIET_SECONDS if terminal else _LOG_SECONDS)
        while True:
            line = f"{time.monotonic() - started:.0f} s  {self._doing}"
            if terminal and self._doing:
                line = line[: shutil.get_terminal_size().columns - 1]
                click.echo(f"\r\x1b[K\x1b[2m{line}\x1b[0m", err=True, nl=False)
                self._drawn = True
            elif self._doing != self._logged:
                self._logged = self._doing
                click.echo(line, err=True)
            await asyncio.sleep(0.1 if terminal else _LOG_SECONDS)

    def clear(self) -> None:
        if self._drawn:
            click.echo("\r\x1b[K", err=True, nl=False)
            self._drawn = False


def run(job: Callable[[Runtime], Awaitable[T]]) -> T:
    """Ctrl+C and SIGTERM cancel the job, so that it can remove its files and processes."""

    async def main() -> T:
        rt, line, task = Runtime(), _ProgressLine(), asyncio.current_task()
        assert task
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        showing = asyncio.create_task(line.show())
        try:
            with reporting(line.note):
                return await job(rt)
        finally:
            showing.cancel()
            line.clear()
            await rt.aclose()

    try:
        return asyncio.run(main())
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except asyncio.CancelledError:
        sys.exit(128 + signal.SIGTERM)

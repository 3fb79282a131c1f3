"""Running other programs: no terminal to prompt on, bounded output, and nothing left running."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from .errors import Kind, WebpithError


class Finished(Struct, frozen=True):
    status: int
    output: bytes
    errors: str


def shell(command: str) -> list[str]:
    return ["cmd", "/c", command] if sys.platform == "win32" else ["/bin/sh", "-c", command]


async def run_program(
    command: Sequence[str],
    *,
    env: Mapping[str, str],
    cwd: Path | None = None,
    stdin: bytes = b"",
    limit: int = 64 << 20,
) -> Finished:
    """Run `command` to its end. On cancellation, or past `limit` bytes of output, it and its children die."""
    name = Path(command[0]).name
    pipe = asyncio.subprocess.PIPE
    with _watcher() as watch:
        try:
            process = await asyncio.create_subprocess_exec(
                *command, stdin=pipe, stdout=pipe, stderr=pipe, env=env, cwd=cwd, start_new_session=True
            )
        except OSError as error:
            raise WebpithError(
                f"Cannot run {name}: {error.strerror}. Is it installed?", Kind.UNSUPPORTED
            ) from None
        watch(process.pid)
        return await _finish(process, name, stdin, limit)


@contextmanager
def _watcher() -> Iterator[Callable[[int], object]]:
    """A shell that kills the process group named to it if we die first, even by SIGKILL."""
    if sys.platform == "win32":
        yield lambda group: None
        return
    script = 'read group && { read over || kill -s KILL -- "-$group"; }'
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        shell(script), stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, bufsize=0, start_new_session=True
    ) as watcher:
        try:
            yield lambda group: watcher.stdin and watcher.stdin.write(b"%d\n" % group)
        finally:
            watcher.kill()  # An agent that a key command left running may stay.


async def _finish(process: asyncio.subprocess.Process, name: str, stdin: bytes, limit: int) -> Finished:
    assert process.stdin and process.stdout and process.stderr

    async def drain(stream: asyncio.StreamReader) -> bytes:
        data = bytearray()
        while chunk := await stream.read(1 << 18):
            if len(data) <= limit:
                data += chunk
            if len(data) > limit:
                _kill(process)
        return bytes(data)

    # Reading goes on after a kill: asyncio does not see a process as ended while a pipe of it is open.
    draining = asyncio.gather(drain(process.stdout), drain(process.stderr))
    try:
        process.stdin.write(stdin)
        process.stdin.close()
        output, errors = await asyncio.shield(draining)
        status = await process.wait()
    except BaseException:
        _kill(process)
        await asyncio.wait([asyncio.gather(draining, process.wait())], timeout=2)
        raise
    if max(len(output), len(errors)) > limit:
        raise WebpithError(f"{name} printed more than {limit:,} bytes and was stopped.", Kind.TOO_LARGE)
    return Finished(status, output, errors.decode(errors="replace"))


def _kill(process: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)

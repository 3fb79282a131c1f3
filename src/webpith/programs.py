"""Running other programs: no terminal to prompt on, bounded output, and nothing left running."""

import asyncio
import os
import signal
import sys
from collections.abc import Iterator, Mapping, Sequence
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
    with _lifeline() as lifeline:
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env=env,
                cwd=cwd,
                start_new_session=True,
                pass_fds=lifeline,
            )
        except OSError as error:
            raise WebpithError(
                f"Cannot run {name}: {error.strerror}. Is it installed?", Kind.UNSUPPORTED
            ) from None
        _tie(lifeline, process.pid)
        return await _finish(process, name, stdin, limit)


@contextmanager
def _lifeline() -> Iterator[list[int]]:
    """On Linux, the reading end of a pipe whose one event is our own death, even by SIGKILL."""
    if sys.platform != "linux":
        yield []
        return
    import fcntl

    theirs, ours = os.pipe()
    try:
        yield [theirs]
    finally:
        fcntl.fcntl(theirs, fcntl.F_SETFL, 0)  # An agent that a key command left running may stay.
        os.close(theirs)
        os.close(ours)


def _tie(lifeline: list[int], group: int) -> None:
    """Have the kernel kill a process group at that event."""
    if sys.platform == "linux":
        import fcntl

        with suppress(ProcessLookupError):  # It has ended already.
            fcntl.fcntl(lifeline[0], fcntl.F_SETOWN, -group)
            fcntl.fcntl(lifeline[0], fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(lifeline[0], fcntl.F_SETFL, os.O_ASYNC)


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

"""The parent's handle on one worker process."""

import asyncio
import os
import sys
from contextlib import suppress

from ..errors import Kind, WebpithError
from .child import LENGTH_BYTES

_ENV = {
    "OPENBLAS_NUM_THREADS": "1",  # Our arrays are small; more threads only spin.
    # Left to itself, glibc keeps for good the memory that the largest page needed.
    "MALLOC_MMAP_THRESHOLD_": str(4 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(4 << 20),
}


class Worker:
    def __init__(self, process: asyncio.subprocess.Process, lifeline: int) -> None:
        self.process = process
        self._stopped = False
        self._lifeline = os.fdopen(lifeline, "wb", buffering=0)

    @classmethod
    async def start(cls) -> "Worker":
        # -P keeps the working directory's files from being imported.
        path = os.pathsep.join(entry for entry in sys.path if os.path.isabs(entry))
        env = os.environ | {"PYTHONPATH": path, **_ENV}
        theirs, ours = os.pipe()
        try:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "webpith.workers.child", str(theirs)),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                env=env,
                limit=1 << 20,
                pass_fds=[theirs] if sys.platform == "linux" else [],
            )
        except BaseException as error:
            os.close(ours)
            if isinstance(error, OSError):
                raise WebpithError(
                    f"Cannot start a worker process: {error}. Retry.", Kind.TRANSIENT
                ) from None
            raise
        finally:
            os.close(theirs)
        return cls(process, ours)

    async def ask(self, job: bytes) -> bytes:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(job)
        length = int.from_bytes(await self.process.stdout.readexactly(LENGTH_BYTES))
        return await self.process.stdout.readexactly(length)

    async def stop(self) -> None:
        if self._stopped:
            return
        self._stopped = True
        with suppress(ProcessLookupError):
            self.process.kill()
        self._lifeline.close()
        assert self.process.stdin and self.process.stdout
        self.process.stdin.close()
        with suppress(RuntimeError):  # The job's own reader is still there, and drains the pipe.
            await self.process.stdout.read()
        await self.process.wait()

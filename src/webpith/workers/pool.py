"""The parent's side: start workers as needed, hand out jobs, and kill a worker whose caller has gone."""

import asyncio
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar

from ..errors import Kind, WebpithError
from .child import LENGTH_BYTES, frame

P = ParamSpec("P")
T = TypeVar("T")


class _Worker:
    def __init__(self, process: asyncio.subprocess.Process, lifeline: int) -> None:
        self.process = process
        self.retirement: asyncio.TimerHandle | None = None
        self._lifeline = os.fdopen(lifeline, "wb", buffering=0)

    @classmethod
    async def start(cls) -> "_Worker":
        # -P keeps the working directory's files from being imported. BLAS threads only burn CPU at start.
        path = os.pathsep.join(entry for entry in sys.path if os.path.isabs(entry))
        env = os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}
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
        with suppress(ProcessLookupError):
            self.process.kill()
        self._lifeline.close()
        assert self.process.stdin and self.process.stdout
        self.process.stdin.close()
        await self.process.stdout.read()
        await self.process.wait()


class Lane:
    """Workers for one class of job.

    `width` jobs run at once. One that has run for `patience` seconds stops counting, so a stalled job holds
    up nobody; `most` bounds the processes all the same.
    """

    def __init__(self, *, width: int, most: int, patience: float, idle_seconds: float) -> None:
        self._turns = asyncio.Semaphore(width)
        self._processes = asyncio.Semaphore(most)
        self._patience = patience
        self._idle_seconds = idle_seconds
        self._idle: list[_Worker] = []
        self._workers: set[_Worker] = set()
        self._chores: set[asyncio.Task[Any]] = set()

    async def run(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call a module-level function in a worker. Arguments and result must pickle.

        Keep heavy imports inside the function, and out of the modules of its result's types: the parent
        imports those too.
        """
        async with self._processes:
            await self._turns.acquire()
            held = [self._turns]

            def give_way() -> None:
                if held:
                    held.pop().release()

            patience = self._patience if self._idle else self._patience + 1  # Starting takes its time.
            timer = asyncio.get_running_loop().call_later(patience, give_way)
            try:
                value, error = pickle.loads(await self._ask(frame((function, args, kwargs))))
            finally:
                timer.cancel()
                give_way()
        if error:
            raise error
        result: T = value
        return result

    def warm(self, prepare: Callable[[], None]) -> None:
        """Start a first worker in the background, so that its imports overlap a download."""
        if not self._workers and not self._chores:
            self._in_background(self.run(prepare))

    async def _ask(self, job: bytes) -> bytes:
        worker = await self._take()
        try:
            reply = await worker.ask(job)
        except BaseException as error:
            self._retire(worker)
            if isinstance(error, EOFError | OSError):
                raise WebpithError(
                    "The converter's process died on this input. Retry once; if it dies again, the file is "
                    "damaged or needs more memory than there is.",
                    Kind.UNREADABLE,
                ) from None
            raise
        worker.retirement = asyncio.get_running_loop().call_later(self._idle_seconds, self._retire, worker)
        self._idle.append(worker)
        return reply

    async def _take(self) -> _Worker:
        while self._idle:
            worker = self._idle.pop()
            if worker.retirement:
                worker.retirement.cancel()
            if worker.process.returncode is None:
                return worker
            self._retire(worker)
        worker = await _Worker.start()
        self._workers.add(worker)
        return worker

    def _retire(self, worker: _Worker) -> None:
        if worker in self._idle:
            self._idle.remove(worker)
        if worker in self._workers:
            self._workers.remove(worker)
            self._in_background(worker.stop())

    def _in_background(self, chore: Any) -> None:
        task = asyncio.create_task(chore)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())

    async def aclose(self) -> None:
        while self._workers or self._chores:
            for worker in list(self._workers):
                self._retire(worker)
            await asyncio.wait(self._chores, timeout=0.02)


class Workers:
    """Two lanes, so that a large file never takes the warm worker that a small page needs."""

    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 2
        width = max(2, min(cores, 4))
        self.light = Lane(width=width, most=2 * width + 2, patience=0.25, idle_seconds=600)
        self.heavy = Lane(width=width, most=2 * width, patience=3, idle_seconds=20)

    async def aclose(self) -> None:
        await asyncio.gather(self.light.aclose(), self.heavy.aclose())

"""Handing jobs to workers: start as few as will do, and kill one whose caller has gone."""

import asyncio
import math
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any, ParamSpec, TypeVar

from ..errors import Kind, WebpithError
from .child import frame
from .process import Worker

P = ParamSpec("P")
T = TypeVar("T")

_SPARE_SECONDS = 10  # How long any worker but the last may stand idle.


class _Died(WebpithError):
    pass


class Lane:
    """Workers for one class of job.

    There is one for every `backlog` jobs, up to `width`. A job that has run for `patience` seconds no longer
    counts, nor does its worker, so a stalled job holds up nobody; `most` bounds the processes all the same.
    """

    def __init__(self, *, width: int, most: int, backlog: int, patience: float, idle_seconds: float) -> None:
        self._width, self._most, self._backlog = width, most, backlog
        self._patience, self._idle_seconds = patience, idle_seconds
        self._prepare: Callable[[], object] = os.getpid
        self._workers: set[Worker] = set()
        self._idle: dict[Worker, asyncio.TimerHandle] = {}
        self._stalled: set[Worker] = set()
        self._starting: set[asyncio.Task[None]] = set()
        self._stopping: set[asyncio.Task[None]] = set()
        self._waiting: deque[asyncio.Future[Worker]] = deque()
        self._expected: set[object] = set()
        self._jobs = 0

    async def run(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call a module-level function in a worker. It must be safe to repeat, and its values must pickle.

        Keep heavy imports inside the function, and out of the modules of its result's types: the parent
        imports those too.
        """
        self._expected.discard(asyncio.current_task())
        self._jobs += 1
        try:
            try:
                value, error = await self._attempt((function, args, kwargs))
            except _Died:  # Something else may have killed it, even before the job came.
                value, error = await self._attempt((function, args, kwargs))
        finally:
            self._jobs -= 1
            self._grow()
        if error:
            raise error
        result: T = value
        return result

    async def _attempt(self, job: object) -> Any:
        worker = await self._take()
        # Past the width, another process would mostly compete for the same cores, so it takes longer.
        patience = self._patience * (1 if len(self._workers) < self._width else 2)
        timer = asyncio.get_running_loop().call_later(patience, self._stall, worker)
        try:
            return await self._ask(worker, job)
        finally:
            timer.cancel()

    def warm(self, prepare: Callable[[], None]) -> None:
        """The current task will bring a job: start a worker now, so that its imports overlap a download."""
        self._prepare = prepare
        if task := asyncio.current_task():
            self._expected.add(task)
            task.add_done_callback(self._expected.discard)
        self._grow()

    def _grow(self) -> None:
        jobs = self._jobs - len(self._stalled) + len(self._expected)
        wanted = min(math.ceil(jobs / self._backlog), self._width) + len(self._stalled)
        for _ in range(min(wanted, self._most) - len(self._workers) - len(self._starting)):
            _track(self._starting, self._start())

    def _stall(self, worker: Worker) -> None:
        self._stalled.add(worker)
        self._grow()

    async def _start(self) -> None:
        try:
            worker = await Worker.start()
            await self._ask(worker, (self._prepare, (), {}))
        except WebpithError as error:
            # With no worker to wait for, nobody may go on waiting.
            while self._waiting and not self._workers:
                if not (waiter := self._waiting.popleft()).done():
                    waiter.set_exception(error)
        finally:
            self._starting.discard(asyncio.current_task())

    async def _take(self) -> Worker:
        while self._idle:
            worker, retirement = self._idle.popitem()
            retirement.cancel()
            if worker.process.returncode is None:
                return worker
            self._retire(worker)
        waiter: asyncio.Future[Worker] = asyncio.get_running_loop().create_future()
        self._waiting.append(waiter)
        self._grow()
        try:
            return await waiter
        except asyncio.CancelledError:
            if not waiter.cancelled() and not waiter.exception():
                self._release(waiter.result())
            raise

    async def _ask(self, worker: Worker, job: object) -> Any:
        try:
            reply = await worker.ask(frame(job))
        except BaseException as error:
            self._retire(worker)
            if isinstance(error, EOFError | OSError):
                raise _Died(
                    "The converter's process died on this input: it is damaged, or needs more memory than "
                    "there is. Try another source.",
                    Kind.UNREADABLE,
                ) from None
            raise
        self._release(worker)
        return pickle.loads(reply)

    def _release(self, worker: Worker) -> None:
        self._workers.add(worker)
        self._stalled.discard(worker)
        while self._waiting:
            if not (waiter := self._waiting.popleft()).done():
                waiter.set_result(worker)
                return
        self._idle[worker] = asyncio.get_running_loop().call_later(_SPARE_SECONDS, self._rest, worker)

    def _rest(self, worker: Worker) -> None:
        if len(self._workers) > 1:
            self._retire(worker)
        else:
            self._idle[worker] = asyncio.get_running_loop().call_later(
                self._idle_seconds, self._retire, worker
            )

    def _retire(self, worker: Worker) -> None:
        if retirement := self._idle.pop(worker, None):
            retirement.cancel()
        self._workers.discard(worker)
        self._stalled.discard(worker)
        _track(self._stopping, worker.stop())

    async def aclose(self) -> None:
        self._most = 0
        for task in self._starting:
            task.cancel()
        await asyncio.gather(*self._starting, return_exceptions=True)
        for waiter in self._waiting:
            waiter.cancel()
        for worker in list(self._workers):
            self._retire(worker)
        await asyncio.gather(*self._stopping)


def _track(tasks: set[asyncio.Task[None]], work: Coroutine[Any, Any, None]) -> None:
    tasks.add(task := asyncio.create_task(work))
    task.add_done_callback(tasks.discard)


class Workers:
    """Two lanes, so that a large file never takes the warm worker that a small page needs."""

    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 2
        width = max(2, min(cores, 4))
        self.light = Lane(width=width, most=2 * width + 2, backlog=4, patience=0.2, idle_seconds=600)
        self.heavy = Lane(width=width, most=2 * width, backlog=1, patience=2, idle_seconds=50)

    async def aclose(self) -> None:
        await asyncio.gather(self.light.aclose(), self.heavy.aclose())

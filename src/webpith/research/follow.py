"""Following one run: by the stream of its create while that lasts, then by replay and polling."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from msgspec.structs import replace

from ..calls import deadline, stage
from ..errors import Kind, WebpithError
from ..model.run import Event, Run
from ..net.messages import Request
from ..providers.exa import agent
from ..providers.refusals import Refusal
from ..providers.replies import decode, malformed
from ..routing.vendor import Vendor
from .records import LEASE_SECONDS, Records, Start, merged
from .recovery import recover

OnEvent = Callable[[Event], object]

PASSING = (Kind.NETWORK, Kind.TIMEOUT, Kind.TRANSIENT, Kind.QUOTA, Kind.INVALID_RESPONSE)
"""Failures that say nothing of the run, so a wait outlasts them."""

_FIRST_POLL, _SLOWEST_POLL = 0.5, 4.0
_SILENCE_SECONDS = 10.0  # A stream that says nothing for this long may be dead, so the run is also polled.
_REQUEST_SECONDS = 15.0


def pauses(fixed: float | None) -> Callable[[], float]:
    """Gives the seconds before each poll: `fixed`, or a share of the time waited so far."""
    began = time.monotonic()
    return lambda: fixed or min(max((time.monotonic() - began) / 4, _FIRST_POLL), _SLOWEST_POLL)


async def streamed(vendor: Vendor, request: Request) -> AsyncIterator[Event | Run]:
    """The events of a reply; or the run, if it came as plain JSON."""
    async with vendor.open(request) as stream:
        if stream.head.media_type != "text/event-stream":
            yield agent.run_of(decode(await stream.read(), dict))
            return
        async for each in stream.events():
            if each.data and each.data != "[DONE]":
                yield agent.event_of(each.id, each.event, each.data)


class Follower:
    """`replay` False follows by polling alone."""

    def __init__(
        self, vendor: Vendor, records: Records, run: Run | None, on_event: OnEvent | None, *, replay: bool
    ) -> None:
        self.run = run or Run(id="", status="queued")
        self._vendor, self._records, self._on_event, self._replay = vendor, records, on_event, replay
        self._seen: set[tuple[str | None, str, str]] = set()
        self._last_id: str | None = None
        self._ended = False
        self._heard = time.monotonic()
        self._listening: asyncio.Task[None] | None = None
        self.trouble: WebpithError | None = None
        """Why the last look at the run failed."""

    async def create(self, start: Start, seconds: float) -> None:
        """Send the create, once, and return when the run's id is recorded."""
        known = asyncio.get_running_loop().create_future()
        request = agent.create(start.body, stream=self._replay)
        self._listening = listening = asyncio.create_task(self._listen(request, start, known))
        try:
            async with deadline(seconds, "starting the run"):
                await asyncio.wait([known, listening], return_when=asyncio.FIRST_COMPLETED)
            if not known.done():
                listening.result()
                raise malformed("the stream ended before it named the run")
        except WebpithError as error:
            await self.aclose()
            self.run = await self._after_lost_reply(start, error)

    async def _listen(self, request: Request, start: Start, known: asyncio.Future[None]) -> None:
        async for each in streamed(self._vendor, request):
            if not known.done() and (run := each if isinstance(each, Run) else agent.run_in(each)):
                run = replace(run, query=start.body["query"], request=run.request or start.body)
                self.run = await self._records.save(run, start=start)
                known.set_result(None)
            if isinstance(each, Event):
                self._take(each)
            if known.done() and self._ended:
                return

    async def _after_lost_reply(self, start: Start, error: WebpithError) -> Run:
        status = error.status or 0
        if isinstance(error, Refusal) and (400 <= status < 500 or status == 503) and status != 408:
            await self._records.drop_start(start)
            raise error
        with suppress(WebpithError):
            if found := await recover(self._vendor, self._records, [start]):
                return found[0]
        raise WebpithError(
            f"The run may or may not have started, and was not sent again. List the runs before you retry, "
            f"or it may be billed twice. Cause: {error}",
            error.kind,
            provider=error.provider,
            status=error.status,
        )

    def _take(self, event: Event) -> None:
        # An event without an id of its own carries that of the one before it.
        self._heard, mark = time.monotonic(), (event.id, event.name, repr(sorted(event.data.items())))
        if mark in self._seen:
            return
        self._seen.add(mark)
        self._last_id = event.id or self._last_id
        run = agent.run_in(event)
        if run and run.id == self.run.id:
            self._ended |= run.done
            if run.done and not run.has_output:  # Such an event need not hold the whole run; a look will.
                self.run = replace(self.run, error=run.error)
            elif run.done or self.run.status == "queued":
                self.run = merged(self.run, run)
        stage(f"researching: {event.message}")
        if self._on_event:
            self._on_event(event)

    async def look(self) -> None:
        """Take in the events since the last one and the run's state. A passing failure is only noted."""
        self._heard = time.monotonic()
        try:
            async with deadline(_REQUEST_SECONDS, "asking exa"):
                run = await self._vendor.run(agent.get(self.run.id))
        except WebpithError as error:
            if error.kind not in PASSING and not self.run.done:
                raise
            self.trouble, run = error, self.run
        else:
            self.trouble = None
            await self._catch_up()  # After the state, so that no event before the end is missed.
        self.run = await self._records.save(merged(self.run, run))

    async def _catch_up(self) -> None:
        if not self._replay or self._ended:
            return
        try:
            async with deadline(_REQUEST_SECONDS):
                async for each in streamed(self._vendor, agent.replay(self.run.id, self._last_id)):
                    if isinstance(each, Event):
                        self._take(each)
        except WebpithError as error:
            self._replay = error.kind in PASSING  # Teams with zero data retention get no replay.

    async def wait(self, seconds: float, interval: float | None) -> bool:
        """True if the run's end was seen within `seconds`."""
        lease = asyncio.create_task(self._hold_lease())
        try:
            async with asyncio.timeout(seconds):
                await self._until_done(pauses(interval))
            return True
        except TimeoutError:
            return self.run.done
        finally:
            lease.cancel()
            await self.aclose()

    async def _until_done(self, pause: Callable[[], float]) -> None:
        while (listening := self._listening) and not listening.done() and not self.run.done:
            await asyncio.wait([listening], timeout=self._heard + _SILENCE_SECONDS - time.monotonic())
            if time.monotonic() - self._heard >= _SILENCE_SECONDS:
                await self.look()
        if listening and listening.done() and not listening.cancelled():
            with suppress(WebpithError):  # A broken stream; any other fault is the caller's own.
                listening.result()
        while True:
            await self.look()
            if self.run.done:
                return
            if not self._seen:
                stage(f"waiting for the run, which is {self.run.status}")
            await asyncio.sleep(max(pause(), (self.trouble and self.trouble.retry_after) or 0))

    async def _hold_lease(self) -> None:
        while True:
            await self._records.set_awaited(self.run.id, True)
            await asyncio.sleep(LEASE_SECONDS / 3)

    async def aclose(self) -> None:
        if listening := self._listening:
            self._listening = None
            listening.cancel()
            await asyncio.gather(listening, return_exceptions=True)

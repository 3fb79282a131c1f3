"""Following many runs at once, for a host that shows them and tells its model when one ends."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress

from ..errors import Kind, WebpithError
from ..model.run import ENDS, Event, Run, Update
from ..providers.exa import ENDPOINT
from ..routing.vendor import Vendor, connect
from ..runtime import Runtime
from .follow import Follower, pauses
from .records import Records
from .recovery import recover

GONE = "not-found"
"""The status of a run that Exa no longer has, or has for another key."""

_OUT_OF_REACH_SECONDS = 600
_LONGEST_WATCH = 4 * 3600  # Exa ends a run after one hour, or three for effort ultra.
_GLANCE_SECONDS = 2.0


class _Watched:
    def __init__(self, vendor: Vendor, records: Records, run: Run, *, replay: bool = True) -> None:
        self._records = records
        self._follower = Follower(vendor, records, run, self._note, replay=replay)
        self._news: list[Update] = []
        self._said: tuple[str, bool] | None = None
        self._began = self._reached = time.monotonic()
        self.gone = False

    @property
    def run(self) -> Run:
        return self._follower.run

    def update(self, message: str, *, done: bool = False, announce: bool = False) -> Update:
        status = GONE if self.gone else self.run.status
        return Update(
            id=self.run.id, status=status, query=self.run.query, message=message, done=done, announce=announce
        )

    def _note(self, event: Event) -> None:
        if not event.name.endswith(ENDS):
            self._news.append(self.update(event.message))

    async def look(self) -> None:
        try:
            if not self.run.done:
                await self._follower.look()
        except WebpithError as error:
            if error.kind is not Kind.NOT_FOUND:
                raise
            self.gone = True

    async def news(self) -> list[Update]:
        await self.look()
        news, self._news = self._news, []
        if self.gone or self.run.done:
            if (announce := await self._records.claim_notice(self.run.id)) is None:
                return news
            message = "Exa has no such run for this key" if self.gone else self.run.error or self.run.status
            return [*news, self.update(message[:200], done=True, announce=announce)]
        trouble, now = self._follower.trouble, time.monotonic()
        self._reached = self._reached if trouble else now
        if trouble and now - self._reached > _OUT_OF_REACH_SECONDS:
            raise trouble
        if now - self._began > _LONGEST_WATCH:
            raise WebpithError(
                f"{self.run.id} has not ended in 4 hours. Cancel it, or watch again.", Kind.TIMEOUT
            )
        said, self._said = self._said, (self.run.status, bool(trouble))
        if not news and said != self._said:
            news.append(self.update(f"retrying: {trouble}" if trouble else self.run.status))
        return news


async def watch(
    rt: Runtime, ids: Sequence[str], interval: float | None, origin: str | None
) -> AsyncIterator[Update]:
    records = Records(rt)
    if not ids and not (records.exist and (await records.unannounced(origin) or await records.starts())):
        return
    vendor = await connect(rt, ENDPOINT)
    if starts := await records.starts():
        with suppress(WebpithError):
            await recover(vendor, records, starts)
    runs = [await records.find(run_id) or Run(id=run_id, status="queued") for run_id in ids]
    watched = {run.id: _Watched(vendor, records, run) for run in runs}
    pause = pauses(interval)
    while True:
        for run in () if ids else await records.unannounced(origin):
            watched[run.id] = watched.get(run.id) or _Watched(vendor, records, run)
        # One at a time: a notice is claimed only when it can be handed over at once.
        for each in list(watched.values()):
            for update in await each.news():
                yield update
                if update.done:
                    del watched[update.id]
        if not watched:
            return
        await asyncio.sleep(pause())


async def ended_here(rt: Runtime) -> list[Update]:
    """This origin's runs that have ended unannounced, as far as a glance at Exa shows. None is claimed."""
    records = Records(rt)
    watched: list[_Watched] = []
    with suppress(WebpithError, TimeoutError):
        async with asyncio.timeout(_GLANCE_SECONDS):
            if runs := await records.unannounced(records.origin):
                vendor = await connect(rt, ENDPOINT)
                watched = [_Watched(vendor, records, run, replay=False) for run in runs]
                await asyncio.gather(*(each.look() for each in watched), return_exceptions=True)
    return [each.update("", done=True) for each in watched if each.gone or each.run.done]

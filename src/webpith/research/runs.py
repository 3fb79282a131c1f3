"""Research runs on Exa's Agent API."""

import builtins
import time
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from msgspec.structs import replace

from ..arguments.coerce import Arguments, coerce
from ..calls import deadline, stage
from ..errors import Kind, WebpithError
from ..model.run import Event, Events, Run, Runs, Update
from ..providers.exa import ENDPOINT, agent
from ..providers.spec import Exchange
from ..routing.vendor import connect
from ..runtime import Access, Runtime
from . import tables, watching
from .follow import PASSING, Follower, OnEvent, streamed
from .order import order
from .records import Records, origin_of
from .recovery import recover

T = TypeVar("T")
Rows = Iterable[Mapping[str, Any] | str]

WAIT_SECONDS = 3600.0


class Research:
    """Each method takes the options of `webpith research` with `_` for `-`.

    A run that failed or was cancelled is returned, not raised: see `Run.status` and `Run.error`.
    """

    def __init__(self, rt: Runtime) -> None:
        self._rt = rt
        self._records = Records(rt)

    async def start(
        self,
        query: str,
        *,
        rows: Rows = (),
        exclude: Rows = (),
        on_event: OnEvent | None = None,
        **arguments: Any,
    ) -> Run:
        """Start a run and wait for it, unless `background`. `on_event` is given each event once."""
        began = time.monotonic()
        given = coerce(tables.START, {"query": query, **arguments})
        for name, more in (("rows", rows), ("exclude", exclude)):
            if more:
                listed = [more] if isinstance(more, str | Mapping) else builtins.list(more)
                given["input"] = (given["input"] or {}) | {name: listed}
        body = order(given)
        waits = not given["background"]
        vendor = await connect(self._rt, ENDPOINT)
        follower = Follower(
            vendor, self._records, None, on_event, replay=waits and given["monitor"] != "poll"
        )
        start = await self._records.note_start(body)
        if not start.id:
            given.notes.append("not recorded, since the store cannot be written: keep the id")
        try:
            await follower.create(start, self._rt.config.timeout)
            if not waits:
                return replace(follower.run, notes=given.notes)
            stage(f"Started {follower.run.id}. It goes on if this wait ends.", must_see=True)
            return await self._wait(follower, given, began)
        finally:
            await follower.aclose()

    async def get(
        self, run_id: str, *, wait: bool = False, on_event: OnEvent | None = None, **arguments: Any
    ) -> Run:
        """A run as it is now; with `wait` or a `timeout`, once it has ended."""
        began = time.monotonic()
        given, run_id = coerce(tables.WAIT, arguments), agent.checked_id(run_id)
        try:
            run = await self._records.save(await self._ask(agent.get(run_id), run_id), told=True)
        except WebpithError as error:
            kept = await self._records.find(run_id) if error.kind in (*PASSING, Kind.NOT_FOUND) else None
            if kept and kept.has_output:
                kept = await self._records.save(kept, told=True)
                return replace(kept, notes=[f"our stored copy; Exa did not serve it ({error.kind})"])
            raise
        if run.done or not (wait or given["timeout"]):
            return run
        vendor = await connect(self._rt, ENDPOINT)
        return await self._wait(
            Follower(vendor, self._records, run, on_event, replay=given["monitor"] != "poll"), given, began
        )

    async def _wait(self, follower: Follower, given: Arguments, began: float) -> Run:
        usual = self._rt.config.settings.timeout_seconds or WAIT_SECONDS
        seconds = (usual if given["timeout"] is None else given["timeout"]) - (time.monotonic() - began)
        try:
            if await follower.wait(seconds, given["poll_interval"]):
                return replace(await self._records.save(follower.run, told=True), notes=given.notes)
        except WebpithError as error:
            error.args = (f"Lost sight of {follower.run.id}; do not start it again. {error}",)
            raise
        finally:
            await self._records.set_awaited(follower.run.id, False)
        trouble = [f"the last look at it failed: {follower.trouble}"] if follower.trouble else []
        return replace(follower.run, timed_out=True, notes=[*given.notes, *trouble])

    async def list(self, **arguments: Any) -> Runs:
        """The team's runs, newest first. While Exa cannot be reached, those recorded here."""
        given = coerce(tables.LISTING, arguments)
        try:
            page = await self._ask(agent.runs(given["limit"], given["cursor"]))
        except WebpithError as error:
            usable = error.kind in PASSING and self._records.exist and not given["cursor"]
            if not (usable and (kept := await self._records.newest(given["limit"] or 20))):
                raise
            return Runs(runs=kept, notes=[f"only those recorded here, as last seen: {error}"])
        if self._records.exist and (starts := await self._records.starts()):
            with suppress(WebpithError):
                await recover(await connect(self._rt, ENDPOINT), self._records, starts)
        return replace(page, notes=given.notes)

    async def cancel(self, run_id: str, *, keep_results: bool = False) -> Run:
        """End a run; its work so far is billed. `keep_results` keeps its findings, for effort ultra."""
        run_id = agent.checked_id(run_id)
        run = await self._ask(agent.cancel(run_id, keep_results=keep_results), run_id)
        return await self._records.save(run, told=True)

    async def delete(self, run_id: str) -> None:
        """Remove a run from Exa and from the store. One that goes on is cancelled first."""
        run_id = agent.checked_id(run_id)
        try:
            # Exa does not say that deleting stops a run, and a deleted one can no longer be cancelled.
            if not (await self._ask(agent.get(run_id), run_id)).done:
                await self._ask(agent.cancel(run_id), run_id)
            await self._ask(agent.delete(run_id), run_id)
        except WebpithError as error:
            if error.kind is not Kind.NOT_FOUND or not await self._records.forget(run_id):
                raise
        await self._records.forget(run_id)

    async def events(self, run_id: str, **arguments: Any) -> Events:
        """A page of a run's events; with `replay` or `last_event_id`, all so far."""
        given, run_id = coerce(tables.EVENTS, arguments), agent.checked_id(run_id)
        if not (given["replay"] or given["last_event_id"]):
            return await self._ask(agent.events(run_id, given["limit"], given["cursor"]), run_id)
        if not (after := given["last_event_id"] or "").isprintable():
            raise WebpithError("last_event_id must be the id of an event, on one line.")
        async with deadline(self._rt.config.timeout, "asking exa"):
            replayed = streamed(await connect(self._rt, ENDPOINT), agent.replay(run_id, after))
            return Events(id=run_id, events=[each async for each in replayed if isinstance(each, Event)])

    def watch(
        self, *run_ids: str, poll_interval: float | None = None, agent_only: bool = False
    ) -> AsyncIterator[Update]:
        """News of these runs until all have ended. With no id, of every recorded run not yet announced.

        `agent_only` keeps that to the runs that an MCP server started in this working directory.
        """
        interval = coerce(tables.WAIT, {"poll_interval": poll_interval})["poll_interval"]
        origin = origin_of(Access.AGENT) if agent_only else None
        return watching.watch(self._rt, [agent.checked_id(run_id) for run_id in run_ids], interval, origin)

    async def _ask(self, exchange: Exchange[T], run_id: str | None = None) -> T:
        try:
            async with deadline(self._rt.config.timeout, "asking exa"):
                return await (await connect(self._rt, ENDPOINT)).run(exchange)
        except WebpithError as error:
            if error.kind is Kind.NOT_FOUND and run_id:
                error.args = (f"Exa has no run {run_id} for this key. List the runs to see their ids.",)
            raise

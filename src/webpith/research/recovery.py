"""Finding the run of a start whose reply was lost. Exa has no idempotency key, so it is never sent again."""

import time
from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from ..calls import deadline
from ..model.run import Run
from ..providers.exa import agent
from ..routing.vendor import Vendor
from .records import Records, Start

_SECONDS = 5
_CLOCK_GAP = 120  # How far our clock and Exa's may differ.
_GIVE_UP_AFTER = 600
_MOST_PAGES = 5
_TELLING = ("effort", "systemPrompt", "previousRunId", "outputSchema", "input")


def _created(run: Run) -> float | None:
    with suppress(ValueError):
        return datetime.fromisoformat(run.created_at or "").timestamp()
    return None


def _fits(run: Run, start: Start) -> bool:
    same = all(run.request.get(name) in (None, start.body.get(name)) for name in _TELLING)
    in_time = -_CLOCK_GAP <= (_created(run) or start.at) - start.at <= _GIVE_UP_AFTER
    return same and in_time and run.query == start.body["query"]


async def recover(vendor: Vendor, records: Records, starts: list[Start]) -> list[Run]:
    """Record the runs that these starts made, if Exa lists them."""
    listed: list[Run] = []
    cursor, since = None, min(start.at for start in starts) - _CLOCK_GAP
    async with deadline(_SECONDS, "looking for the run"):
        for _ in range(_MOST_PAGES):
            page = await vendor.run(agent.runs(100, cursor))
            listed += page.runs
            if not ((cursor := page.next_cursor) and listed and (_created(listed[-1]) or 0) >= since):
                break
    found = []
    for start in starts:
        unknown = [run for run in listed if _fits(run, start) and not await records.find(run.id)]
        if unknown:
            nearest = min(unknown, key=lambda run: abs((_created(run) or start.at) - start.at))
            found.append(await records.save(replace(nearest, query=start.body["query"]), start=start))
        elif time.time() - start.at > _GIVE_UP_AFTER:
            await records.drop_start(start)
    return found

"""Searching and answering through whichever providers the user has enabled."""

import asyncio
import time
from copy import deepcopy
from typing import Any

from ..calls import Flights, deadline
from ..errors import Kind, WebpithError
from ..model.search import Answer, Attempt, Query, SearchResult
from ..providers import registry
from ..providers.spec import Found
from ..runtime import Runtime
from .choice import Route, choose
from .fusion import fuse
from .race import Race, all_failed
from .turn import Turn, digest


def _flights() -> Flights[Any]:
    return Flights()


async def search(
    rt: Runtime, query: Query, provider: str | None = None, *, key: str | None = None, fresh: bool = False
) -> SearchResult:
    """`provider` is a name, "a,b" or "all"; blank or "auto" is the user's own choice.

    `key` serves this call alone, for the one provider named. `fresh` reuses no earlier reply.
    """
    route, turns = _turns(rt, query, provider, key, fresh, answering=False)
    run = _search_together if route.together else _search_in_order
    flight = digest("search", query, route, key, fresh)
    async with deadline(_seconds(rt, turns), "searching"):
        # Each caller gets a copy, which it may change.
        result: SearchResult = deepcopy(
            await rt.shared(_flights).join(flight, lambda: run(query, route, turns))
        )
    return result


async def answer(
    rt: Runtime, query: Query, provider: str | None = None, *, key: str | None = None, fresh: bool = False
) -> Answer | None:
    """A generated answer with its sources; None when no chosen provider answers questions."""
    route, turns = _turns(rt, query, provider, key, fresh, answering=True)
    if not turns:
        return None

    async def run() -> Answer:
        served, found = await _first(query, route, turns, "answer")
        return Answer(**served, text=found.answer or "", sources=found.hits, structured=found.structured)

    async with deadline(_seconds(rt, turns), "answering"):
        flight = digest("answer", query, route, key, fresh)
        result: Answer = deepcopy(await rt.shared(_flights).join(flight, run))
    return result


def _turns(
    rt: Runtime, query: Query, provider: str | None, key: str | None, fresh: bool, *, answering: bool
) -> tuple[Route, list[Turn]]:
    if not query.text.strip():
        raise WebpithError("The query is empty. Say what to look for.")
    route = choose(rt, provider)
    listings = route.listings
    if key := (key or "").strip():
        if not route.pinned or listings[1:]:
            raise WebpithError("A key given with a call needs the name of the one provider that it is for.")
        listings = registry.forms(listings[0].name)[:1]
    turns = [Turn(rt, listing, query, answering=answering, key=key, fresh=fresh) for listing in listings]
    if answering:
        turns = [turn for turn in turns if turn.can_answer]
    if route.movable:
        turns.sort(key=lambda turn: len(turn.plan.missed))
    return route, turns


def _seconds(rt: Runtime, turns: list[Turn]) -> float:
    needed = turns[0].needs_seconds
    rt.allow_time(needed)
    return rt.config.settings.timeout_seconds or max(rt.config.timeout, needed)


async def _first(query: Query, route: Route, turns: list[Turn], what: str) -> tuple[dict[str, Any], Found]:
    """The fields of `Served`, and what the winner found."""
    race = Race(turns, route.fallback_on)
    if not (won := await race.run()):
        raise all_failed(race.errors, what)
    turn, found = won
    skipped = [f"{name} skipped after repeated failures" for name in race.passed_over]
    served = {
        "query": query.text,
        "providers": [turn.name],
        "attempts": race.attempts,
        "notes": [*route.notes, *skipped, *found.notes],
        "cost": found.cost,
        "age": turn.age,
        "restricted": turn.provider.restricted,
    }
    return served, found


async def _search_in_order(query: Query, route: Route, turns: list[Turn]) -> SearchResult:
    served, found = await _first(query, route, turns, "search")
    extra = found.extra if found.structured is None else {**found.extra, "structured": found.structured}
    return SearchResult(**served, results=found.hits, answer=found.answer, extra=extra)


async def _search_together(query: Query, route: Route, turns: list[Turn]) -> SearchResult:
    mixable = [turn for turn in turns if not turn.provider.restricted]
    if not mixable:
        return await _search_in_order(query, route, turns)
    notes = [
        f"{turn.name} left out: its terms forbid mixing results" for turn in turns if turn not in mixable
    ]
    races = {turn: Race([turn]) for turn in mixable}
    tasks = {turn: asyncio.create_task(race.run()) for turn, race in races.items()}
    waited = await _wait_for_most(tasks)
    attempts, errors, won = [], [], []
    for turn, task in tasks.items():
        attempts += races[turn].attempts
        errors += races[turn].errors
        if task.cancelled():
            late = f"No reply within {waited:.1f} s."
            attempts.append(Attempt(provider=turn.name, seconds=waited, kind=Kind.TIMEOUT, error=late))
        elif outcome := task.result():
            won.append(outcome)
    if not won:
        raise all_failed(errors, "search")
    costs = [found.cost for _, found in won if found.cost is not None]
    # A generated text is left out: its citation numbers would point at the wrong results.
    return SearchResult(
        query=query.text,
        providers=[turn.name for turn, _ in won],
        attempts=attempts,
        notes=[*route.notes, *notes, *(note for _, found in won for note in found.notes)],
        cost=sum(costs) if costs else None,
        age=max((turn.age for turn, _ in won if turn.age is not None), default=None),
        results=fuse([hit for hit in found.hits if hit.url] for _, found in won)[: query.count],
    )


async def _wait_for_most(tasks: dict[Turn, asyncio.Task[tuple[Turn, Found] | None]]) -> float:
    """Wait for all; but once there are results, for each only a little past its patience."""
    started = time.monotonic()
    try:
        while pending := {turn: task for turn, task in tasks.items() if not task.done()}:
            served = any((won := task.result()) and won[1].hits for task in tasks.values() if task.done())
            left = max(turn.patience for turn in pending) + 1 - (time.monotonic() - started)
            if served and left <= 0:
                break
            await asyncio.wait(
                pending.values(), timeout=left if served else None, return_when="FIRST_COMPLETED"
            )
    finally:
        for task in tasks.values():
            task.cancel()
        await asyncio.gather(*tasks.values(), return_exceptions=True)
    return round(time.monotonic() - started, 3)

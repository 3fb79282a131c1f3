"""The Agent API: long research runs."""

import re
from collections.abc import Mapping
from typing import Any

from ...errors import WebpithError
from ...model.run import ENDS, Citation, Event, Events, Grounding, Run, Runs
from ...net.messages import Request
from ..replies import decode, dig, loose_json, malformed, number_at, rows, text_at, without_blanks
from ..spec import Exchange

PRICES = {"minimal": 0.012, "low": 0.025, "medium": 0.10, "high": 0.50, "xhigh": 1.00}
"""Dollars a run, for the efforts with a fixed price. `auto` and `ultra` are metered."""

_RUNS = "/agent/runs"
_STREAM = {"Accept": "text/event-stream"}
_ID = re.compile(r"(?!\.+$)[A-Za-z0-9_.:-]{1,200}")


def checked_id(text: str) -> str:
    """An id goes into a path and into notices, so nothing else passes for one."""
    if not _ID.fullmatch(run_id := text.strip().strip("\"'`")):
        raise WebpithError(f"{text[:60]!r} is not a run id. One looks like agent_run_01abc; list shows them.")
    return run_id


def create(body: Mapping[str, Any], *, stream: bool) -> Request:
    return Request("POST", _RUNS, _STREAM if stream else {}, json=body)


def replay(run_id: str, after: str | None) -> Request:
    """The events so far, as a stream that then closes: it does not follow a live run."""
    headers = {**_STREAM, **without_blanks(**{"Last-Event-ID": after})}
    return Request("GET", f"{_RUNS}/{run_id}/events", headers)


def get(run_id: str) -> Exchange[Run]:
    return run_of(decode((yield Request("GET", f"{_RUNS}/{run_id}")), dict))


def cancel(run_id: str, *, keep_results: bool = False) -> Exchange[Run]:
    path = f"{_RUNS}/{run_id}/{'stop' if keep_results else 'cancel'}"
    return run_of(decode((yield Request("POST", path)), dict))


def delete(run_id: str) -> Exchange[None]:
    if decode((yield Request("DELETE", f"{_RUNS}/{run_id}")), dict).get("deleted") is not True:
        raise malformed("Exa did not confirm that the run is deleted")


def runs(limit: int | None, cursor: str | None) -> Exchange[Runs]:
    found, onward = yield from _page(_RUNS, limit, cursor)
    return Runs(runs=[run_of(row) for row in found], next_cursor=onward)


def events(run_id: str, limit: int | None, cursor: str | None) -> Exchange[Events]:
    found, onward = yield from _page(f"{_RUNS}/{run_id}/events", limit, cursor)
    made = [
        event_of(row.get("id"), row["event"], row.get("data"), text_at(row, "createdAt")) for row in found
    ]
    return Events(id=run_id, events=made, next_cursor=onward)


def _page(path: str, limit: int | None, cursor: str | None) -> Exchange[tuple[list[Any], str | None]]:
    body = decode((yield Request("GET", path, params=without_blanks(limit=limit, cursor=cursor))), dict)
    return rows(body, "data"), text_at(body, "nextCursor") if body.get("hasMore") else None


def run_of(body: Any) -> Run:
    run_id, status = text_at(body, "id") or "", text_at(body, "status") or ""
    if not (_ID.fullmatch(run_id) and re.fullmatch(r"[\w-]{1,40}", status)):
        raise malformed("a run has no id or no status")
    stop_reason = text_at(body, "stopReason")
    problem = filter(None, (text_at(body, "error.code"), text_at(body, ("error.message", "error"))))
    return Run(
        id=run_id,
        status=status,
        query=text_at(body, "request.query") or "",
        stop_reason=stop_reason,
        partial=status == "completed" and stop_reason not in (None, "schema_satisfied"),
        created_at=text_at(body, "createdAt"),
        completed_at=text_at(body, "completedAt"),
        text=text_at(body, "output.text"),
        structured=dig(body, "output.structured"),
        grounding=[_grounding(row) for row in _list(dig(body, "output.grounding"))],
        usage=_object(dig(body, "usage")),
        cost=number_at(body, "costDollars.total"),
        costs={name: part for name, part in _object(dig(body, "costDollars")).items() if name != "total"},
        error=": ".join(problem) or None,
        request=_object(dig(body, "request")),
    )


def _grounding(row: Any) -> Grounding:
    cited = [each for each in _list(dig(row, "citations")) if text_at(each, "url")]
    return Grounding(
        field=text_at(row, "field") or "",
        citations=[Citation(text_at(each, "url") or "", text_at(each, "title")) for each in cited],
        confidence=text_at(row, "confidence"),
    )


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def event_of(event_id: Any, name: str, data: Any, created_at: str | None = None) -> Event:
    """`data` is JSON, or its text as a stream has it."""
    data = loose_json(data) or {"text": data} if isinstance(data, str) else data
    said = text_at(data, ("text", "source.url", "item.name"))
    short = name.removeprefix("agent_run.")
    return Event(
        id=None if event_id in (None, "") else str(event_id),
        name=name,
        message=" ".join(f"{short}: {said}".split())[:200] if said else short[:200],
        data=_object(data),
        created_at=created_at,
    )


def run_in(event: Event) -> Run | None:
    """What an event of the run's life says of the run. The others are progress."""
    step = event.name.removeprefix("agent_run.")
    if step not in ("created", "started", *ENDS) or "id" not in event.data:
        return None
    return run_of({"status": {"created": "queued", "started": "running"}.get(step, step)} | event.data)

"""Research runs as replies. Next calls are the actions "research get", "research list" and so on."""

import json
from typing import Any

from ..model.run import Events, Run, Runs, Update
from .budget import count, fitted_notice, in_bytes, label, lines
from .frame import NextCall, Reply, notice, one_line, quote
from .report import paged

_STOPS = {
    "budget_reached": "the cost cap was reached",
    "time_limit_reached": "its time ran out",
    "token_limit_reached": "its token limit was reached",
    "iteration_limit_reached": "its step limit was reached",
    "stopped": "it was stopped early",
}


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _state(run: Run) -> list[str | None]:
    reason = label(run.stop_reason, 40)
    why = f"{_STOPS[reason]} ({reason})" if reason in _STOPS else f"it stopped with {reason}"
    return [
        run.status,
        f"PARTIAL result: {why}" if run.partial else None,
        f"${run.cost:.4g}" if run.cost else None,
    ]


def _asked(**arguments: object) -> dict[str, object]:
    return {name: value for name, value in arguments.items() if value}


def render_run(run: Run, tokens: int | None, offset: int | None, next_call: NextCall) -> Reply:
    limit = in_bytes(tokens)
    details: dict[str, object] = {"cost": run.cost}
    empty = "it returned nothing" if run.status == "completed" and run.fruitless else None
    waited = "the wait timed out; the run goes on" if run.timed_out else None
    problem = run.error and f"error: {label(run.error, 300)}"
    parts = (f"Run {run.id}", *_state(run), empty, waited, problem, "via exa", *run.notes)
    if not run.done:
        call = next_call("research get", {"id": run.id, "wait": True})
        advice = notice("No result yet; do not start it again", f"to get it: {call}")
        details["run"] = {"id": run.id, "status": run.status}
        return Reply(lines(fitted_notice(limit - len(advice.encode()) - 1, *parts), advice), details=details)

    def call_at(at: int) -> str:
        return next_call("research get", _asked(id=run.id, offset=at, tokens=tokens))

    text = paged(fitted_notice(limit // 3, *parts), _report(run), offset, limit, call_at)
    return Reply(text, failed=run.fruitless, details=details)


def _report(run: Run) -> str:
    numbers: dict[str, int] = {}
    sources, support = [], []
    for entry in run.grounding:
        for citation in entry.citations:
            if citation.url not in numbers:
                numbers[citation.url] = len(numbers) + 1
                sources.append(notice(f"[{len(numbers)}] {label(citation.title, 120)}", citation.url))
        cited = "".join(dict.fromkeys(f"[{numbers[each.url]}]" for each in entry.citations)) or "no source"
        support.append(one_line(f"{entry.field}: {cited} {entry.confidence or ''}"))
    spent = {name: _amounts(facts) for name, facts in (("Usage", run.usage), ("dollars", run.costs))}
    times = " to ".join(label(moment, 30) for moment in (run.created_at, run.completed_at) if moment)
    return lines(
        notice("Task", label(run.query, 240)) if run.query else None,
        *((notice("Answer, generated:"), quote(run.text.strip())) if run.text else ()),
        *(
            (notice("Structured output, generated:"), quote(_json(run.structured)))
            * (run.structured is not None)
        ),
        *sources,
        *((notice("Grounding (field: sources, confidence):"), quote(lines(*support))) if support else ()),
        notice(
            *(f"{name}: {amounts}" for name, amounts in spent.items() if amounts),
            run.stop_reason and f"stop reason {label(run.stop_reason, 40)}",
            times or run.status,
        ),
    )


def _amounts(facts: dict[str, Any]) -> str:
    return label(", ".join(f"{name} {_json(value)}" for name, value in facts.items() if value), 400)


def render_runs(
    page: Runs, tokens: int | None, offset: int | None, asked: dict[str, object], next_call: NextCall
) -> Reply:
    """`asked` holds the arguments that gave this page."""
    rows = [
        notice(run.id, *_state(run), label(run.created_at, 30)[:16], label(run.query, 240))
        for run in page.runs
    ]
    if page.next_cursor:
        rows.append(
            notice(f"More: {next_call('research list', _asked(**asked | {'cursor': page.next_cursor}))}")
        )

    def call_at(at: int) -> str:
        return next_call("research list", _asked(**asked, offset=at, tokens=tokens))

    head = fitted_notice(in_bytes(tokens) // 3, count(len(page.runs), "run"), "via exa", *page.notes)
    return Reply(paged(head, lines(*rows), offset, in_bytes(tokens), call_at))


def render_events(
    page: Events, tokens: int | None, offset: int | None, asked: dict[str, object], next_call: NextCall
) -> Reply:
    rows = []
    for event in page.events:
        # The last event repeats the whole run, which get shows better.
        data = {name: fact for name, fact in event.data.items() if name not in ("output", "request")}
        line = notice(event.id and f"id {label(event.id)}", label(event.name), label(event.created_at, 30))
        rows += [line, quote(_json(data)) if data else ""]
    asked = {"id": page.id, **asked}
    if page.next_cursor:
        onward = _asked(**asked | {"cursor": page.next_cursor})
        rows.append(notice(f"More: {next_call('research events', onward)}"))

    def call_at(at: int) -> str:
        return next_call("research events", _asked(**asked, offset=at, tokens=tokens))

    head = notice(f"{count(len(page.events), 'event')} of run {page.id}", "via exa")
    return Reply(paged(head, lines(*rows), offset, in_bytes(tokens), call_at))


def render_deleted(run_id: str) -> Reply:
    return Reply(notice(f"Run {run_id}", "deleted"))


def end_notice(update: Update, next_call: NextCall) -> str:
    """Hosts give this to a model unasked, so it holds no word from the web or from the run."""
    call = next_call("research get", {"id": update.id})
    return notice(
        f"Research run {update.id} has ended: {update.status}", f"read it before you answer: {call}"
    )

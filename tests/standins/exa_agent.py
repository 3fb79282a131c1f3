"""The Agent API of the Exa stand-in: runs that go on whether or not anyone listens."""

import json
import re
import threading
from datetime import UTC, datetime
from itertools import count

from tests.support.server import Reply

ENDS = ("completed", "failed", "cancelled")
PRICES = {"minimal": 0.012, "low": 0.025, "medium": 0.1, "high": 0.5, "xhigh": 1.0, "auto": 2.5, "ultra": 9.0}
FIELDS = {
    *("query", "systemPrompt", "effort", "input", "outputSchema", "previousRunId", "budget", "metadata"),
    *("userIdentifier", "dataSources"),
}
SOURCE = {"url": "https://source.example/report", "title": "A report"}


class Refused(Exception):
    def __init__(self, message, status=400, tag="INVALID_REQUEST"):
        super().__init__(message)
        self.status, self.tag = status, tag
        self.type = {401: "AUTHENTICATION_ERROR", 404: "NOT_FOUND"}.get(status, "INVALID_REQUEST")


def need(condition, *refusal):
    if not condition:
        raise Refused(*refusal)


def now():
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def frame(event):
    return f"id: {event['id']}\nevent: {event['event']}\ndata: {json.dumps(event['data'])}\n\n"


def listing(items, params):
    limit = params.get("limit", "20")
    need(limit.isdecimal() and 1 <= int(limit) <= 100, "limit must be from 1 to 100")
    ids = [item["id"] for item in items]
    need(params.get("cursor") in (None, *ids), "unknown cursor")
    start = ids.index(params["cursor"]) + 1 if "cursor" in params else 0
    page, more = items[start : start + int(limit)], start + int(limit) < len(items)
    return {"object": "list", "data": page, "hasMore": more, "nextCursor": page[-1]["id"] if more else None}


class Agent:
    def __init__(self, closing):
        self.seconds = 0.05
        """How long a run takes."""
        self.hold = False
        """A run ends only through `finish`."""
        self.ending = {}
        """Arguments of `finish` for runs that end by themselves."""
        self.break_after = None
        """The stream of a create is cut after this many events. With 0, no create gets a reply."""
        self.retains = True
        """False is zero data retention: no replay, and no later read of the output."""
        self.runs, self.events = {}, {}
        self._closing, self._lock, self._numbers = closing, threading.RLock(), count(1)

    def fill(self, schema):
        """A value that fits a JSON schema."""
        if schema.get("type") == "array":
            return [self.fill(schema.get("items", {}))]
        if "properties" in schema:
            return {name: self.fill(inner) for name, inner in schema["properties"].items()}
        return {"number": 7, "integer": 7, "boolean": True}.get(schema.get("type"), "a finding")

    def emit(self, run_id, name, data):
        with self._lock:
            events = self.events[run_id]
            event = {"event": f"agent_run.{name}", "data": data, "createdAt": now()}
            events.append({"id": str(len(events) + 1), **event})

    def finish(self, run_id, status="completed", stop_reason=None, text=None):
        with self._lock:
            if (run := self.runs.get(run_id)) is None or run["status"] in ENDS:
                return
            usual = {"completed": "schema_satisfied", "failed": "error", "cancelled": "cancelled"}[status]
            run |= {"status": status, "stopReason": stop_reason or usual, "completedAt": now()}
            asked, data = run["request"], {"id": run_id, "status": status}
            if status == "completed":
                self.emit(run_id, "source.added", {"source": {"url": SOURCE["url"], "callId": "c1"}})
                price = PRICES[asked.get("effort", "auto")]
                run["output"] = {
                    "text": f"Findings on {asked['query']}." if text is None else text,
                    "structured": self.fill(asked["outputSchema"]) if "outputSchema" in asked else None,
                    "grounding": [{"field": "text", "citations": [SOURCE], "confidence": "high"}],
                }
                run["usage"] = run["usage"] | {"agentComputeUnits": 1.5, "searches": 4}
                run["costDollars"] = run["costDollars"] | {"total": price, "agentCompute": price}
                data = dict(run)
            elif status == "failed":
                error = {"type": "SERVER_ERROR", "code": "TIMEOUT", "message": "The run took too long."}
                run["error"] = data["error"] = error
            self.emit(run_id, status, data)
            if not self.retains:
                run["output"] = {"text": "", "structured": None, "grounding": []}

    def route(self, seen):
        need(not seen.path.startswith("/research"), "Gone", 410)
        match = re.fullmatch(r"/agent/runs(?:/([\w.:-]{1,200})(?:/(cancel|stop|events))?)?", seen.path)
        need(match, "Not found", 404)
        run_id, streaming = match[1], "text/event-stream" in seen.headers.get("Accept", "")
        with self._lock:
            if run_id is None and seen.method == "POST":
                return self._create(seen.json, streaming)
            if run_id is None:
                return Reply(listing(list(self.runs.values())[::-1], seen.params))
            need(run_id in self.runs, "Run not found", 404, "RUN_NOT_FOUND")
            return self._about(run_id, (seen.method, match[2]), seen, streaming)

    def _about(self, run_id, call, seen, streaming):
        if call == ("DELETE", None):
            del self.runs[run_id]
            return {"id": run_id, "object": "agent_run.deleted", "deleted": True}
        if call == ("GET", "events"):
            need(self.retains, "Events are not kept for this team")
            events = self.events[run_id]
            if not streaming:
                return Reply(listing(events, seen.params))
            after = int(seen.headers.get("Last-Event-ID", 0))
            return Reply("".join(map(frame, events[after:])), type="text/event-stream")
        if call == ("POST", "cancel"):
            self.finish(run_id, "cancelled")
        elif call == ("POST", "stop"):
            need(self.runs[run_id]["request"].get("effort") == "ultra", "Only ultra runs can be stopped")
            self.finish(run_id, stop_reason="stopped")
        else:
            need(call == ("GET", None), "Not found", 404)
        return Reply(self.runs[run_id])

    def _check(self, body):
        need(body.keys() <= FIELDS, f"Unknown fields: {sorted(body.keys() - FIELDS)}")
        need(isinstance(body.get("query"), str) and body["query"].strip(), "query is required")
        need((effort := body.get("effort", "auto")) in PRICES, "unknown effort")
        need(isinstance(body.get("outputSchema", {}), dict), "bad schema", 400, "INVALID_OUTPUT_SCHEMA")
        need(
            all(isinstance(text, str) for text in body.get("metadata", {}).values()), "metadata holds strings"
        )
        for name, rows in body.get("input", {}).items():
            objects = isinstance(rows, list) and all(isinstance(row, dict) for row in rows)
            need(
                name in ("data", "exclusion") and objects, "input takes data and exclusion, lists of objects"
            )
        sources = body.get("dataSources", [])
        need(len(sources) <= 5 and all(isinstance(each, dict) for each in sources), "bad dataSources")
        if budget := body.get("budget"):
            need(effort in ("auto", "ultra"), "budget is refused with a fixed effort")
            need(1 <= budget.get("maxCostDollars", 1) <= 100, "maxCostDollars must be from 1 to 100")
            if "maxDurationSeconds" in budget:
                need(effort == "ultra" and 300 <= budget["maxDurationSeconds"] <= 10800, "bad duration")
        if previous := body.get("previousRunId"):
            need(previous in self.runs, "Previous run not found", 404, "PREVIOUS_RUN_NOT_FOUND")
            completed = self.runs[previous]["status"] == "completed"
            need(completed, "The previous run is not completed", 400, "PREVIOUS_RUN_NOT_COMPLETED")
        active = sum(run["status"] not in ENDS for run in self.runs.values())
        need(active < 50, "Too many active runs", 429, "CONCURRENCY_LIMIT_REACHED")

    def _create(self, body, streaming):
        self._check(body)
        run_id = f"agent_run_{next(self._numbers):04}"
        queued = {
            "id": run_id,
            "object": "agent_run",
            "status": "queued",
            "stopReason": None,
            "createdAt": now(),
            "completedAt": None,
            "request": body,
            "output": {"text": "", "structured": None, "grounding": []},
            "usage": dict.fromkeys(("agentComputeUnits", "searches", "emails", "phoneNumbers"), 0),
            "costDollars": dict.fromkeys(("total", "agentCompute", "search", "emails", "phoneNumbers"), 0),
        }
        self.runs[run_id], self.events[run_id] = queued | {"status": "running"}, []
        self.emit(run_id, "created", {name: queued[name] for name in ("id", "status", "createdAt")})
        self.emit(run_id, "started", {"id": run_id, "status": "running"})
        self.emit(run_id, "search_trace", {"text": f"Searching for {body['query']}", "tool": "search"})
        if not self.hold:
            timer = threading.Timer(self.seconds, self.finish, [run_id], self.ending)
            timer.daemon = True
            timer.start()
        if self.break_after == 0:
            raise ConnectionError
        return Reply(self._live(run_id), type="text/event-stream") if streaming else queued

    def _live(self, run_id):
        events = self.events[run_id]
        yield ": keep-alive\n\n"
        for sent in count():
            if sent == self.break_after:
                raise ConnectionError
            while sent == len(events):
                if self._closing.wait(0.01):
                    raise ConnectionError
            yield frame(events[sent])
            if events[sent]["event"].removeprefix("agent_run.") in ENDS:
                return

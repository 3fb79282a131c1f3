"""OpenAI's web search tool, with a key or a Codex login. https://platform.openai.com/docs/guides/tools-web-search"""

import re
from typing import Any

from msgspec.structs import replace

from ..model.search import Query
from ..net.messages import Request, Response
from .models import chat
from .refusals import refusal
from .replies import (
    dig,
    events,
    hits,
    loose_json,
    malformed,
    number_at,
    rows,
    text_at,
    without_blanks,
)
from .spec import DOMAINS, Context, Endpoint, Exchange, Found, Provider, Signal

_MODEL = "gpt-6-luna"


def _wait(reply: Response) -> float | None:
    milliseconds = reply.headers.get("retry-after-ms", "")
    return (
        float(milliseconds) / 1000
        if milliseconds.isdecimal()
        else number_at(loose_json(reply.text), "error.resets_in_seconds")
    )


_SPENT = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_not_active",
    "spend_limit_exceeded",
    "usage_limit_reached",
)
ENDPOINT = replace(
    chat.ENDPOINT,
    overrides=(("openaiResponsesUrl",),),
    signals={
        **dict.fromkeys(_SPENT, Signal.CREDIT),
        "rate_limit_exceeded": Signal.RATE,
        "server_error": Signal.BUSY,
    },
    wait=_wait,
)


def search(query: Query, context: Context) -> Exchange[Found]:
    filters = without_blanks(allowed_domains=query.include_domains, blocked_domains=query.exclude_domains)
    request = {
        "model": query.options.get("model") or context.settings.get("openaiSearchModel", _MODEL),
        "instructions": f"Search the web and answer briefly, citing up to {query.count} sources.",
        "input": [{"role": "user", "content": [{"type": "input_text", "text": query.text}]}],
        "tools": [
            without_blanks(
                type="web_search",
                filters=filters,
                search_context_size=query.options.get("search_context_size"),
            )
        ],
        "tool_choice": "required",  # Or the model may answer from memory.
        "include": ["web_search_call.action.sources", "web_search_call.results"],
        "store": False,
    }
    if login := context.login:
        headers = {"Authorization": f"Bearer {login['token']}", "chatgpt-account-id": login["account"]}
        reply = yield Request("POST", "/responses", headers, json=request | {"stream": True})
    else:
        reply = yield Request("POST", "/responses", json=request)
    return _read(_response(reply, CODEX.endpoint if login else ENDPOINT), query.count)


def _response(reply: Response, endpoint: Endpoint) -> dict[str, Any]:
    """The finished response, from plain JSON or from a stream."""
    items = []
    for event in events(reply):
        kind, response = event.get("type"), event.get("response", event)
        if kind == "response.output_item.done":
            items.append(event["item"])
        elif kind in ("error", "response.failed") or response.get("status") == "failed":
            raise refusal(endpoint, reply, response)
        elif kind in ("response.completed", "response.done", "response.incomplete"):
            return {**response, "output": response.get("output") or items}
        elif "output" in event:
            return dict(event)
    raise malformed("no finished response")


def _read(response: dict[str, Any], count: int) -> Found:
    output = rows(response, "output")
    parts = [part for item in output if item.get("type") == "message" for part in item.get("content") or []]
    calls = [item for item in output if item.get("type") == "web_search_call"]
    text = "\n".join(part["text"] for part in parts if part.get("text"))
    if not (text or calls):
        raise malformed(text_at(parts, "0.refusal") or "the model neither searched nor answered")
    cited = [note for part in parts for note in part.get("annotations") or []]
    seen = [
        row for call in calls for field in ("results", "action.sources") for row in dig(call, field) or []
    ]
    pages: dict[str, dict[str, Any]] = {}
    for row in cited + seen:
        if url := _unmarked(row.get("url") or ""):
            pages[url] = without_blanks(**row) | pages.get(url, {}) | {"url": url}
    every_cited = len({_unmarked(note["url"]) for note in cited if note.get("url")})
    notes = ["the answer was cut short"] if response.get("status") == "incomplete" else []
    notes += [] if calls or pages else ["the model did not search"]
    return Found(hits(list(pages.values())[: max(count, every_cited)]), _unmarked(text) or None, notes=notes)


def _unmarked(text: str) -> str:
    return re.sub(r"(?<=[?&])utm_source=openai&|[?&]utm_source=openai\b", "", text)


PROVIDER = Provider(
    endpoint=ENDPOINT,
    search=search,
    answer=search,
    native=DOMAINS,
    answer_native=DOMAINS,
    one_domain_list=True,
    options={"model", "search_context_size"},
    answer_options={"model", "search_context_size"},
    settings={"openaiSearchModel": ()},
    model=True,
    patience=20,
    sdk="openai",
)
CODEX: Provider = replace(
    PROVIDER,
    endpoint=replace(
        ENDPOINT,
        base_url="https://chatgpt.com/backend-api/codex",
        overrides=(("codexBaseUrl", "CODEX_BASE_URL"),),
        key=None,
        headers={
            "Accept": "text/event-stream",
            "OpenAI-Beta": "responses=experimental",
            "originator": "webpith",
        },
        advice={401: "The Codex login has expired. Run: codex login"},
    ),
    login="codex",
    sdk=None,
)

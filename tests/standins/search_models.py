"""The wire formats of the providers where a language model searches and answers."""

import json

from tests.standins.search_server import Wire, listing
from tests.support.server import Reply

ANSWER = "Wait, then try again."


def openai_response(values, pages):
    marked = [f"{page.url}{'&' if '?' in page.url else '?'}utm_source=openai" for page in pages]
    citations = [
        {"type": "url_citation", "url": url, "title": page.title, "start_index": 0, "end_index": 4}
        for url, page in zip(marked[:1], pages, strict=False)
    ]
    call = {
        "type": "web_search_call",
        "id": "ws_1",
        "status": "completed",
        "action": {"type": "search", "sources": [{"type": "url", "url": url} for url in marked]},
        "results": [
            {"type": "text_result", "url": p.url, "title": p.title, "snippet": p.text} for p in pages
        ],
    }
    message = {
        "type": "message",
        "content": [{"type": "output_text", "text": ANSWER, "annotations": citations}],
    }
    output = [call, message] if pages else [call]
    if not values.get("stream"):
        return {"id": "resp_1", "object": "response", "status": "completed", "error": None, "output": output}
    items = [{"type": "response.output_item.done", "item": item} for item in output]
    return stream(*items, {"type": "response.completed", "response": {"status": "completed", "output": []}})


def stream(*events):
    text = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Reply(text, type="text/event-stream")


def openai_error(status, text, code=None):
    return Reply({"error": {"message": text, "type": code or "invalid_request_error", "code": code}}, status)


def web_search_tool(tools):
    return all(
        t["type"] == "web_search" and all(map(listing(100), t.get("filters", {}).values())) for t in tools
    )


OPENAI_FIELDS = {
    "model!": str,
    "input!": object,
    "instructions": str,
    "tools!": web_search_tool,
    "tool_choice": {"required", "auto"},
    "include": listing(5),
    "store": bool,
    "stream": bool,
}
OPENAI = Wire(
    "openai",
    {"POST /v1/responses": (OPENAI_FIELDS, openai_response)},
    openai_error,
    "OPENAI_API_KEY",
    faults={
        "quota": openai_error(429, "You exceeded your current quota", "insufficient_quota"),
        "rate": openai_error(429, "Slow down", "rate_limit_exceeded"),
        "inside": stream({"type": "response.failed", "response": {"status": "failed", "error": None}}),
    },
)
CODEX = Wire(
    "codex",
    {
        "POST /backend-api/codex/responses": (
            OPENAI_FIELDS | {"stream!": {True}, "input!": list},
            openai_response,
        )
    },
    lambda status, text: Reply({"detail": text}, status),
    faults={"quota": Reply({"error": {"type": "usage_limit_reached", "resets_in_seconds": 7000}}, 429)},
    refuses=lambda values, seen: not seen.headers["chatgpt-account-id"] and "no account",
)


def grounded(values, pages):
    support = {
        "segment": {"partIndex": 1, "endIndex": len(ANSWER)},
        "groundingChunkIndices": list(range(len(pages))),
    }
    metadata = {
        "groundingChunks": [{"web": {"uri": page.url, "title": page.title}} for page in pages],
        "groundingSupports": [support],
        "webSearchQueries": ["how to retry"],
    }
    parts = [{"text": "Let me think.", "thought": True}, {"text": ANSWER}]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return {"candidates": [candidate | ({"groundingMetadata": metadata} if pages else {})]}


def gemini_error(status, text, *details):
    return Reply({"error": {"code": status, "message": text, "status": "FAILED", "details": details}}, status)


def google_search_tool(tools):
    span = tools[0]["googleSearch"].get("timeRangeFilter")
    return not span or (len(span) == 2 and "." not in "".join(span.values()))


GEMINI = Wire(
    "gemini",
    {
        f"POST /{version}/models/gemini-3.8-flash:generateContent": (
            {"contents!": list, "tools!": google_search_tool, "generationConfig": dict},
            grounded,
        )
        for version in ("v1", "v1beta")
    },
    gemini_error,
    "GEMINI_API_KEY",
    "x-goog-api-key",
    faults={
        "key": lambda key: gemini_error(400, "API key not valid. Please pass a valid API key."),
        "quota": gemini_error(429, "Exhausted", {"violations": [{"quotaId": "RequestsPerDayPerModel"}]}),
        "rate": gemini_error(429, "Exhausted", {"retryDelay": "40s"}),
        "inside": Reply({"promptFeedback": {"blockReason": "SAFETY"}}),
    },
)


def gemini_web(server, cookie, text):
    """Answer as Gemini's web app does, to the holder of `cookie`. A number as `text` is an error's code."""

    def app(seen):
        return (
            '<script>{"SNlM0e":"page-token"}</script>' if cookie in seen.headers["Cookie"] else "<p>Sign in"
        )

    def generate(seen):
        if b"at=page-token" not in seen.body or b"f.req=" not in seen.body:
            return Reply("Bad request", 400)
        if isinstance(text, int):
            entries = [["wrb.fr", None, None, None, None, [3, None, [["error", [text]]]]]]
        else:
            entries = [
                ["wrb.fr", None, json.dumps([None] * 4 + [[["id", [part]]]])] for part in (text[:4], text, "")
            ]
        return Reply(f")]}}'\n\n{json.dumps(entries)}", type="application/json")

    server["/app"] = app
    server["/_/BardChatUi/data/assistant.lamda.BardFrontendService/StreamGenerate"] = generate

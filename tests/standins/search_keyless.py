"""The wire formats of the providers that need no key."""

import json
from html import escape
from urllib.parse import quote

from tests.standins.search_server import Wire, listing, problem
from tests.support.server import Reply

SPANS = {"day", "week", "month", "year"}


def searxng_results(values, pages):
    rows = [
        {"url": p.url, "title": p.title, "content": p.text, "publishedDate": p.day, "author": ""}
        for p in pages
    ]
    return {"query": values["q"], "results": rows, "answers": [], "unresponsive_engines": []}


SEARXNG = Wire(
    "searxng",
    {
        "GET /search": (
            {"q!": str, "format!": {"json"}, "time_range": SPANS, "categories": str},
            searxng_results,
        )
    },
    lambda status, text: Reply({"error": text}, status),
    faults={"rate": Reply(b"Too Many Requests", 429, type="text/plain")},
    refuses=lambda values, seen: "text/html" not in seen.headers["Accept"] and "the limiter wants HTML",
)


def duckduckgo_page(values, pages):
    advert = (
        '<div class="result result--ad"><a class="result__a" href="//duckduckgo.com/y.js?u=1">Buy</a></div>'
    )
    results = "".join(
        f'<div class="result"><a class="result__a" href="//duckduckgo.com/l/?'
        f'uddg={quote(p.url, safe="")}&amp;rut=1">'
        f'{escape(p.title or "")}</a><a class="result__snippet"><b>{escape(p.text or "")}</b></a></div>'
        for p in pages
    )
    return f"<html><body>{advert}{results or '<div class=no-results__message>No results</div>'}"


def duckduckgo_news(values, pages):
    return {
        "results": [{"url": p.url, "title": p.title, "excerpt": p.text, "date": 1798761600} for p in pages]
    }


CHALLENGE = '<html><form id="challenge-form"><div class="anomaly-modal__box">Select all ducks</div></form>'
_QUERY = {"q!": lambda text: len(text) < 500, "df": {"d", "w", "m", "y"}}
DUCKDUCKGO = Wire(
    "duckduckgo",
    {
        "GET /html/": (_QUERY, duckduckgo_page),
        "GET /": (_QUERY, lambda values, pages: '<script>vqd="4-123"</script>'),
        "GET /news.js": (_QUERY | {"o!": {"json"}, "l": str, "vqd!": {"4-123"}}, duckduckgo_news),
    },
    lambda status, text: Reply(f"<html>{text}", status),
    faults={"inside": Reply(CHALLENGE)},
)


def tool_reply(text, **more):
    message = {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": text}], **more}}
    return Reply(f"event: message\ndata: {json.dumps(message)}\n\n", type="text/event-stream")


def hosted(provider, tools, **faults):
    """A hosted MCP server. `tools` maps a name to its arguments and its function."""

    def call(values, pages):
        if (name := values["params.name"]) not in tools:
            return tool_reply(f"MCP error -32602: Tool {name} not found", isError=True)
        given = {k.removeprefix("params.arguments."): v for k, v in values.items() if ".arguments." in k}
        fields, build = tools[name]
        return tool_reply(wrong, isError=True) if (wrong := problem(fields, given)) else build(pages)

    def refuses(values, seen):
        if "advanced" in values["params.name"] and seen.params.get("tools") != values["params.name"]:
            return "Tool not found"
        return "text/event-stream" not in seen.headers["Accept"] and "Not acceptable"

    return Wire(
        provider,
        {
            "POST /mcp": (
                {"jsonrpc!": {"2.0"}, "id!": int, "method!": {"tools/call"}, "params.*": object},
                call,
            )
        },
        lambda status, text: Reply(
            {"jsonrpc": "2.0", "error": {"code": -32000, "message": text}, "id": None}, status
        ),
        faults={"inside": tool_reply("Something broke", isError=True), **faults},
        refuses=refuses,
    )


def exa_json(pages):
    rows = [{"url": p.url, "title": p.title, "highlights": [p.text], "publishedDate": p.day} for p in pages]
    return tool_reply(json.dumps({"requestId": "r", "results": rows}))


def exa_blocks(pages):
    blocks = [
        f"Title: {p.title}\nURL: {p.url}\nPublished: {p.day or 'N/A'}\nAuthor: N/A\nHighlights:\n{p.text}"
        for p in pages
    ]
    return tool_reply("\n\n---\n\n".join(blocks) or "No search results found. Try another query.")


_EXA_BASIC = {"web_search_exa": ({"query!": str, "numResults": int, "objective!": str}, exa_blocks)}
_EXA_ADVANCED = {
    "query!": str,
    **dict.fromkeys(("numResults", "highlightsMaxCharacters", "textMaxCharacters"), int),
    **dict.fromkeys(("includeDomains", "excludeDomains"), listing(1200)),
    **dict.fromkeys(("startPublishedDate", "endPublishedDate", "category"), str),
    "enableHighlights": bool,
}
EXA = hosted(
    "exa",
    {"web_search_advanced_exa": (_EXA_ADVANCED, exa_json), **_EXA_BASIC},
    quota=tool_reply("You have hit the free MCP rate limit.", _meta={"ai.exa/rateLimited": True}),
)
EXA_BASIC_ONLY = hosted("exa", _EXA_BASIC)


def parallel_results(values, pages):
    rows = [{"url": p.url, "title": p.title, "excerpts": [p.text], "publish_date": p.day} for p in pages]
    return {"search_id": "s", "session_id": "s", "results": rows}


PARALLEL = hosted(
    "parallel",
    {
        "web_search": (
            {"objective!": str, "search_queries!": listing(5)},
            lambda pages: tool_reply("", structuredContent=parallel_results({}, pages)),
        )
    },
    quota=tool_reply("Free rate limit exceeded", isError=True),
)

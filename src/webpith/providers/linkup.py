"""Linkup's search and sourced answers. https://docs.linkup.so"""

from typing import Any

from ..model.search import Query
from ..net.messages import Request
from .registry import KEYS
from .replies import decode, dig, hits, rows, text_at, without_blanks
from .spec import DATES, DOMAINS, Context, Endpoint, Exchange, Found, Provider, Signal


def _depth(query: Query, context: Context) -> str:
    return str(query.options.get("depth") or context.settings.get("linkupDepth", "fast")).lower()


def _ask(query: Query, context: Context, **output: object) -> Exchange[dict[str, Any]]:
    request = without_blanks(
        q=query.text,
        depth=_depth(query, context),
        maxResults=query.count,
        includeDomains=query.include_domains,
        excludeDomains=query.exclude_domains,
        fromDate=query.start_date,
        toDate=query.end_date,
        **output,
    )
    return decode((yield Request("POST", "/v1/search", json=request)), dict)


def search(query: Query, context: Context) -> Exchange[Found]:
    body = yield from _ask(query, context, outputType="searchResults")
    pages = [row for row in rows(body, "results") if dig(row, "type") != "image"]
    return Found(hits(pages, title="name", snippet="content"))


def answer(query: Query, context: Context) -> Exchange[Found]:
    body = yield from _ask(query, context, outputType="sourcedAnswer", includeInlineCitations=True)
    return Found(hits(rows(body, "sources", proof="answer"), title="name"), text_at(body, "answer"))


PROVIDER = Provider(
    endpoint=Endpoint(
        name="linkup",
        base_url="https://api.linkup.so",
        key=KEYS["linkup"],
        signals={
            "SEARCH_QUERY_NO_RESULT": Signal.EMPTY,
            "INSUFFICIENT_FUNDS_CREDITS": Signal.CREDIT,
            "EXCEED_BUDGET_LIMIT": Signal.CREDIT,
        },
    ),
    search=search,
    answer=answer,
    native=DOMAINS | DATES,
    answer_native=DOMAINS | DATES,
    options={"depth"},
    answer_options={"depth"},
    settings={"linkupDepth": ()},
    slow=lambda query, context: 90 if _depth(query, context) == "deep" else None,
    verbatim=True,
    sdk="linkup-sdk",
)

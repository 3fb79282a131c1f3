"""Tavily, with a key or without. https://docs.tavily.com"""

from msgspec.structs import replace

from ..model.search import Query
from ..net.messages import Request
from .registry import KEYS
from .replies import decode, hits, loose_json, number_at, rows, text_at, without_blanks
from .spec import EVERY_FILTER, Context, Endpoint, Exchange, Found, Pace, Provider, Signal


def search(query: Query, context: Context) -> Exchange[Found]:
    request = without_blanks(
        query=query.text,
        max_results=query.count,
        topic="news" if query.news else None,
        time_range=query.recency,
        start_date=query.start_date,
        end_date=query.end_date,
        include_domains=query.include_domains,
        exclude_domains=query.exclude_domains,
    )
    body = decode((yield Request("POST", "/search", json=request | query.options)), dict)
    found = hits(rows(body, "results"), snippet="content", text="raw_content", published="published_date")
    return Found(found, text_at(body, "answer"))


def answer(query: Query, context: Context) -> Exchange[Found]:
    found = yield from search(replace(query, options={"include_answer": True, **query.options}), context)
    return replace(found, notes=["tavily does not say which source supports what"])


_OPTIONS = {"search_depth", "topic", "include_answer", "include_raw_content", "country"}
PROVIDER = Provider(
    endpoint=Endpoint(
        name="tavily",
        base_url="https://api.tavily.com",
        key=KEYS["tavily"],
        signals={432: Signal.CREDIT, 433: Signal.CREDIT},
    ),
    search=search,
    answer=answer,
    native=EVERY_FILTER,
    answer_native=EVERY_FILTER,
    max_count=20,
    max_domains=150,
    options=_OPTIONS,
    answer_options=_OPTIONS,
    sdk="tavily-python",
)
KEYLESS = replace(
    PROVIDER,
    endpoint=replace(
        PROVIDER.endpoint,
        key=None,
        headers={"X-Tavily-Access-Mode": "keyless", "X-Client-Source": "webpith"},
        # The free tier's refusal is known by its shape, under any status.
        signals={
            "retry_after_seconds": Signal.RATE,
            "next_actions": Signal.RATE,
            **PROVIDER.endpoint.signals,
        },
        wait=lambda reply: number_at(loose_json(reply.text), "error.retry_after_seconds"),
        upgrade="TAVILY_API_KEY",
    ),
    answer=None,  # With no key, an answer is made of quotations.
    pace=Pace(1.25),
)

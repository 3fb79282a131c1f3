"""Perplexity's Search API, and its Responses API for answers. https://docs.perplexity.ai"""

import re
from typing import Any

from ..model.search import Query
from ..net.messages import Request
from .refusals import refusal
from .registry import KEYS
from .replies import decode, hits, number_at, rows, without_blanks
from .spec import DATES, DOMAINS, Context, Endpoint, Exchange, Filter, Found, Provider

ENDPOINT = Endpoint(name="perplexity", base_url="https://api.perplexity.ai", key=KEYS["perplexity"])


def _filters(query: Query) -> dict[str, Any]:
    return without_blanks(
        search_domain_filter=[*query.include_domains, *(f"-{domain}" for domain in query.exclude_domains)],
        search_recency_filter=query.recency,
        search_after_date_filter=query.start_date and f"{query.start_date:%m/%d/%Y}",
        search_before_date_filter=query.end_date and f"{query.end_date:%m/%d/%Y}",
    )


def search(query: Query, context: Context) -> Exchange[Found]:
    request = {"query": query.text, "max_results": query.count, **_filters(query), **query.options}
    body = decode((yield Request("POST", "/search", json=request)), dict)
    return Found(hits(rows(body, "results"), published="date"), cost=number_at(body, "usage.cost.total_cost"))


def answer(query: Query, context: Context) -> Exchange[Found]:
    tool = without_blanks(type="web_search", filters=_filters(query))
    request = {"input": query.text, "model": "perplexity/sonar", "tools": [tool], **query.options}
    reply = yield Request("POST", "/v1/responses", json=request)
    body = decode(reply, dict)
    if body.get("status") == "failed":
        raise refusal(ENDPOINT, reply, body)
    output = rows(body, "output")
    parts = [part for item in output if item.get("type") == "message" for part in item.get("content") or []]
    results = [
        row for item in output if item.get("type") == "search_results" for row in item.get("results") or []
    ]
    # The text cites a result by its id, which need not be its place in the list.
    places = {str(row.get("id", place)): place for place, row in enumerate(results, 1)}
    text = "".join(part.get("text") or "" for part in parts)
    text = re.sub(
        r"\[(?:web:)?(\d+)\]", lambda mark: f"[{places[mark[1]]}]" if mark[1] in places else mark[0], text
    )
    cited = [note for part in parts for note in part.get("annotations") or [] if note.get("url")]
    known = {row.get("url") for row in results}
    sources = hits(results + [note for note in cited if note["url"] not in known], published="date")
    notes = ["the answer was cut short"] if body.get("status") == "incomplete" else []
    return Found(sources, text, cost=number_at(body, "usage.cost.total_cost"), notes=notes)


_FILTERS = DOMAINS | DATES | {Filter.RECENCY}
PROVIDER = Provider(
    endpoint=ENDPOINT,
    search=search,
    answer=answer,
    native=_FILTERS,
    answer_native=_FILTERS,
    one_domain_list=True,
    max_count=20,
    max_domains=20,
    options={"search_type", "search_context_size", "country"},
    answer_options={"model", "instructions"},
    verbatim=True,
    sdk="perplexityai",
)

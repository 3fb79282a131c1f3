"""Querit search. https://www.querit.ai"""

from ..model.search import Query
from ..net.messages import Request
from .params import date_span
from .registry import KEYS
from .replies import decode, hits, rows, without_blanks
from .spec import DATES, DOMAINS, Context, Endpoint, Exchange, Filter, Found, Provider, Signal


def search(query: Query, context: Context) -> Exchange[Found]:
    filters = without_blanks(
        sites=without_blanks(include=query.include_domains, exclude=query.exclude_domains),
        timeRange=without_blanks(date=f"{query.recency[0]}1" if query.recency else date_span(query, "to")),
    )
    reply = yield Request(
        "POST", "/v1/search", json=without_blanks(query=query.text, count=query.count, filters=filters)
    )
    found = rows(decode(reply, dict), "results.result", proof=("search_id", "error_code"))
    return Found(hits(found, published=("page_time", "page_age")))


PROVIDER = Provider(
    endpoint=Endpoint(
        name="querit",
        base_url="https://api.querit.ai",
        key=KEYS["querit"],
        status_field="error_code",
        signals={"quota": Signal.CREDIT},
    ),
    search=search,
    native=DOMAINS | DATES | {Filter.RECENCY},
    sdk="querit",
)

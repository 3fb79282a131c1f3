"""Brave web and news search. https://api-dashboard.search.brave.com/documentation"""

import re

from ..model.search import Query
from ..net.messages import Request, Response
from .params import date_span
from .registry import KEYS
from .replies import decode, hits, rows, without_blanks
from .spec import DATES, DOMAINS, Context, Endpoint, Exchange, Filter, Found, Provider, Signal


def search(query: Query, context: Context) -> Exchange[Found]:
    params = without_blanks(
        q=query.text,
        count=min(query.count, 50 if query.news else 20),
        freshness=f"p{query.recency[0]}" if query.recency else date_span(query, "to"),
        **query.options,
    )
    if query.news:
        body = decode((yield Request("GET", "/news/search", params=params)), dict)
    else:
        params |= {"result_filter": "web", "text_decorations": False}
        body = decode((yield Request("GET", "/web/search", params=params)), dict)
    found = rows(body, "results" if query.news else "web.results", proof=("query", "type"))
    notes = ["brave gives at most 20 web results"] if params["count"] < query.count else []
    return Found(hits(found, snippet=("description", "extra_snippets"), published="page_age"), notes=notes)


def _reset(reply: Response) -> float | None:
    """The wait of the longest window that is used up. Prepaid plans list a window with a limit of 0."""
    lists = (
        re.findall(r"\d{1,9}", reply.headers.get(f"x-ratelimit-{name}", ""))
        for name in ("limit", "remaining", "reset")
    )
    windows = zip(*lists, strict=False)
    return max((float(reset) for limit, left, reset in windows if int(limit) and not int(left)), default=None)


PROVIDER = Provider(
    endpoint=Endpoint(
        name="brave",
        base_url="https://api.search.brave.com/res/v1",
        key=KEYS["brave"],
        key_header="X-Subscription-Token",
        signals={
            "SUBSCRIPTION_TOKEN_INVALID": Signal.KEY,
            "QUOTA_LIMITED": Signal.CREDIT,
            "RATE_LIMITED": Signal.RATE,
        },
        wait=_reset,
    ),
    search=search,
    native=DATES | {Filter.RECENCY, Filter.NEWS},
    operators=DOMAINS,
    site_forms=("{}", "NOT {}"),
    max_count=50,
    max_characters=400,
    max_words=50,
    options={"country", "search_lang", "safesearch"},
)

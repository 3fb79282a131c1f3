"""Search1API. https://www.search1api.com/docs"""

from ..model.search import Query
from ..net.messages import Request
from .registry import KEYS
from .replies import decode, hits, rows, without_blanks
from .spec import DOMAINS, Context, Endpoint, Exchange, Filter, Found, Provider, Signal


def search(query: Query, context: Context) -> Exchange[Found]:
    body = without_blanks(
        query=query.text,
        max_results=query.count,
        include_sites=query.include_domains,
        exclude_sites=query.exclude_domains,
        time_range=query.recency,
        crawl_results=0,  # Each page that it reads is billed.
    )
    reply = yield Request("POST", "/news" if query.news else "/search", json=body | query.options)
    return Found(
        hits(rows(decode(reply, dict), "results"), url="link", text="content", published="published_date")
    )


PROVIDER = Provider(
    endpoint=Endpoint(
        name="search1api",
        base_url="https://api.search1api.com",
        key=KEYS["search1api"],
        # It may report an empty result as 404, but so does a wrong address: only the words tell.
        signals={"no results": Signal.EMPTY, "no search results": Signal.EMPTY},
    ),
    search=search,
    native=DOMAINS | {Filter.RECENCY, Filter.NEWS},
    max_count=50,
    options={"search_service", "language", "crawl_results"},
    sdk="search1api",
)

"""Bocha web search. https://open.bochaai.com"""

from ..model.search import Query
from ..net.messages import Request
from .params import date_span
from .registry import KEYS
from .replies import decode, hits, rows, without_blanks
from .spec import DATES, DOMAINS, Context, Endpoint, Exchange, Filter, Found, Provider, Signal


def search(query: Query, context: Context) -> Exchange[Found]:
    request = without_blanks(
        query=query.text,
        count=query.count,
        summary=True,  # A longer excerpt of the page.
        freshness=f"one{query.recency.title()}" if query.recency else date_span(query, ".."),
        include="|".join(query.include_domains),
        exclude="|".join(query.exclude_domains),
    )
    body = decode((yield Request("POST", "/v1/web-search", json=request)), dict)
    found = hits(
        rows(body, "data.webPages.value", proof="data"),
        title="name",
        snippet=("summary", "snippet"),
        published=("datePublished", "dateLastCrawled"),
    )
    for hit in found:  # `dateLastCrawled` is the time of publication, and is Beijing's despite its Z.
        hit.published = hit.published and hit.published.replace("Z", "+08:00")
    return Found(found)


PROVIDER = Provider(
    endpoint=Endpoint(
        name="bocha",
        base_url="https://api.bochaai.com",
        key=KEYS["bocha"],
        status_field="code",
        signals={"enough money": Signal.CREDIT, "package quota": Signal.CREDIT},
    ),
    search=search,
    native=DOMAINS | DATES | {Filter.RECENCY},
    recheck_dates=True,  # Its reference does not list date ranges.
    max_count=50,
    max_domains=20,
)

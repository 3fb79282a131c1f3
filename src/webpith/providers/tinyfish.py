"""TinyFish search. https://docs.tinyfish.ai"""

from ..model.search import Query
from ..net.messages import Request
from .params import paged
from .registry import KEYS
from .replies import hits, rows, without_blanks
from .spec import EVERY_FILTER, Context, Endpoint, Exchange, Found, Provider, Signal

_MINUTES = {"day": 1440, "week": 10_080, "month": 44_640, "year": 525_600}


def search(query: Query, context: Context) -> Exchange[Found]:
    params = without_blanks(
        query=query.text,
        include_domains=",".join(query.include_domains),
        exclude_domains=",".join(query.exclude_domains),
        recency_minutes=_MINUTES.get(query.recency or ""),
        after_date=query.start_date,
        before_date=query.end_date,
        domain_type="news" if query.news else None,
    )
    return paged(
        query,
        lambda page: Request("GET", "/", params=params | query.options | without_blanks(page=page or None)),
        lambda body: hits(rows(body, "results"), published="date", author="authors.0"),
    )


PROVIDER = Provider(
    endpoint=Endpoint(
        name="tinyfish",
        base_url="https://api.search.tinyfish.ai",
        key=KEYS["tinyfish"],
        key_header="X-API-Key",
        signals={"free_allowance_exhausted": Signal.CREDIT},
    ),
    search=search,
    native=EVERY_FILTER,
    max_count=30,
    options={"domain_type", "location", "language", "purpose"},
    sdk="tinyfish",
)

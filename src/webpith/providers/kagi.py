"""Kagi's search API, version 1. https://help.kagi.com/kagi/api/search.html"""

from datetime import date, timedelta

from ..model.search import Query
from ..net.messages import Request
from .registry import KEYS
from .replies import decode, hits, malformed, rows, without_blanks
from .spec import EVERY_FILTER, Context, Endpoint, Exchange, Found, Provider, Signal


def search(query: Query, context: Context) -> Exchange[Found]:
    year = query.recency == "year"  # The one span that a lens cannot name.
    request = without_blanks(
        query=query.text,
        limit=query.count,
        workflow="news" if query.news else None,
        filters=without_blanks(
            after=date.today() - timedelta(366) if year else query.start_date, before=query.end_date
        ),
        lens=without_blanks(
            sites_included=query.include_domains,
            sites_excluded=query.exclude_domains,
            time_relative=None if year else query.recency,
        ),
    )
    body = decode((yield Request("POST", "/api/v1/search", json=request)), dict)
    if body.get("data") and not isinstance(body["data"], dict):
        raise malformed("`data` is not an object")
    return Found(
        hits(rows(body, "data.news" if query.news else "data.search", proof="data"), published="time")
    )


PROVIDER = Provider(
    endpoint=Endpoint(
        name="kagi",
        base_url="https://kagi.com",
        key=KEYS["kagi"],
        signals={"quota": Signal.CREDIT},
        advice={403: "Allow this IP address for the key, in Kagi's API settings."},
    ),
    search=search,
    native=EVERY_FILTER,
    max_count=1024,
)

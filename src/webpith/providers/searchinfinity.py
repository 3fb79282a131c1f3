"""Searchinfinity, BytePlus's web search."""

from ..model.search import Query
from ..net.messages import Request
from .params import date_span
from .refusals import refusal
from .registry import KEYS
from .replies import decode, dig, hits, rows, without_blanks
from .spec import DATES, DOMAINS, Context, Endpoint, Exchange, Filter, Found, Pace, Provider, Signal

ENDPOINT = Endpoint(
    name="searchinfinity",
    base_url="https://torchlight.byteintlapi.com",
    key=KEYS["searchinfinity"],
    status_field="ResponseMetadata.Error.CodeN",
    signals={
        "invalid_api_key": Signal.KEY,
        "not enabled": Signal.REQUEST,  # Shares its code with spent quota.
        700901: Signal.KEY,
        700429: Signal.RATE,
        10400: Signal.REQUEST,
        10403: Signal.CREDIT,
        10500: Signal.BUSY,
    },
)


def search(query: Query, context: Context) -> Exchange[Found]:
    filters = without_blanks(
        Sites="|".join(query.include_domains),
        BlockHosts="|".join(query.exclude_domains),
        TimeRange=f"One{query.recency.title()}" if query.recency else date_span(query, ".."),
    )
    request = without_blanks(Query=query.text, Count=query.count, Filter=filters)
    reply = yield Request("POST", "/search_api/web_search", json=request)
    body = decode(reply, dict)
    if dig(body, "ResponseMetadata.Error"):
        raise refusal(ENDPOINT, reply, body)
    found = rows(body, "Result.WebResults", proof="Result")
    return Found(
        hits(found, url="Url", title="Title", snippet="Snippet", summary="Summary", published="PublishTime")
    )


PROVIDER = Provider(
    endpoint=ENDPOINT,
    search=search,
    native=DOMAINS | DATES | {Filter.RECENCY},
    recheck_dates=True,  # The vendor's client and its documentation put TimeRange in different places.
    max_count=20,
    max_domains=5,
    max_characters=400,
    max_words=50,
    pace=Pace(0.2),
)

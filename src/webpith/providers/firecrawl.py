"""Firecrawl's search: hosted, with a key or without, or the user's own. https://docs.firecrawl.dev"""

from msgspec.structs import replace

from ..model.search import Query
from ..net.messages import Request
from .params import google_recency
from .registry import KEYS
from .replies import decode, hits, rows, text_at, without_blanks
from .spec import DOMAINS, Context, Endpoint, Exchange, Filter, Found, Pace, Provider


def search(query: Query, context: Context) -> Exchange[Found]:
    source = "news" if query.news else "web"
    request = without_blanks(
        query=query.text,
        limit=query.count,
        sources=[{"type": source}],
        includeDomains=query.include_domains,
        excludeDomains=query.exclude_domains,
        tbs=google_recency(query),
        **query.options,
    )
    body = decode((yield Request("POST", "/v2/search", json=request)), dict)
    found = (
        body["data"] if isinstance(body.get("data"), list) else rows(body, f"data.{source}", proof="success")
    )
    warning = text_at(body, "warning")
    return Found(
        hits(found, snippet=("description", "snippet"), text="markdown", published="date"),
        notes=[f"firecrawl warns: {warning[:200]}"] if warning else [],
    )


PROVIDER = Provider(
    endpoint=Endpoint(name="firecrawl", base_url="https://api.firecrawl.dev", key=KEYS["firecrawl"]),
    search=search,
    native=DOMAINS | {Filter.RECENCY, Filter.NEWS},
    one_domain_list=True,
    options={"country", "scrapeOptions"},
    slow=lambda query, context: 60 if "scrapeOptions" in query.options else None,
    sdk="firecrawl-py",
)
KEYLESS = replace(
    PROVIDER, endpoint=replace(PROVIDER.endpoint, key=None, upgrade="FIRECRAWL_API_KEY"), pace=Pace(1.25)
)

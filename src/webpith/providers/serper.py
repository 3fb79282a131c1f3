"""Google's results through Serper. https://serper.dev"""

from ..model.search import Query
from ..net.messages import Request
from .params import PAGE_SIZE, google_recency, paged
from .registry import KEYS
from .replies import hits, rows, without_blanks
from .spec import DOMAINS, Context, Endpoint, Exchange, Filter, Found, Provider, Signal


def search(query: Query, context: Context) -> Exchange[Found]:
    # Free accounts are refused operators with more than ten results, so more come a page at a time.
    request = without_blanks(
        q=query.text, num=min(query.count, PAGE_SIZE), tbs=google_recency(query), **query.options
    )
    path, section = ("/news", "news") if query.news else ("/search", "organic")
    return paged(
        query,
        lambda page: Request("POST", path, json=request | ({"page": page + 1} if page else {})),
        lambda body: hits(rows(body, section, proof="searchParameters"), url="link", published="date"),
    )


PROVIDER = Provider(
    endpoint=Endpoint(
        name="serper",
        base_url="https://google.serper.dev",
        key=KEYS["serper"],
        key_header="X-API-KEY",
        signals={"Not enough credits": Signal.CREDIT},
    ),
    search=search,
    native={Filter.RECENCY, Filter.NEWS},
    operators=DOMAINS,
    max_count=30,
    options={"gl", "hl", "location"},
)

"""Jina's search. https://jina.ai/reader"""

from ..model.search import Query
from ..net.messages import Request
from .registry import KEYS
from .replies import decode, hits, rows, without_blanks
from .spec import Context, Endpoint, Exchange, Filter, Found, Provider, Signal


def search(query: Query, context: Context) -> Exchange[Found]:
    params = without_blanks(
        q=query.text, count=query.count, site=list(query.include_domains), type="news" if query.news else None
    )
    # Without this header it reads, and bills, every page.
    reply = yield Request("GET", "/", {"X-Respond-With": "no-content"}, params | query.options)
    body = decode(reply, object)
    found = body if isinstance(body, list) else rows(body, "data")
    return Found(hits(found, snippet="description", text="content", published=("publishedTime", "date")))


PROVIDER = Provider(
    endpoint=Endpoint(
        name="jina",
        base_url="https://s.jina.ai",
        overrides=(("jinaSearchBaseUrl", "JINA_SEARCH_BASE_URL"),),
        key=KEYS["jina"],
        status_field="code",
        signals={"42206": Signal.EMPTY, "InsufficientBalanceError": Signal.CREDIT},
    ),
    search=search,
    native={Filter.INCLUDE, Filter.NEWS},
    operators={Filter.EXCLUDE},
    max_count=20,
    options={"gl", "hl"},
)

"""The user's own SearXNG. https://docs.searxng.org/dev/search_api.html"""

import re

from ..errors import Kind, WebpithError
from ..model.search import Query
from ..net.messages import Request
from .replies import decode, hits, rows, text_at, without_blanks
from .spec import DOMAINS, Context, Endpoint, Exchange, Filter, Found, Provider, Signal

# To the instance these words choose an engine, a language or a timeout, or redirect to another site.
_SYNTAX = re.compile(r"(?<!\S)(?:[!:]|<(?=\d))[^\s\"]+")


def search(query: Query, context: Context) -> Exchange[Found]:
    params = without_blanks(
        q=_SYNTAX.sub(r'"\g<0>"', query.text),
        format="json",
        time_range=query.recency,
        categories="news" if query.news else None,
    )
    own = context.settings.get("searxngHeaders", {})
    if not (isinstance(own, dict) and all(isinstance(value, str) for value in own.values())):
        raise WebpithError('Write searxngHeaders as {"Header-Name": "value"}.', Kind.CONFIG)
    # The instance's limiter refuses an Accept that does not cover HTML.
    reply = yield Request("GET", "/search", {"Accept": "application/json, text/html;q=0.9", **own}, params)
    body = decode(reply, dict)
    found = hits(rows(body, "results"), snippet="content", published="publishedDate", author="author")
    answers = [a if isinstance(a, str) else text_at(a, "answer") for a in body.get("answers") or []]
    answer = "\n".join(filter(None, answers))
    down = [": ".join(map(str, pair)) for pair in body.get("unresponsive_engines") or []]
    if down and not (found or answer):
        raise WebpithError(
            f"Blocked: no results, and its engines did not respond ({', '.join(down)[:300]}). "
            "Retry later, or enable other engines.",
            Kind.BLOCKED,
        )
    return Found(found, answer or None)


PROVIDER = Provider(
    endpoint=Endpoint(
        name="searxng",
        base_url="",
        signals={403: Signal.REQUEST},
        advice={
            403: "JSON output is probably switched off: add json to search.formats in its settings.yml.",
            401: "Put the login of the proxy in front of it in searxngHeaders.",
            429: "Its limiter allows few API calls: add this address to pass_ip in its limiter.toml.",
        },
    ),
    search=search,
    native={Filter.RECENCY, Filter.NEWS},
    operators=DOMAINS,
    settings={"searxngHeaders": ()},
)

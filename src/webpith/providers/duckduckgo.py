"""DuckDuckGo's page for browsers without scripts. There is no official API."""

import re
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urljoin, urlsplit

from ..model.search import Hit, Query
from ..net.guard import under
from ..net.messages import Request, Response
from .refusals import refusal
from .replies import decode, hits, malformed, rows, without_blanks
from .spec import DOMAINS, Context, Endpoint, Exchange, Filter, Found, Pace, Provider, Signal

if TYPE_CHECKING:
    import turbohtml

_HOME = "https://duckduckgo.com"
ENDPOINT = Endpoint(
    name="duckduckgo",
    base_url="https://html.duckduckgo.com",
    other_hosts=(_HOME,),
    headers={"Accept": "text/html, */*;q=0.8"},
    signals={202: Signal.BLOCK},
    upgrade="EXA_API_KEY or another provider's key",
)


def search(query: Query, context: Context) -> Exchange[Found]:
    # A word that starts with ! would redirect to another site.
    text = re.sub(r'(?<!\S)![^\s"]+', r'"\g<0>"', query.text)
    params = without_blanks(q=text, df=query.recency and query.recency[0])
    if query.news:
        return (yield from _news(params))
    page = _parsed((yield Request("GET", "/html/", params=params)))
    found = []
    for result in page.select(".result:not(.result--ad)"):
        link, snippet = result.select_one(".result__a"), result.select_one(".result__snippet")
        if link is not None and (url := _target(link.attr("href") or "")):
            # Markup is kept: the router removes it, and would otherwise decode entities a second time.
            words = "" if snippet is None else snippet.inner_html
            found.append(Hit(url=url, title=link.inner_html, snippet=words))
    if not found and not page.select(".no-results__message, .no-results, .result--no-result"):
        raise malformed("the page has neither results nor a note that there are none")
    return Found(found)


def _news(params: dict[str, str]) -> Exchange[Found]:
    reply = yield Request("GET", f"{_HOME}/", params={"q": params["q"]})
    token = re.search(r"""vqd=["']?([\w-]+)""", reply.text)
    if not token:
        _parsed(reply)
        raise malformed("the page has no search token")
    reply = yield Request(
        "GET", f"{_HOME}/news.js", params=params | {"o": "json", "l": "wt-wt", "vqd": token[1]}
    )
    return Found(hits(rows(decode(reply, dict), "results"), snippet="excerpt", published="date"))


def _parsed(reply: Response) -> "turbohtml.Document":
    import turbohtml

    page = turbohtml.parse(reply.text)
    if page.select("#challenge-form, .anomaly-modal__box"):
        raise refusal(ENDPOINT, reply, {"message": "a bot check"}, signal=Signal.BLOCK)
    return page


def _target(href: str) -> str | None:
    """The page behind a result's link; None for an advert."""
    link = urlsplit(urljoin(_HOME, href))
    if under(link.hostname or "", "duckduckgo.com") and link.path == "/l/":
        link = urlsplit(parse_qs(link.query).get("uddg", [""])[0])
    advert = under(link.hostname or "", "duckduckgo.com") and link.path == "/y.js"
    return None if advert or not href else link.geturl()


PROVIDER = Provider(
    endpoint=ENDPOINT,
    search=search,
    native={Filter.RECENCY, Filter.NEWS},
    operators=DOMAINS,
    max_characters=499,
    # A block hits the whole address, the user's browser too, for up to half an hour.
    pace=Pace(interval=5, most=10, window=600, ban=1800),
)

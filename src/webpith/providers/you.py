"""You.com's search and answers. https://documentation.you.com"""

import re
from typing import Any

from ..model.search import Query
from ..net.messages import Request
from .params import date_span
from .registry import KEYS
from .replies import decode, hits, rows, text_at, without_blanks
from .spec import EVERY_FILTER, Context, Endpoint, Exchange, Filter, Found, Provider

_ANSWER_HOST = "https://api.you.com"


def _request(query: Query) -> dict[str, Any]:
    return without_blanks(
        query=query.text,
        freshness=query.recency or date_span(query, "to"),
        include_domains=query.include_domains,
        exclude_domains=query.exclude_domains,
        **query.options,
    )


def search(query: Query, context: Context) -> Exchange[Found]:
    body = decode((yield Request("POST", "/v1/search", json=_request(query) | {"count": query.count})), dict)
    web, news = (rows(body, f"results.{name}", proof=("results", "metadata")) for name in ("web", "news"))
    # No field asks for news: the vendor adds that section where it sees fit.
    notes = (
        ["news filter not applied: you found no news, so these are web results"]
        if query.news and web and not news
        else []
    )
    found = (news or web) if query.news else (web or news)
    snippet = ("contents.highlights", "snippets", "description")
    return Found(hits(found, snippet=snippet, text="contents.markdown", published="page_age"), notes=notes)


def answer(query: Query, context: Context) -> Exchange[Found]:
    body = decode((yield Request("POST", f"{_ANSWER_HOST}/v1/answer", json=_request(query))), dict)
    sources = hits(rows(body, "citations", proof="answer"), url="source", snippet="excerpts")
    titles = {page.url: page.title for page in hits(rows(body, "results.web", proof="answer"))}
    for source in sources:
        source.title = titles.get(source.url, "")
    text = text_at(body, "answer") or ""
    return Found(
        sources, re.sub(r"\[\[([\d, ]+)\]\]", lambda mark: re.sub(r"[, ]*(\d+)[, ]*", r"[\1]", mark[1]), text)
    )


PROVIDER = Provider(
    endpoint=Endpoint(
        name="you",
        base_url="https://ydc-index.io",
        overrides=(("youBaseUrl", "YDC_BASE_URL"),),
        other_hosts=(_ANSWER_HOST,),
        key=KEYS["you"],
        key_header="X-API-Key",
    ),
    search=search,
    answer=answer,
    native=EVERY_FILTER,
    answer_native=EVERY_FILTER - {Filter.NEWS},
    recheck_dates=True,  # A time word in the query can widen the range that was asked for.
    one_domain_list=True,
    max_domains=500,
    options={"country", "language", "extraction"},
    sdk="youdotcom",
)

"""POST /contents. A page that fails still gives HTTP 200, and has no place among the results."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...errors import Kind
from ...model.contents import Contents, PageStatus
from ...model.search import Hit
from ...net.messages import Request
from ..replies import decode, dig, number_at, rows, text_at
from ..spec import Exchange
from .options import beta_headers, content_options, section
from .service import about, notices, results
from .texts import context_of

MAX_URLS = 100
MAX_URL_LENGTH = 2048

_FAILURES = {
    "CRAWL_NOT_FOUND": (Kind.NOT_FOUND, "Search for the page instead."),
    "CRAWL_TIMEOUT": (Kind.TIMEOUT, "A retry may help."),
    "CRAWL_LIVECRAWL_TIMEOUT": (Kind.TIMEOUT, "Retry with a longer livecrawl timeout."),
    "SOURCE_NOT_AVAILABLE": (Kind.BLOCKED, "Try another source."),
    "UNSUPPORTED_URL": (Kind.UNSUPPORTED, "Try another source."),
    "NO_CONTENT": (Kind.UNREADABLE, "Try another source."),
}
_TAG_OF_STATUS = {404: "CRAWL_NOT_FOUND", 410: "CRAWL_NOT_FOUND"} | dict.fromkeys(
    (401, 402, 403, 451), "SOURCE_NOT_AVAILABLE"
)


def contents(urls: Sequence[str], options: Mapping[str, Any] = {}) -> Exchange[Contents]:
    """A status for every address, in order, and a result for each that worked. The default is whole text."""
    notes: list[str] = []
    wanted = content_options(options, notes)
    context = wanted.pop("context", None)
    if context or not wanted.keys() & {"highlights", "summary"}:
        wanted.setdefault("text", True)
    reply = yield Request("POST", "/contents", beta_headers(wanted), json={"urls": list(urls), **wanted})
    body = decode(reply, dict)
    found = rows(body, "results", proof="statuses")
    told = {text_at(status, "id"): status for status in body.get("statuses") or []}
    failed = {url for url in urls if dig(told.get(url), "status") == "error"}
    made = results(found, listed_highlights="highlights" in wanted)
    pages = _paired([url for url in urls if url not in failed], found, made)
    extra = about(body)
    if context:
        extra["context"] = context_of(list(pages.values()), section("context", context).get("maxCharacters"))
    return Contents(
        results=list(pages.values()),
        statuses=[_status(url, told.get(url), url in pages) for url in urls],
        cost=number_at(body, "costDollars.total"),
        notes=[*notes, *notices(body)],
        extra=extra,
    )


def _paired(urls: list[str], found: list[Any], made: list[Hit]) -> dict[str, Hit]:
    """Each address's result, if it holds anything."""

    def loosely(url: str | None) -> str:
        return (url or "").partition("://")[2].partition("#")[0].removeprefix("www.").rstrip("/")

    named = [
        (text_at(row, name), hit) for name in ("url", "id") for row, hit in zip(found, made, strict=True)
    ]
    exact, loose = dict(named), {loosely(name): hit for name, hit in named}
    pages = {url: exact.get(url) or loose.get(loosely(url)) for url in urls}
    lost = [url for url, hit in pages.items() if hit is None]
    spare = [hit for hit in made if not any(hit is page for page in pages.values())]
    if len(lost) == len(spare) == 1:  # After a redirect, both names may be the new address.
        pages[lost[0]] = spare[0]
    return {url: hit for url, hit in pages.items() if hit and (hit.text or hit.snippet or hit.summary)}


def _status(url: str, told: Any, served: bool) -> PageStatus:
    if served:
        return PageStatus(url=url, status="success", source=text_at(told, "source"))
    tag = (text_at(told, ("error.tag", "error")) or "NO_CONTENT")[:60]
    code = code if isinstance(code := dig(told, "error.httpStatusCode"), int) else None
    known = _FAILURES.get(tag) or _FAILURES.get(_TAG_OF_STATUS.get(code or 0, ""))
    kind, advice = known or (Kind.TRANSIENT, "A retry may help.")
    message = f"Exa could not fetch it ({tag}{f', HTTP {code}' if code else ''}). {advice}"
    return PageStatus(url=url, status="error", tag=tag, http_status=code, kind=kind, message=message)

"""Hits as a reader wants them: plain titles, short snippets, one form of date, one entry per page."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from ..model.search import Hit
from ..net.messages import http_date
from ..readers.entities import unescape

SNIPPET_CHARACTERS = 1000

# Only a closed pair is highlighting: "Vec<T>" and "<b>: the bold element" are words of the title.
_HIGHLIGHT = re.compile(r"<(b|strong|em|i|mark|span)(?: [^<>]{0,100})?>([^<]*)</\1>", re.IGNORECASE)
_TRACKER = re.compile(
    r"(utm_\w+|gclid|gbraid|wbraid|fbclid|msclkid|yclid|srsltid|igshid|mc_[ce]id|_hs\w+|_ga)="
)
_AGO = re.compile(r"(\d{1,4}) (min|hour|day|week|month|year)\w* ago")
_UNIT_DAYS = {"min": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 365}


def plain(text: str) -> str:
    for _ in range(2):
        text = _HIGHLIGHT.sub(r"\2", text)
    return " ".join(unescape(text).split())


def untracked(url: str) -> str:
    """`url` without tracking parameters; the rest stays byte for byte."""
    address, mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not _TRACKER.match(pair))
    return url if kept == query else f"{path}{'?' if kept else ''}{kept}{mark}{fragment}"


def page_key(url: str) -> str:
    """The same for every address of one page. A fragment counts only where it is an app's route."""
    address = urlsplit(untracked(url))
    host = address.netloc.lower().removeprefix("www.").removesuffix(":443").removesuffix(":80")
    route = address.fragment if address.fragment.startswith(("/", "!")) else ""
    return f"{host}{address.path.rstrip('/')}?{'&'.join(sorted(address.query.split('&')))}#{route}"


def iso_date(text: str | None) -> str | None:
    """A vendor's date in ISO form, where it can be read; else as it came."""
    text = (text or "").strip()
    if not text or re.match(r"\d{4}-\d\d-\d\d", text):
        return text or None
    if ago := _AGO.match(text):
        return str((datetime.now(UTC) - timedelta(int(ago[1]) * _UNIT_DAYS[ago[2]] % 36500)).date())
    if text == "0":
        return None
    with suppress(ValueError, OverflowError, OSError):
        seconds = float(text[:10]) if text.isdecimal() and len(text) in (9, 10, 13) else None
        if seconds := seconds or http_date(text) or http_date(f"{text} 00:00 GMT"):
            return str(datetime.fromtimestamp(seconds, UTC).date())
    return text


def _host(url: str) -> str | None:
    with suppress(ValueError):
        address = urlsplit(url)
        return address.hostname if address.scheme in ("http", "https") else None
    return None


def tidy(hits: list[Hit], name: str, *, verbatim: bool, cited: bool) -> list[Hit]:
    """With `cited`, a text refers to the hits by number, so each keeps its place."""
    pages: dict[object, Hit] = {}
    for place, hit in enumerate(hits):
        hit.url = re.sub(r"[\0-\x20\x7f]", lambda c: f"%{ord(c[0]):02X}", untracked(hit.url.strip()))
        host = _host(hit.url)
        if not (host or cited):
            continue
        hit.title = plain(hit.title) or host or "Source without an address"
        hit.snippet = hit.snippet.strip() if verbatim else _short(plain(hit.snippet))
        hit.published = iso_date(hit.published)
        hit.providers = [name]
        if (first := pages.setdefault(place if cited else page_key(hit.url), hit)) is not hit:
            complete(first, hit)
    return list(pages.values())


def complete(hit: Hit, other: Hit) -> None:
    """Fill the gaps of `hit` from another entry for the same page."""
    if hit.title == _host(hit.url):
        hit.title = other.title
    for field in ("snippet", "text", "summary", "published", "author"):
        setattr(hit, field, getattr(hit, field) or getattr(other, field))
    hit.providers = list(dict.fromkeys([*hit.providers, *other.providers]))


def _short(text: str) -> str:
    if len(text) <= SNIPPET_CHARACTERS:
        return text
    head = text[:SNIPPET_CHARACTERS]
    return f"{head[: max(head.rfind(' '), SNIPPET_CHARACTERS - 40)]}…"

"""Exact arguments as the values that the layers below take. Conflicts are settled here, before any cost."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Any

from msgspec import Struct

from ..errors import WebpithError
from ..model.fetch import FetchOptions
from ..model.search import Query
from . import tables
from .coerce import Arguments, Params, coerce

MAX_QUERIES = 20
MAX_QUERY_LENGTH = 10_000


class SearchRequest(Struct, frozen=True, kw_only=True):
    queries: list[Query]
    provider: str | None = None
    read: bool = False
    within: str | None = None
    workflow: str | None = None
    tokens: int | None = None
    fresh: bool = False
    notes: list[str] = []

    @property
    def is_local(self) -> bool:
        return bool(self.within) or self.provider == "local"


class FetchRequest(Struct, frozen=True):
    targets: list[str]
    options: FetchOptions
    notes: list[str]


def parse_date(name: str, text: str | None, *, end: bool = False) -> date | None:
    """An ISO date or time. A bare year or month means its first day, or with `end` its last."""
    if not text:
        return None
    try:
        if not (match := re.fullmatch(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", text)):
            moment = datetime.fromisoformat(text.upper())
            return (moment.astimezone(UTC) if moment.tzinfo else moment).date()
        year, month = int(match[1]), int(match[2] or (12 if end else 1))
        if match[3] or not end:
            return date(year, month, int(match[3] or 1))
        from calendar import monthrange

        return date(year, month, monthrange(year, month)[1])
    except (ValueError, OverflowError):
        raise WebpithError(
            f"{name} must be a date with the year first, such as 2026-03-31, not {text[:40]!r}."
        ) from None


def _domain(text: str) -> str:
    """`https://Docs.Example.org/` and `site:docs.example.org` name `docs.example.org`. A path is kept."""
    host, slash, path = re.sub(r"^(site:)?([a-z]+://)?(\*\.)?", "", text, flags=re.I).partition("/")
    if not re.fullmatch(r"[\w.:-]*\w\.?", host) or re.search(r'["()]', path):
        raise WebpithError(f"{text[:80]!r} is not a domain. Example: docs.python.org")
    return (host.lower().strip(".") + slash + path).rstrip("/")


def _queries(arguments: Arguments) -> list[Query]:
    asked = arguments["query"] or []
    texts = list(
        dict.fromkeys([*([asked] if isinstance(asked, str) else asked), *(arguments["queries"] or [])])
    )
    if not texts and arguments["workflow"] == "summary-review":
        texts = [""]  # The person types the query on the review page.
    if not texts:
        raise WebpithError('query is missing. Example: {"query": "sqlite wal mode"}')
    if len(texts) > MAX_QUERIES or max(map(len, texts)) > MAX_QUERY_LENGTH:
        raise WebpithError(
            f"Give at most {MAX_QUERIES} queries, of at most {MAX_QUERY_LENGTH:,} characters each."
        )
    start = parse_date("start_date", arguments["start_date"])
    end = parse_date("end_date", arguments["end_date"], end=True)
    if start and end and start > end:
        raise WebpithError(f"start_date {start} is after end_date {end}. Swap them.")
    if arguments["recency"] and (start or end):
        arguments.notes.append(f"recency {arguments.pop('recency')} was ignored, since dates were given")
    domains = arguments["domains"] or []
    excluded = [*(arguments["exclude_domains"] or []), *(each for each in domains if each.startswith("-"))]
    return [
        Query(
            text=text,
            count=arguments["count"],
            include_domains=tuple(_domain(each) for each in domains if not each.startswith("-")),
            exclude_domains=tuple(_domain(each.removeprefix("-")) for each in excluded),
            start_date=start,
            end_date=end,
            recency=arguments["recency"],
            news=bool(arguments["news"]),
            options=arguments["options"] or {},
        )
        for text in texts
    ]


def search_request(given: Mapping[str, Any], params: Params = tables.SEARCH) -> SearchRequest:
    """Also for answer and code, with their tables."""
    arguments = coerce(params, given)
    provider = (arguments["provider"] or "auto").lower()
    return SearchRequest(
        queries=_queries(arguments),
        provider=None if provider == "auto" else provider,
        read=bool(arguments["read"]),
        fresh=bool(arguments["fresh"]),
        within=arguments["within"],
        workflow=arguments["workflow"],
        tokens=arguments["tokens"],
        notes=arguments.notes,
    )


def fetch_request(given: Mapping[str, Any]) -> FetchRequest:
    arguments = coerce(tables.FETCH, given)
    targets = list(dict.fromkeys([*arguments.pop("url", ()), *arguments.pop("urls", ())]))
    if not targets:
        raise WebpithError('url is missing. Example: {"url": "https://example.org/guide"}')
    if arguments.pop("raw", False):
        arguments["mode"] = "raw"
    if arguments["mode"] == "answer":
        arguments["query"] = arguments["query"] or arguments.pop("prompt", None)
        if not arguments["query"]:
            raise WebpithError("Mode answer needs the question, as query.")
    arguments["find"] = tuple(arguments["find"] or ())
    return FetchRequest(targets, FetchOptions(**arguments), arguments.notes)

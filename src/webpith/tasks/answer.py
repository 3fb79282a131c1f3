"""Answers: a provider's own, quotations from the pages that a search finds, or a model's about one page."""

import asyncio

from msgspec.structs import asdict, replace

from .. import routing
from ..errors import Kind, WebpithError
from ..model.document import Document
from ..model.fetch import FetchOptions
from ..model.search import Answer, Attempt, Query, SearchResult, Served
from ..passages.choose import choose
from ..passages.excerpts import Excerpt, Prices
from ..runtime import Runtime
from .reading import PAGES, Page, rank_pages, read_pages, unread_notes

_QUOTED_BYTES = 3000
_QUOTABLE = 0.45  # Of the best passage's score: an answer is pickier than a focused fetch.


async def answer(rt: Runtime, query: Query, provider: str | None) -> Answer:
    """An enabled provider's cited answer. Without one, or if it fails and none was named, quotations."""
    failures: list[Attempt] = []
    try:
        if generated := await routing.answer(rt, query, provider):
            return generated
    except WebpithError as error:
        if provider not in (None, "", "auto") or error.kind in (Kind.USAGE, Kind.CONFIG):
            raise
        failures = [
            Attempt(provider=cause.provider or "answer", kind=cause.kind.value, error=str(cause))
            for cause in error.causes or [error]
        ]
    result = await routing.search(rt, query, provider)
    known = {(attempt.provider, attempt.kind) for attempt in result.attempts}
    result.attempts[:0] = [failure for failure in failures if (failure.provider, failure.kind) not in known]
    return await asyncio.to_thread(_quotations, result, await read_pages(rt, result, PAGES))


def _quotations(result: SearchResult, pages: list[Page]) -> Answer:
    served = {name: value for name, value in asdict(result).items() if name in Served.__struct_fields__}
    found = Answer(**served, text="", generated=False)
    found.notes = [*result.notes, *unread_notes(result, pages)]
    choice = choose(rank_pages(pages, result.query), _QUOTED_BYTES, Prices(excerpt=30), floor=_QUOTABLE)
    quoted = [each for each in zip(pages, choice.excerpts, choice.best, strict=True) if each[1]]
    if not quoted:
        why = "no passage of these pages matches the question" if pages else "the search found no pages"
        return replace(found, sources=result.results, notes=[*found.notes, why])
    quoted.sort(key=lambda each: -each[2])
    found.sources = [page.with_excerpts(excerpts) for page, excerpts, _ in quoted]
    found.text = "\n\n".join(
        _quotation(number, excerpt)
        for number, (_, excerpts, _) in enumerate(quoted, 1)
        for excerpt in excerpts
    )
    return found


def _quotation(number: int, excerpt: Excerpt) -> str:
    """Every line is set as a quotation, so a page cannot start a line with another source's number."""
    place = " ".join(f"{excerpt.mark or ''} {''.join(excerpt.path[-1:])}".split())[:80]
    return f"[{number}] {place}".rstrip() + "".join(f"\n> {line}" for line in excerpt.text.splitlines())


async def ask_page(rt: Runtime, document: Document, options: FetchOptions) -> Document:
    return document

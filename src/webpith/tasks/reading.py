"""Reading the pages behind search results, and choosing the best passages of all of them together."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from .. import sources
from ..calls import deadline, each, stage, time_left
from ..errors import WebpithError
from ..model.document import Document
from ..model.fetch import FetchOptions
from ..model.search import PASSAGES, READ_ERROR, Hit, SearchResult
from ..passages.choose import choose
from ..passages.excerpts import Excerpt
from ..readers.text import markdown_headings
from ..render.budget import count, in_bytes
from ..render.excerpts import prices
from ..render.frame import size
from ..render.search import room_for_text
from ..runtime import Runtime

if TYPE_CHECKING:
    from ..passages.rank import Ranking

PAGES = 5
"""How many results of a query are read."""
PAGE_SECONDS = 8.0
DEFAULT_TOKENS = 2000

_TIME_TO_RANK = 1.0
_SNIPPET_BYTES = 160
_GAP = "\n\n…\n\n"


class Page(Struct):
    """A hit with the best text to be had for it."""

    hit: Hit
    document: Document
    read: bool = False
    """The document is the page itself, not what the provider sent of it."""
    error: WebpithError | None = None

    def with_excerpts(self, excerpts: list[Excerpt]) -> Hit:
        # Offsets into a provider's text would lead nowhere in the page.
        extra = {name: value for name, value in self.hit.extra.items() if name != PASSAGES}
        extra |= {PASSAGES: excerpts} if self.read else {}
        return replace(self.hit, text=_GAP.join(excerpt.text for excerpt in excerpts), extra=extra)


async def read_results(rt: Runtime, results: list[SearchResult], tokens: int | None) -> list[SearchResult]:
    """The results, whose top hits now have the best passages of their pages as `text`."""
    limit = in_bytes(tokens or DEFAULT_TOKENS * len(results)) // max(len(results), 1) - 2

    async def read(result: SearchResult) -> SearchResult:
        pages = await read_pages(rt, result, PAGES)
        return await asyncio.to_thread(_with_passages, result, pages, limit)

    return list(await asyncio.gather(*map(read, results)))


async def read_pages(rt: Runtime, result: SearchResult, most: int) -> list[Page]:
    """A page for each hit; the first `most` are fetched at once."""
    # A provider's word must never make us open a local file; the index's may.
    wanted = [
        number
        for number, hit in enumerate(result.results[: 0 if result.restricted else most])
        if result.providers == ["local"] or hit.url.lower().startswith(("http://", "https://"))
    ]
    if wanted:
        stage(f"reading {count(len(wanted), 'page')}")
    fetched = dict(zip(wanted, await each(_fetch(rt, result[n].url) for n in wanted), strict=True))
    pages = []
    for number, hit in enumerate(result):
        got = fetched.get(number)
        if isinstance(got, Document) and got.kind not in ("binary", "image") and not got.generated_by:
            pages.append(Page(hit, got, read=True))
            continue
        text = hit.text or hit.snippet
        sent = Document(markdown=text, kind="markdown", headings=markdown_headings(text))
        pages.append(Page(hit, sent, error=got if isinstance(got, WebpithError) else None))
    return pages


async def _fetch(rt: Runtime, url: str) -> Document:
    left = time_left()
    async with deadline(min(PAGE_SECONDS, max(left - _TIME_TO_RANK, left / 2)), "reading the page"):
        return await sources.fetch(rt, url, FetchOptions())


def rank_pages(pages: Sequence[Page], query: str) -> "Ranking":
    """The provider's order counts a little: it knows what the pages' words do not show."""
    from ..passages.rank import rank

    weights = [0.8 + 0.2 / (1 + place / 3) for place in range(len(pages))]
    return rank([page.document for page in pages], query, weights=weights)


def unread_notes(result: SearchResult, pages: Sequence[Page], *, failures: bool = True) -> list[str]:
    """What a reader must know of the pages that were not read, or not whole."""
    notes = [f"received only in part: {page.hit.url}" for page in pages if page.document.partial]
    if result.restricted and pages:
        notes.append("pages not fetched, as this provider's terms forbid it")
    failed = [f"{page.hit.url} ({page.error.kind})" for page in pages if page.error]
    return [*notes, f"not read: {', '.join(failed)}"] if failed and failures else notes


def with_notes(result: SearchResult, pages: Sequence[Page]) -> SearchResult:
    """`result` with each failure to read a page noted in its hit."""
    hits = [
        replace(page.hit, extra=page.hit.extra | {READ_ERROR: page.error.as_dict()})
        if page.error
        else page.hit
        for page in pages
    ]
    return replace(result, results=hits, notes=[*result.notes, *unread_notes(result, pages, failures=False)])


def _with_passages(result: SearchResult, pages: list[Page], limit: int) -> SearchResult:
    result = with_notes(result, pages)
    numbers = [number for number, page in enumerate(pages) if page.read]
    read = [pages[number] for number in numbers]
    if not read:
        return result
    room = room_for_text(result, limit)
    others = [result.answer, *(text for hit in result for text in (hit.snippet, hit.text, hit.summary))]
    kept_back = sum(min(size(text) + 1, _SNIPPET_BYTES) for text in others if text)
    room = max(room - min(kept_back, room // 4), limit // 2)
    longest = max(len(page.document.markdown) for page in read)
    choice = choose(rank_pages(read, result.query), room, prices(longest))
    for number, page, excerpts in zip(numbers, read, choice.excerpts, strict=True):
        if excerpts:
            result.results[number] = page.with_excerpts(excerpts)
    if not any(choice.excerpts):
        result.notes.append(f"nothing in the {count(len(read), 'page')} read matches the query")
    return result

"""Code context: examples and documentation excerpts from the pages that a search finds."""

import asyncio
import re

from msgspec.structs import replace

from ..arguments.requests import SearchRequest
from ..model.search import SearchResult
from ..passages.choose import choose
from ..render.budget import in_bytes
from ..render.excerpts import prices
from ..render.frame import size
from ..render.hits import CUT_BLOCK, hit_line
from ..render.search import room_for_text
from ..runtime import Runtime
from .finding import find_hits
from .reading import Page, rank_pages, read_pages, unread_notes, with_notes

PAGES = 8
_ASKS_FOR_CODE = re.compile(
    r"(?<!\S)(?:(?:code |usage )?(?:examples?|snippets?)(?: code| usage)?|code samples?|sample code)(?!\S)",
    re.IGNORECASE,
)


async def code(rt: Runtime, request: SearchRequest) -> SearchResult:
    """Hits whose `text` holds their excerpts, those with code first. All of it fits the budget."""
    result = await find_hits(rt, replace(request.queries[0], wants_text=True), request)
    pages = await read_pages(rt, result, PAGES)
    return await asyncio.to_thread(_with_examples, result, pages, in_bytes(request.tokens))


def _with_examples(result: SearchResult, pages: list[Page], limit: int) -> SearchResult:
    if not pages:
        return result
    bare = replace(result, results=[], answer=None, notes=[*result.notes, *unread_notes(result, pages)])
    lines = [size(hit_line(len(pages), page.hit, CUT_BLOCK)) + 1 for page in pages]
    longest = max(len(page.document.markdown) for page in pages)
    room = room_for_text(bare, limit)
    # These words ask for what the reply is anyway, and would match every "For example:" in a manual.
    subject = _ASKS_FOR_CODE.sub("", result.query).strip() or result.query
    choice = choose(rank_pages(pages, subject), room, prices(longest, documents=lines), code_first=True)
    found = [each for each in zip(pages, choice.excerpts, choice.best, strict=True) if each[1]]
    if not found:
        result = with_notes(result, pages)
        return replace(result, notes=[*result.notes, "no code or excerpt in these pages matches the query"])
    found.sort(key=lambda each: (not any(excerpt.has_code for excerpt in each[1]), -each[2]))
    hits = [replace(page.with_excerpts(excerpts), snippet="", summary=None) for page, excerpts, _ in found]
    return replace(bare, results=hits)

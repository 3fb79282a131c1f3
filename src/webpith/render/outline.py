"""A page's headings, with where each section starts and what it costs to read."""

from collections.abc import Callable

from ..model.document import Document
from ..passages.sections import Section, sections
from .budget import count, label, lines
from .frame import TOKEN_BYTES, notice, size
from .view import Source, View


def _top_levels(found: list[Section], cost: Callable[[Section], int], limit: int) -> list[Section]:
    """As many whole levels as fit; but never only a lone title, however long the next level is."""
    kept: list[Section] = []
    for level in sorted({section.level for section in found}):
        deeper = [section for section in found if section.level <= level]
        if len(kept) > 2 and (len(deeper) > limit or sum(map(cost, deeper)) > limit):
            break
        kept = deeper
    return kept


def _first(found: list[Section], cost: Callable[[Section], int], limit: int) -> list[Section]:
    for index, section in enumerate(found):
        if (limit := limit - cost(section)) < 0:
            return found[:index]
    return found


def sections_ahead(document: Document, offset: int, limit: int) -> str:
    """The main headings from `offset` on, as one part of a notice of at most `limit` bytes."""
    if limit < 60 or not document.headings:
        return ""

    def entry(section: Section) -> str:
        return f"{label(section.title, 50)} @{section.start}"

    def cost(section: Section) -> int:
        return size(entry(section)) + 2

    room = limit - size(f"ahead: ; {len(document.headings)} more")
    found = _top_levels([section for section in sections(document) if section.start >= offset], cost, room)
    shown = _first(found, cost, room)
    more = f"; {len(found) - len(shown)} more" if len(shown) < len(found) else ""
    return f"ahead: {'; '.join(map(entry, shown))}{more}" if shown else ""


def show_outline(source: Source, limit: int, start: int, stop: int, remark: str | None = None) -> View | None:
    """The outline of `markdown[start:stop]`. None if that has no headings."""
    text = source.document.markdown
    found = [section for section in sections(source.document) if start <= section.start < stop]
    if not found:
        return None
    top = min(section.level for section in found)

    def tokens(section: Section) -> int:
        return -(-size(text[section.start : section.end]) // TOKEN_BYTES)

    def entry(section: Section) -> str:
        indent = "  " * (section.level - top)
        return f"{indent}- {label(section.title, 100)} (@{section.start}, {tokens(section)} tokens)"

    def cost(section: Section) -> int:
        return size(entry(section)) + 1

    def tail(hidden: int, more_at: int | None) -> str:
        if more_at is not None:
            call = source.call_at(limit // 3, more_at, mode="outline")
            return notice(f"{count(hidden, 'heading')} not shown", f"continue: {call}")
        call = source.call_at(limit // 3, found[min(1, len(found) - 1)].start)
        return notice(f"{hidden} deeper not shown" if hidden else None, f"read from an @offset: {call}")

    room = limit - max(size(tail(len(found), at)) for at in (None, len(text))) - 1
    head = source.head(room // 2, remark, f"outline of {-(-size(text) // TOKEN_BYTES)} tokens")
    room -= size(head)
    levels = _top_levels(found, cost, room)
    shown = _first(levels, cost, room)
    more_at = levels[len(shown)].start if len(shown) < len(levels) else None
    body = lines(*map(entry, shown))
    outline = [
        {"level": s.level, "title": s.title, "anchor": s.anchor, "offset": s.start, "tokens": tokens(s)}
        for s in shown
    ]
    return View(
        text=lines(head, body, tail(len(found) - len(shown), more_at)),
        markdown=body,
        facts={"outline": outline},
        next_offset=more_at,
    )

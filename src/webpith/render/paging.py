"""A slice of a page, between one line of ours above and one below. The slices joined equal the page."""

from ..passages.sections import mark_at
from .budget import cut, label, lines, quoted_size
from .frame import notice, quote, size
from .outline import sections_ahead
from .view import Source, View

_OUTLINE_SHARE = 0.06
_LONGEST_OUTLINE = 1000


def show_slice(source: Source, limit: int, start: int, stop: int, remark: str | None = None) -> View:
    """`markdown[start:stop]`, or as much of it as fits in `limit` bytes."""
    document = source.document
    text, total = document.markdown, len(document.markdown)
    place = label(mark_at(document, start), 80) if start else None
    remarks = (remark, place and f"starts in {place}")

    def tail(end: int, ahead: str = "") -> str:
        if end == total:
            return notice(f"Characters {start}-{end} of {total}", "end of page") if start else ""
        call = source.call_at(limit // 2, end)
        return notice(f"Characters {start}-{end} of {total}", ahead, f"continue: {call}")

    def view(head: str, end: int, last: str) -> View:
        shown = text[start:end]
        return View(
            text=lines(head, quote(shown), last),
            markdown=shown,
            facts={"offset": start},
            next_offset=end if end < total else None,
        )

    if stop - start <= limit:
        last = tail(stop)
        room = limit - quoted_size(text[start:stop]) - size(last) - 2
        if size(head := source.head(max(room, limit // 3), *remarks)) <= room:
            return view(head, stop, last)
    room = limit - size(tail(total - 1)) - 2
    head = source.head(room // 2, *remarks)
    room -= size(head)
    end = cut(text, start, stop, room)
    outline_room = min(int(limit * _OUTLINE_SHARE), _LONGEST_OUTLINE) if not start else 0
    if ahead := sections_ahead(document, end, outline_room):
        end = cut(text, start, stop, room - outline_room - size(" · "))
        ahead = sections_ahead(document, end, outline_room)
    return view(head, end, tail(end, ahead))

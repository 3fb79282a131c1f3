"""A long reply that is already laid out, shown a slice at a time."""

from collections.abc import Callable

from ..errors import WebpithError
from .budget import cut, lines
from .frame import clip, notice, quote, size


def paged(head: str, body: str, offset: int | None, limit: int, call_at: Callable[[int], str]) -> str:
    """`head`, then `body` from `offset`, in `limit` bytes. `body` has our lines, and outside text quoted."""
    start, total = offset or 0, len(body)
    if start and not 0 < start < total:
        raise WebpithError(f"Offset {start} is out of range: there are {total} characters. Start again at 0.")

    def tail(end: int) -> str:
        onward = f"continue: {call_at(end)}" if end < total else "end"
        return notice(f"Characters {start}-{end} of {total}", onward) if start or end < total else ""

    def piece(end: int) -> str:
        # The rest of a line begins a line here, and must not pass for one of ours.
        first, newline, rest = body[start:end].partition("\n")
        return (quote(first) if start and body[start - 1] != "\n" else first) + newline + rest

    if size(whole := lines(head, piece(total), tail(total))) <= limit:
        return whole
    end = cut(body, start, total - 1, max(limit - size(head) - size(tail(total - 1)) - 3, 4))
    line_end = body.rfind("\n", start, end) + 1
    if line_end > start and body.startswith(notice()[0], line_end):  # A line of ours is not split.
        end = line_end
    return clip(lines(head, piece(end).removesuffix("\n"), tail(end)), limit)

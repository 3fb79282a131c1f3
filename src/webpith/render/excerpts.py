"""Excerpts, each under a line that gives its offsets and, where these change, its mark and headings."""

from collections.abc import Sequence

from ..passages.excerpts import Excerpt, Prices
from .budget import label, quoted_size
from .frame import notice, quote, size


def place(path: tuple[str, ...], mark: str | None, room: int = 1000) -> str:
    """A mark and a heading path. With little room, only the innermost headings."""
    steps = [label(title, 60) for title in path if title.strip()]
    while len(steps) > 1 and size(" > ".join(steps)) > min(room // 5, 160):
        del steps[0]
    return " · ".join(filter(None, (label(mark, 120), " > ".join(steps))))


def prices(longest_text: int, room: int, documents: Sequence[int] = ()) -> Prices:
    """What `excerpt_lines` takes, at most."""

    def place_price(path: tuple[str, ...], mark: str | None) -> int:
        named = place(path, mark, room)
        return size(f" · {named}") if named else 0

    line = notice(f"@{longest_text}-{longest_text}")
    return Prices(text=quoted_size, excerpt=size(line) + 2, place=place_price, documents=documents)


def excerpt_lines(excerpts: Sequence[Excerpt], room: int) -> list[str]:
    found = []
    last = ""
    for excerpt in excerpts:
        named = place(excerpt.path, excerpt.mark, room)
        found += [notice(f"@{excerpt.start}-{excerpt.end}", named if named != last else None)]
        found += [quote(excerpt.text)]
        last = named
    return found

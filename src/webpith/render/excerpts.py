"""Excerpts, each under a line that gives its offsets and, where these change, its mark and headings."""

from collections.abc import Sequence
from functools import cache

from ..model.document import Document
from ..passages.excerpts import Excerpt, Place, Prices
from .budget import label, quoted_size
from .frame import notice, quote, size

_LONGEST_PATH = 160


def titles(document: Document) -> str:
    """The page's title, and the heading that all of it stands under if there is one."""
    headings = document.headings
    alone = len(headings) > 1 and all(heading.level > headings[0].level for heading in headings[1:])
    return f"{document.title or ''} {headings[0].text if alone else ''}"


def _headings(place: Place, title: str | None, room: int) -> str:
    """The mark and headings, less those that repeat the page's title; with little room, the innermost."""
    path = [step for step in place.path if step.strip()]
    while len(path) > 1 and title and path[0] in title:
        del path[0]
    steps = [label(step, 60) for step in path]
    while len(steps) > 1 and size(" > ".join(steps)) > min(room // 5, _LONGEST_PATH):
        del steps[0]
    return " · ".join(filter(None, (label(place.mark, 120), " > ".join(steps))))


def _entry(place: Place) -> str:
    return f"after {label(place.entry, 50)}" if place.entry else ""


def prices(
    longest_text: int, title: str | None = None, room: int = 1000, documents: Sequence[int] = ()
) -> Prices:
    """The most that `excerpt_lines` takes, given the same `title` and `room`."""

    @cache
    def place_price(place: Place) -> int:
        return sum(size(f" · {name}") for name in (_headings(place, title, room), _entry(place)) if name)

    line = notice(f"@{longest_text}-{longest_text}")
    return Prices(text=quoted_size, excerpt=size(line) + 2, place=place_price, documents=documents)


def excerpt_lines(excerpts: Sequence[Excerpt], title: str | None = None, room: int = 1000) -> list[str]:
    found = []
    last_headings = last_entry = ""
    if excerpts and title and len(path := excerpts[0].path) == 1 and path[0] in title:
        last_headings = _headings(Place(path), title, room)  # The line above has just given the title.
    for excerpt in excerpts:
        headings, entry = _headings(excerpt, title, room), _entry(excerpt)
        moved = headings != last_headings
        names = (headings if moved else None, entry if moved or entry != last_entry else None)
        found += [notice(f"@{excerpt.start}-{excerpt.end}", *names), quote(excerpt.text)]
        last_headings, last_entry = headings, entry
    return found

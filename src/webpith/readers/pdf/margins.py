"""Running headers, footers and page numbers, known by standing apart and by coming back."""

import re
from collections import Counter
from collections.abc import Hashable

from .lines import Row

_APART = 1.7  # Ems between baselines.
_NUMBER = re.compile(r"\d{1,5}")
_ROMAN = re.compile(r"^[ivxl]{1,7}\b|\b[ivxl]{1,7}$")


def outer_rows(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """The one or two rows at the top, and at the bottom, that a gap parts from the rest of the page."""

    def apart(edge: list[Row]) -> list[Row]:
        for count in (1, 2):
            if len(edge) > count and abs(edge[count - 1].y - edge[count].y) > edge[count - 1].size * _APART:
                return edge[:count]
        return []

    top = apart(rows)
    return top, apart(rows[: len(top) - 1 : -1] if top else rows[::-1])[::-1]


def _forms(row: Row, page: int) -> set[Hashable]:
    """What another page's row must equal. Only a number that keeps step with the pages may differ."""
    text, place = _ROMAN.sub("", row.text), round(row.y / 4)
    forms: set[Hashable] = {(place, text)}
    for number in _NUMBER.finditer(text) if len(text) < 200 else ():
        forms.add((place, text[: number.start()], text[number.end() :], int(number[0]) - page))
        if not number.start() or number.end() == len(text):  # The rest may name the section.
            forms.add((place, "numbered", int(number[0]) - page))
    return forms


def without_running_rows(pages: list[list[Row]], body_size: float) -> list[list[Row]]:
    """Words that run through the file stay on its first page, so that they are still said once."""
    outer = [
        [(row, _forms(row, page)) for edge in outer_rows(rows) for row in edge if row.size < body_size * 1.15]
        for page, rows in enumerate(pages)
    ]
    seen = Counter(form for rows in outer for _, forms in rows for form in forms)

    def runs(form: Hashable) -> bool:
        loose = isinstance(form, tuple) and form[1] == "numbered" and len(form) == 3
        return seen[form] >= (max(6, len(pages) // 3) if loose else 2 if len(pages) < 5 else 3)

    kept = []
    for page, (rows, candidates) in enumerate(zip(pages, outer, strict=True)):
        running = [
            row
            for row, forms in candidates
            if any(map(runs, forms)) and (page or not re.search(r"[^\W\d]{5}", row.text))
        ]
        # A page that holds little else is not framed by these rows: they are what it says.
        rest = [row for row in rows if not any(row is other for other in running)] if running else rows
        framed = sum(len(row.text) for row in rest) > 2 * sum(len(row.text) for row in running)
        kept.append(rest if framed else rows)
    return kept

"""Reading order: a page cut into regions that are each read from the top down."""

from collections import Counter
from itertools import groupby, pairwise

from .direction import right_to_left
from .lines import Row, Span, rows_of
from .margins import outer_rows

_NARROWEST = 9  # Ems. A column of text is wider than this, and most columns of tables are not.
_MOST_CUTS = 6


def regions(rows: list[Row]) -> list[list[Row]]:
    top, bottom = outer_rows(rows)
    # A header or footer that was not known as one must still not land between two columns.
    found = _cut(rows[len(top) : len(rows) - len(bottom)], _MOST_CUTS)
    return [region for region in (top, *found, bottom) if region] if len(found) > 1 else [rows]


def _cut(rows: list[Row], depth: int) -> list[list[Row]]:
    if not rows or not depth:
        return [rows]
    margin = min(row.left for row in rows)
    starts = Counter(
        round(span.left) for row in rows for span in row.spans if span.left - margin > span.size * _NARROWEST
    )
    common = [edge for edge, count in starts.most_common(8) if count > 1]
    for edge in common:
        found: list[list[Row]] = [[]]
        for crossed, group in groupby(rows, lambda row: _crosses(row, edge)):  # noqa: B023
            band = list(group)
            start, end = (0, 0) if crossed else _extent(band, edge)
            if sides := _columns(band[start:end], edge):
                found[-1] += band[:start]
                found += [region for side in sides for region in _cut(rows_of(side), depth - 1)]
                found.append(band[end:])
            else:
                found[-1] += band
        if len(found) > 1:
            return [part for region in found for part in _cut(region, min(depth - 1, 1)) if part]
    return [rows]


def _crosses(row: Row, edge: float) -> bool:
    return any(span.left < edge - span.size * 1.5 and span.right > edge - 2 for span in row.spans)


def _extent(band: list[Row], edge: float) -> tuple[int, int]:
    """The rows of the columns themselves. Other parts of the page may leave the gutter free by chance."""
    used = [at for at, row in enumerate(band) if any(-2 < s.left - edge < s.size * 2 for s in row.spans)]
    if not used:
        return 0, 0
    gaps = [0.0, *((above.y - row.y) / min(above.size, row.size) for above, row in pairwise(band))]
    start = max((at for at in range(used[0] + 1) if gaps[at] > 2.2), default=0)
    last = max(at for at, row in enumerate(band) if row.right > edge)
    for at in range(used[-1] + 1, min(last + 3, len(band))):
        above = band[at - 1]
        # A new part follows a heading, a wide gap, or a first column that broke off in a sentence.
        new = band[at].size > above.size * 1.14 or (at > last and above.spans[0].text.rstrip()[-1:].isalpha())
        if gaps[at] > (1.7 if new else 3):
            return start, at
    return start, len(band)


def _columns(band: list[Row], edge: float) -> tuple[list[Span], list[Span]] | None:
    """The two sides of `edge` in reading order, if they are columns of text and not of a table."""
    spans = [span for row in band for span in row.spans]
    left = [span for span in spans if span.right <= edge - 2]
    right = [span for span in spans if span.right > edge - 2]
    if len(left) < 2 or len(right) < 2:
        return None
    if not all(
        any(span.right - span.left > span.size * _NARROWEST for span in side) for side in (left, right)
    ):
        return None
    if max(span.y for span in right) < min(span.y for span in left):
        return None
    if not (_is_prose(left) and _is_prose(right)):
        # Columns that hold code and figures are still of one width, and ignore each other's baselines.
        widths = edge - min(span.left for span in left), max(span.right for span in right) - edge
        baselines = {round(span.y) for span in right}
        level = sum(round(span.y) in baselines for span in left) / min(len(left), len(right))
        flowing = min(sum(map(_runs_on, side)) for side in (left, right)) > 2
        unlike_table = all(_is_prose(side) or _has_listing(side) for side in (left, right)) or (
            len(band) > 7 and min(widths) > left[0].size * 14 and (level < 0.6 or flowing)
        )
        leeway = 3.3 if len(band) > 20 and level < 0.5 else 1.45  # One side may hold several panels.
        if not (1 / leeway < widths[0] / widths[1] < leeway and unlike_table):
            return None
    return (right, left) if right_to_left("".join(span.text for span in spans)) else (left, right)


def _runs_on(span: Span) -> bool:
    return span.right - span.left > span.size * 16 and span.text[0].islower() and not span.mono


def _has_listing(spans: list[Span]) -> bool:
    """Prose across the column, and code: a table's column holds one or the other."""
    width = max(span.right for span in spans) - min(span.left for span in spans)
    prose = any(not s.mono and s.right - s.left > width * 0.7 and _is_wordy(s.text) for s in spans)
    return prose and sum(span.mono for span in spans) > 1


def _is_prose(spans: list[Span]) -> bool:
    start = min(span.left for span in spans)
    lines = [span for span in spans if span.left < start + span.size * 2]
    width = max(span.right for span in lines) - start
    full = [span for span in lines if span.right - start > width * 0.7 and _is_wordy(span.text)]
    # Formulas and the labels of figures make many lines, but little text.
    most = len(full) > len(lines) * 0.6 or (len(full) > 1 and _length(full) > _length(spans) * 0.5)
    return len(lines) > 1 and most and not all(span.mono for span in lines)


def _length(spans: list[Span]) -> int:
    return sum(len(span.text) for span in spans)


def _is_wordy(text: str) -> bool:
    return text.count(" ") > 2 or (len(text) > 8 and max(text) >= "\u2e80")

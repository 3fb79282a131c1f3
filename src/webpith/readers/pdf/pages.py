"""Page numbers: the ranges that callers ask for, and a PDF's text cut down to them."""

import re
from collections.abc import Iterable
from itertools import groupby

from msgspec.structs import replace

from ...errors import Kind, WebpithError
from ...model.document import Document, Heading, Mark

_RANGE = re.compile(r"(\d{1,9})|(\d{0,9})-(\d{0,9})")
_MOST_RANGES_NAMED = 12


def spell(numbers: Iterable[int]) -> str:
    """Ascending page numbers as "page 2" or "pages 2, 5-9"."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    names = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:_MOST_RANGES_NAMED]]
    more = sum(map(len, runs[_MOST_RANGES_NAMED:]))
    return f"page{'s' * (sum(map(len, runs)) > 1)} {', '.join(names)}" + (f" and {more} more" if more else "")


def _numbers(pages: str, count: int) -> list[int]:
    text = re.sub(r"\b(pages?|pp?)(?![a-z])\.?|[\[\]\"']", " ", pages.lower())
    text = re.sub(r"\s*(?:[-–—:]|\.\.|\bto\b)\s*", "-", re.sub(r"\b(end|last)\b", str(count), text))
    chosen: set[int] = set()
    for part in dict.fromkeys(re.sub(r"[,;]|\band\b", " ", text).split() or [""]):
        match = _RANGE.fullmatch(part)
        first, last = (
            (int(match[1] or match[2] or 1), int(match[1] or match[3] or count)) if match else (0, 0)
        )
        if first > count:
            raise WebpithError(
                f"There is no page {first}: the PDF ends at page {count}. Give pages from 1 to {count}.",
                Kind.NOT_FOUND,
            )
        if not 0 < first <= last:
            raise WebpithError(
                f"Cannot read {pages[:80]!r} as pages. Give numbers from 1 and rising ranges, as in 3,10-12."
            )
        chosen.update(range(first, min(last, count) + 1))
    return sorted(chosen)


def select_pages(document: Document, pages: str) -> Document:
    """A copy that holds only these pages. They count from the file's first, whatever is printed on them."""
    if document.kind != "pdf":
        raise WebpithError(
            f"Only a PDF has pages, and this is {document.kind}. Leave pages out, or use section or offset."
        )
    numbers = _numbers(pages, len(document.marks))
    ends = [mark.offset for mark in document.marks[1:]] + [len(document.markdown)]
    parts: list[str] = []
    marks: list[Mark] = []
    headings: list[Heading] = []
    length = 0
    for number in numbers:
        mark, end = document.marks[number - 1], ends[number - 1]
        marks.append(Mark(length, mark.label))
        headings += [
            replace(heading, offset=heading.offset - mark.offset + length)
            for heading in document.headings
            if mark.offset <= heading.offset < end
        ]
        parts.append(document.markdown[mark.offset : end])
        length += len(parts[-1])
    notes = [f"Only {spell(numbers)}.", *document.notes]
    return replace(document, markdown="".join(parts).rstrip(), marks=marks, headings=headings, notes=notes)

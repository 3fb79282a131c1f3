"""A document's sections: where each starts and ends, and which one a name or `#fragment` means."""

import re
from bisect import bisect_right
from urllib.parse import unquote

from msgspec import Struct

from ..model.document import Document

_NOT_WORD = re.compile(r"[\W_]+")


class Section(Struct, frozen=True):
    level: int
    title: str
    start: int
    end: int
    """A section includes the sections below it."""
    path: tuple[str, ...]
    anchor: str | None = None


def sections(document: Document) -> list[Section]:
    """The sections in page order: by headings or, where there are none, by marks such as pages."""
    heads = [(h.level, h.text, h.offset, h.anchor) for h in document.headings]
    heads = heads or [(1, mark.label, mark.offset, None) for mark in document.marks]
    ends = [len(document.markdown)] * len(heads)
    paths = []
    above: list[int] = []
    for index, (level, _, offset, _) in enumerate(heads):
        while above and heads[above[-1]][0] >= level:
            ends[above.pop()] = offset
        above.append(index)
        paths.append(tuple(heads[parent][1] for parent in above))
    return [
        Section(level, title, start, end, path, anchor)
        for (level, title, start, anchor), end, path in zip(heads, ends, paths, strict=True)
    ]


def mark_at(document: Document, offset: int) -> str | None:
    """The page, file or time that `offset` lies in."""
    index = bisect_right(document.marks, offset, key=lambda mark: mark.offset)
    return document.marks[index - 1].label if index else None


def _plain(name: str) -> str:
    return _NOT_WORD.sub(" ", name.casefold()).strip()


def named_sections(document: Document, name: str) -> list[Section]:
    """The sections that `name` fits best: a heading, a path such as "API > Errors", an anchor or a mark."""
    name = name.strip().lstrip("#").strip()
    wanted = _plain(name)
    found = sections(document)
    if document.headings and document.marks:
        found += sections(Document(markdown=document.markdown, marks=document.marks))
    steps = [_plain(step) for step in re.split(" [>›] ", name)]

    def on_path(section: Section) -> bool:
        titles = iter(map(_plain, section.path))
        return _plain(section.title) == steps[-1] and all(step in titles for step in steps)

    return (
        [section for section in found if name.casefold() == section.title.casefold()]
        or [section for section in found if name == section.anchor or (wanted and on_path(section))]
        or [section for section in found if wanted and f" {wanted} " in f" {_plain(section.title)} "]
        or [section for section in found if wanted and wanted in _plain(section.title)]
    )


def anchor_offset(document: Document, fragment: str) -> int | None:
    """Where `#fragment` leads, or None if the page has no such place."""
    name = unquote(fragment)
    for key in (fragment, name, f"user-content-{name}"):
        if key in document.anchors:
            return document.anchors[key]
    wanted = _plain(name)
    places = [(h.offset, text) for h in document.headings for text in (h.anchor or "", h.text)]
    places += [(mark.offset, mark.label) for mark in document.marks]  # "#page=3" finds "page 3".
    return next((offset for offset, text in places if wanted and _plain(text) == wanted), None)

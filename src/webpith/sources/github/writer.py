"""A document built piece by piece, with the offsets of its headings, marks and anchors."""

import re

from msgspec.structs import replace

from ...model.document import Document, Heading, Mark
from ...readers.text import markdown_headings


class Writer:
    def __init__(self, title: str, served_by: str = "GitHub API") -> None:
        self.document = Document(markdown="", title=title, kind="github", served_by=served_by)
        self._parts: list[str] = []
        self._length = 0

    def text(self, text: str | None) -> None:
        if text and text.strip():
            self._parts.append(text.replace("\r\n", "\n").strip("\n"))
            self._length += len(self._parts[-1]) + 2

    def mark(self, label: str) -> None:
        self.document.marks.append(Mark(self._length, label))

    def heading(self, level: int, text: str, anchor: str | None = None) -> None:
        text = " ".join(text.split())
        self.document.headings.append(Heading(level, text, self._length, anchor))
        if anchor:
            self.document.anchors[anchor] = self._length
        self.text(f"{'#' * level} {text}")

    def facts(self, *facts: object) -> None:
        self.text(" · ".join(str(fact) for fact in facts if fact))

    def code(self, text: str, language: str = "") -> None:
        fence = "`" * max(3, max(map(len, re.findall("`{3,}", text)), default=0) + 1)
        self.text(f"{fence}{language}\n{text.removesuffix(chr(10))}\n{fence}")

    def markdown(self, text: str | None) -> None:
        """Text whose own headings belong in the outline."""
        start = self._length
        self.text(text)
        for heading in markdown_headings(self._parts[-1]) if self._length > start else ():
            self.document.headings.append(replace(heading, offset=start + heading.offset))

    def finish(self) -> Document:
        self.document.markdown = "\n\n".join(self._parts)
        return self.document

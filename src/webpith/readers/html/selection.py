"""The blocks chosen so far, with what the page's own names say about each part."""

from enum import IntEnum
from itertools import accumulate

from .blocks import Block, Box, Layout
from .cues import Families
from .panels import PANEL
from .words import Words


class Role(IntEnum):
    CLUTTER, VITAL, REPLY, POST, QUESTION, AUTHOR, PRICE = range(7)


_ROLES = Families(
    "nav navbar navigation menu footer contentinfo sidebar breadcrumb breadcrumbs cookie cookies consent "
    "share social newsletter subscribe advert ad ads promo toc related button dialog modal signature "
    "feedback noscript form",
    f"warning caution danger admonition callout {PANEL}",
    "comment comments reply answer",
    "post message",
    "question",
    "author username byline creator user",
    "price",
)


class Selection:
    """`kept` changes as rules add to it. The running totals stay those of the model's own choice."""

    def __init__(self, kept: list[bool], layout: Layout, names: Words) -> None:
        self.kept, self.blocks, self.boxes = kept, layout.blocks, layout.boxes
        sizes = [len(block.text) for block in self.blocks]
        self.text_before = [0, *accumulate(sizes)]
        self.kept_before = [0, *accumulate(map(int.__mul__, sizes, kept))]
        self.total = self.kept_before[-1]
        self.roles: list[list[Box]] = [[] for _ in Role]
        for index, role in zip(*(found.tolist() for found in _ROLES.find(names)), strict=True):
            box = self.boxes[index]
            if role >= Role.AUTHOR or (
                box.end > box.start and index and (role or not self._is_misnamed(box))
            ):
                self.roles[role].append(box)
        self.clutter = self.cover(self.roles[Role.CLUTTER])

    def _is_misnamed(self, box: Box) -> bool:
        """A wrapper called "has-sidebar" is no sidebar, and a manual's section on cookies no banner."""
        return self.kept_in(box) * 2 > self.total or is_section(box) or box.tag[1:].isdigit()

    def kept_in(self, box: Box) -> int:
        return self.kept_before[box.end] - self.kept_before[box.start]

    def text_in(self, box: Box) -> int:
        return self.text_before[box.end] - self.text_before[box.start]

    def cover(self, boxes: list[Box]) -> list[bool]:
        covered = [False] * len(self.blocks)
        for box in outermost(boxes):
            covered[box.start : box.end] = [True] * (box.end - box.start)
        return covered

    def add(self, start: int, end: int, but: list[bool] | None = None) -> None:
        """Keeps a stretch of blocks, less its clutter and its bare links."""
        for index in range(start, end):
            if not (self.kept[index] or self.clutter[index] or (but and but[index])):
                self.kept[index] = not _is_links(self.blocks[index])


def _is_links(block: Block) -> bool:
    return block.linked > len(block.text) * (0.9 if block.kind == "p" else 0.67)


def is_section(box: Box) -> bool:
    """Whether it is a section as generators of manuals write them: with no class of its own."""
    if box.tag == "section":
        return (box.node.attr("class") or "section") == "section"
    return box.names.startswith("sect") and box.node.attr("class") in ("section", "sect1", "sect2")


def outermost(boxes: list[Box]) -> list[Box]:
    outer: list[Box] = []
    for box in boxes:
        if not outer or box.start >= outer[-1].end:
            outer.append(box)
    return outer

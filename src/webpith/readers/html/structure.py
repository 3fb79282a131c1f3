"""What stays whatever the model thinks: code, warnings, tabs, replies, and the rest of a manual's text."""

import re
from itertools import accumulate

from .blocks import Block, Box, Layout
from .cues import Families
from .metadata import Metadata
from .panels import PANEL
from .words import Words

SHORT_PAGE = 1500
"""Characters. On a shorter page nothing is saved by guessing, so only what calls itself clutter goes."""

_CLUTTER, _VITAL, _REPLY, _POST, _QUESTION = range(5)
_ROLES = Families(
    "nav navbar navigation menu footer contentinfo sidebar breadcrumb breadcrumbs cookie cookies consent "
    "share social newsletter subscribe advert ad ads promo toc related button dialog modal signature "
    "feedback noscript",
    f"warning caution danger admonition callout {PANEL}",
    "comment comments reply answer",
    "post message",
    "question",
)
_PLACEHOLDERS = frozenset({"Loading…", "Loading...", "Loading ..."})
_THREAD_TYPE = re.compile("discussionforumposting|qapage")
_THREAD_ADDRESS = re.compile(
    r"forum|/(?:t|threads?|topics?|questions|issues|discussions?)/|(?:view|show)t(?:opic|hread)"
)


class _Choice:
    """The blocks kept so far, and running totals from which any box's share of them is read at once."""

    def __init__(self, kept: list[bool], layout: Layout, names: Words) -> None:
        self.kept, self.blocks, self.boxes = kept, layout.blocks, layout.boxes
        sizes = [len(block.text) for block in self.blocks]
        self.text_before = [0, *accumulate(sizes)]
        self.kept_before = [0, *accumulate(map(int.__mul__, sizes, kept))]
        self.roles: list[list[Box]] = [[] for _ in range(_ROLES.count)]
        for index, role in zip(*(found.tolist() for found in _ROLES.find(names)), strict=True):
            box = self.boxes[index]
            if box.end > box.start and index and not (role == _CLUTTER and self._is_misnamed(box)):
                self.roles[role].append(box)
        self.clutter = self.cover(self.roles[_CLUTTER])

    def _is_misnamed(self, box: Box) -> bool:
        """A wrapper called "has-sidebar" is no sidebar, and a manual's section on cookies no banner."""
        return self.kept_in(box) * 2 > self.kept_before[-1] or _is_section(box) or box.tag[1:].isdigit()

    def kept_in(self, box: Box) -> int:
        return self.kept_before[box.end] - self.kept_before[box.start]

    def text_in(self, box: Box) -> int:
        return self.text_before[box.end] - self.text_before[box.start]

    def cover(self, boxes: list[Box]) -> list[bool]:
        covered = [False] * len(self.blocks)
        for box in _outermost(boxes):
            covered[box.start : box.end] = [True] * (box.end - box.start)
        return covered

    def add(self, start: int, end: int, but: list[bool] | None = None) -> None:
        """Keeps a stretch of blocks, less its clutter and its bare links."""
        for index in range(start, end):
            if not (self.kept[index] or self.clutter[index] or (but and but[index])):
                self.kept[index] = not _is_links(self.blocks[index])


def complete(kept: list[bool], layout: Layout, names: Words, metadata: Metadata, url: str) -> None:
    choice, blocks = _Choice(kept, layout, names), layout.blocks
    if layout.size - sum(map(choice.text_in, _outermost(choice.roles[_CLUTTER]))) < SHORT_PAGE:
        choice.add(0, len(blocks))
    for box in _outermost(choice.roles[_VITAL]):
        if any(kept[max(box.start - 2, 0) : box.end + 1]):
            choice.add(box.start, box.end)
    if _THREAD_TYPE.search(metadata.genre) or _THREAD_ADDRESS.search(url):
        _keep_posts(choice)
    else:
        _keep_replies(choice)
        _keep_manual(choice)
    _fill_gaps(choice)
    for index in range(len(blocks) - 1, -1, -1):
        block = blocks[index]
        leads_on = block.heading and not choice.clutter[index] and any(kept[index + 1 : index + 2])
        if leads_on or block.listings:
            kept[index] = True
        elif block.text in _PLACEHOLDERS and len(blocks) > 1:
            kept[index] = False


def _is_links(block: Block) -> bool:
    return block.linked * 3 > len(block.text) * 2


def _is_section(box: Box) -> bool:
    """Whether it is a section as generators of manuals write them: with no class of its own."""
    if box.tag == "section":
        return (box.node.attr("class") or "section") == "section"
    return box.names.startswith("sect") and box.node.attr("class") in ("section", "sect1", "sect2")


def _outermost(boxes: list[Box]) -> list[Box]:
    outer: list[Box] = []
    for box in boxes:
        if not outer or box.start >= outer[-1].end:
            outer.append(box)
    return outer


def _keep_posts(choice: _Choice) -> None:
    """In a thread the model knows a post from its trimmings, but no post's sentences may go."""
    replies = choice.roles[_REPLY]
    if sum(map(choice.text_in, _outermost(replies))) < SHORT_PAGE:
        _keep_replies(choice, in_thread=True)
    covered = [choice.cover(replies), choice.cover(choice.roles[_POST])]
    for index, block in enumerate(choice.blocks):
        if (covered[0][index] or covered[1][index]) and (block.kind == "p" or len(block.text) > 80):
            choice.add(index, index + 1)


def _keep_replies(choice: _Choice, in_thread: bool = False) -> None:
    """Comments under an article are asides. Under a question or a short post they are the point."""
    if len(choice.roles[_REPLY]) < 2:
        return
    replies = _outermost(choice.roles[_REPLY])
    post = choice.kept_before[-1] - sum(map(choice.kept_in, replies))
    asked = any(choice.kept_in(box) * 2 > post for box in choice.roles[_QUESTION])
    if any(block.heading == 1 and block.text[-1] in "?？" for block in choice.blocks):
        asked = asked or post < 2 * SHORT_PAGE
    if in_thread or asked or post < SHORT_PAGE:
        for box in replies:
            choice.add(box.start, box.end)


def _keep_manual(choice: _Choice) -> None:
    """A manual has no asides: all of the element that holds its text is the text."""
    sections = [box for box in choice.boxes if box.end - box.start > 1 and _is_section(box)]
    total = choice.kept_before[-1]
    code = sum(block.code + block.listings for block in choice.blocks)
    if code < 8 and (len(sections) < 2 or sum(map(choice.kept_in, _outermost(sections))) < 0.6 * total):
        return
    holders = [box for box in choice.boxes if choice.kept_in(box) >= 0.9 * total]
    sectioned = {id(box) for box in sections}
    # A section's siblings belong with it, even if the model liked that section alone.
    root = next((choice.boxes[box.parent] for box in holders if id(box) in sectioned), holders[-1])
    choice.add(
        root.start, root.end, but=choice.cover([box for box in choice.roles[_REPLY] if not _is_section(box)])
    )


def _fill_gaps(choice: _Choice) -> None:
    """Inside an element that is nearly all kept, a paragraph, list or table is part of the text."""
    before = choice.kept_before
    for index, block in enumerate(choice.blocks):
        if not choice.kept[index] and block.kind and not choice.clutter[index] and not block.heading:
            box = choice.boxes[choice.boxes[block.box].parent]
            if before[box.start] < before[index] < before[box.end]:
                choice.kept[index] = choice.kept_in(box) > 0.8 * (choice.text_in(box) - len(block.text))

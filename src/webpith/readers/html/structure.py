"""What stays whatever the network thinks: code, warnings, tabs, replies, and the gaps in a text."""

import re
from itertools import accumulate

from .blocks import Block, Box, Layout
from .metadata import Metadata
from .panels import PANEL

SHORT_PAGE = 1500
"""Characters. On a shorter page nothing is saved by guessing, so only what calls itself clutter goes."""

_CLUTTER_TAGS = frozenset({"nav", "footer", "button", "dialog"})
_ROLES = re.compile(
    r"(?<![a-z])(?:(?P<clutter>nav(?:bar|igation)?|menu|footer|contentinfo|sidebar|breadcrumbs?|cookies?|consent"
    r"|share|social|newsletter|advert|ads?|promo|toc)(?![a-z])"
    rf"|(?P<vital>warning|caution|danger|admonition|callout|{PANEL})"
    r"|(?P<reply>comment|reply|answer|post|message)(?![a-z]))"
)
_THREAD_TYPE = re.compile("discussionforumposting|qapage")
_THREAD_ADDRESS = re.compile(
    r"forum|/(?:t|threads?|topics?|questions|issues|discussions?)/|(?:view|show)t(?:opic|hread)"
)


def complete(kept: list[bool], layout: Layout, metadata: Metadata, url: str) -> None:
    blocks = layout.blocks
    roles = _roles(layout, kept)
    clutter = [False] * len(blocks)
    for box in _outermost(roles["clutter"]):
        clutter[box.start : box.end] = [True] * (box.end - box.start)
    free = [index for index, flag in enumerate(clutter) if not flag]
    if sum(len(blocks[index].text) for index in free) < SHORT_PAGE:
        for index in free:
            kept[index] = kept[index] or not _is_links(blocks[index])
    for index, block in enumerate(blocks):
        if block.listings:
            kept[index] = True
    _keep_vital(kept, blocks, roles["vital"], clutter)
    _keep_replies(
        kept,
        blocks,
        roles["reply"],
        clutter,
        bool(_THREAD_TYPE.search(metadata.genre) or _THREAD_ADDRESS.search(url)),
    )
    _fill_gaps(kept, layout, clutter)
    _keep_headings(kept, blocks, clutter)


def _is_links(block: Block) -> bool:
    return block.linked * 3 > len(block.text) * 2


def _roles(layout: Layout, kept: list[bool]) -> dict[str, list[Box]]:
    roles: dict[str, list[Box]] = {"clutter": [], "vital": [], "reply": []}
    before = _kept_before(kept, layout.blocks)
    known: dict[str, str | None] = {"": None}
    for box in layout.boxes[1:]:
        if box.end > box.start:
            if box.names not in known:
                found = _ROLES.search(box.names[:200].lower())
                known[box.names] = found.lastgroup if found else None
            role = "clutter" if box.tag in _CLUTTER_TAGS else known[box.names]
            # A wrapper named "has-sidebar" is no sidebar.
            if role and (role != "clutter" or (before[box.end] - before[box.start]) * 2 <= before[-1]):
                roles[role].append(box)
    return roles


def _kept_before(kept: list[bool], blocks: list[Block]) -> list[int]:
    return [
        0,
        *accumulate([len(block.text) if keep else 0 for block, keep in zip(blocks, kept, strict=True)]),
    ]


def _outermost(boxes: list[Box]) -> list[Box]:
    outer: list[Box] = []
    for box in boxes:
        if not outer or box.start >= outer[-1].end:
            outer.append(box)
    return outer


def _keep_vital(kept: list[bool], blocks: list[Block], boxes: list[Box], clutter: list[bool]) -> None:
    """Warnings and tab panels stay whole when they touch the text."""
    for box in _outermost(boxes):
        if any(kept[max(box.start - 2, 0) : box.end + 1]):
            for index in range(box.start, box.end):
                kept[index] = kept[index] or not (clutter[index] or _is_links(blocks[index]))


def _keep_replies(
    kept: list[bool], blocks: list[Block], boxes: list[Box], clutter: list[bool], thread: bool
) -> None:
    """Comments under an article are asides. Under a question or a short post they are the point."""
    if len(boxes) < 2:
        return
    if not thread:
        boxes = [box for box in boxes if re.search("comment|reply|answer", box.names)]
        before = _kept_before(kept, blocks)
        if before[-1] - sum(before[box.end] - before[box.start] for box in _outermost(boxes)) > SHORT_PAGE:
            return
    for box in _outermost(boxes):
        for index in range(box.start, box.end):
            block = blocks[index]
            said = block.kind == "p" or len(block.text) > 80
            kept[index] = kept[index] or (said and not clutter[index] and not _is_links(block))


def _fill_gaps(kept: list[bool], layout: Layout, clutter: list[bool]) -> None:
    """Inside an element that is nearly all kept, a paragraph, list or table is part of the text."""
    blocks, boxes = layout.blocks, layout.boxes
    before = _kept_before(kept, blocks)
    sizes = _kept_before([True] * len(blocks), blocks)
    for index, block in enumerate(blocks):
        if not kept[index] and block.kind and not clutter[index] and not block.heading:
            box = boxes[boxes[block.box].parent]
            others = sizes[box.end] - sizes[box.start] - len(block.text)
            inside = before[box.start] < before[index] < before[box.end]
            if inside and before[box.end] - before[box.start] > 0.8 * others:
                kept[index] = True


def _keep_headings(kept: list[bool], blocks: list[Block], clutter: list[bool]) -> None:
    for index in range(len(blocks) - 2, -1, -1):
        if blocks[index].heading and kept[index + 1] and not clutter[index]:
            kept[index] = True

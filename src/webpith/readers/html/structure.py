"""What stays whatever the model thinks: code, warnings, tabs, replies, and the rest of a manual's text."""

import re

from .blocks import Layout
from .metadata import Metadata
from .selection import Role, Selection, is_section, outermost
from .words import Words

SHORT_PAGE = 1500
"""Characters. On a shorter page nothing is saved by guessing, so only what calls itself clutter goes."""
LONG_TEXT = 40_000
"""Characters. A longer text is a manual or a book, whose late parts count as much as its first."""

_PLAIN_PAGE = 150  # Elements. A short page with more is a shop or an app, and mostly labels.
_PLACEHOLDERS = frozenset({"Loading…", "Loading...", "Loading ..."})
_THREAD_TYPE = re.compile("discussionforumposting|qapage")
_THREAD_ADDRESS = re.compile(
    r"forum|/(?:t|threads?|topics?|questions|issues|discussions?|comments)/|(?:view|show)t(?:opic|hread)"
)


def complete(
    kept: list[bool], layout: Layout, names: Words, like: list[float], metadata: Metadata, url: str
) -> None:
    """Changes `kept` in place. `like` is the share of the kept text in blocks built like each block."""
    chosen = Selection(kept, layout, names)
    _keep_short_page(chosen)
    _keep_vital(chosen)
    _fill_gaps(chosen)
    thread = bool(_THREAD_TYPE.search(metadata.genre) or _THREAD_ADDRESS.search(url))
    manual = False
    if "product" in metadata.genre and not thread:
        _keep_price(chosen)
    elif _keep_replies(chosen, thread):
        _keep_like(chosen, like)
        _keep_authors(chosen)
        thread = True
    if not thread:
        manual = _is_manual(chosen)
        if manual or chosen.total > LONG_TEXT or not any(chosen.clutter):
            _keep_whole_text(chosen)
        if not manual:
            _drop_second_copies(chosen)
    _drop_pleas(chosen)
    _keep_code_and_tables(chosen)
    _match_headings(chosen, manual)


def _keep_short_page(chosen: Selection) -> None:
    clutter = sum(map(chosen.text_in, outermost(chosen.roles[Role.CLUTTER])))
    rest = chosen.text_before[-1] - clutter
    # Where the model finds next to nothing, it is more likely lost than right.
    if (rest < SHORT_PAGE and len(chosen.boxes) < _PLAIN_PAGE) or (chosen.total < 200 and rest < LONG_TEXT):
        chosen.add(0, len(chosen.blocks))


def _keep_vital(chosen: Selection) -> None:
    """Warnings and tab panels stay whole when they touch the text."""
    for box in outermost(chosen.roles[Role.VITAL]):
        if any(chosen.kept[max(box.start - 2, 0) : box.end + 1]):
            chosen.add(box.start, box.end)


def _fill_gaps(chosen: Selection) -> None:
    """Inside an element that is nearly all kept, a paragraph, list or table is part of the text."""
    before = chosen.kept_before
    for index, block in enumerate(chosen.blocks):
        if not chosen.kept[index] and block.kind and not chosen.clutter[index] and not block.heading:
            box = chosen.boxes[chosen.boxes[block.box].parent]
            if before[box.start] < before[index] < before[box.end]:
                chosen.kept[index] = chosen.kept_in(box) > 0.8 * (chosen.text_in(box) - len(block.text))


def _is_manual(chosen: Selection) -> bool:
    if sum([block.code + block.listings for block in chosen.blocks]) >= 8:
        return True
    sections = [box for box in chosen.boxes if box.end - box.start > 1 and is_section(box)]
    headed = [box for box in sections if chosen.blocks[box.start].heading]
    return len(headed) > 1 and sum(map(chosen.kept_in, outermost(headed))) > 0.6 * chosen.total


def _keep_whole_text(chosen: Selection) -> None:
    """A manual has no asides: all of the element that holds its text is the text."""
    holders = [box for box in chosen.boxes if chosen.kept_in(box) >= 0.9 * chosen.total]
    # A section's siblings belong with it, even if the model liked that section alone.
    root = next((chosen.boxes[box.parent] for box in holders if is_section(box)), holders[-1])
    comments = [box for box in chosen.roles[Role.REPLY] if not is_section(box)]
    chosen.add(root.start, root.end, but=chosen.cover(comments))


def _keep_replies(chosen: Selection, thread: bool) -> bool:
    """Comments under an article are asides. Under a question or a short post they are the point."""
    named = chosen.roles[Role.REPLY]
    replies = outermost(named)
    if thread:
        # The model knows a post from its trimmings, but no post's sentences may go.
        for box in outermost(sorted(named + chosen.roles[Role.POST], key=lambda box: (box.start, -box.end))):
            for index in range(box.start, box.end):
                block = chosen.blocks[index]
                if block.kind == "p" and not chosen.boxes[block.box].node.closest("blockquote"):
                    chosen.add(index, index + 1)
        wanted = sum(map(chosen.text_in, replies)) < SHORT_PAGE
    else:
        post = chosen.total - sum(map(chosen.kept_in, replies))
        asks = any(block.heading == 1 and block.text[-1] in "?？" for block in chosen.blocks)
        wanted = post < (2 if asks else 1) * SHORT_PAGE
        wanted = wanted or any(chosen.kept_in(box) * 2 > post for box in chosen.roles[Role.QUESTION])
    if wanted := wanted and len(named) > 1:
        for box in replies:
            chosen.add(box.start, box.end)
    return thread or wanted


def _keep_like(chosen: Selection, like: list[float]) -> None:
    """Posts come from one template, so the slot that holds one post's text holds every post's."""
    for index, share in enumerate(like):
        if share > 0.25:
            chosen.add(index, index + 1)


def _keep_authors(chosen: Selection) -> None:
    """The writer's name before each post shows where one post ends and the next begins."""
    kept, named = chosen.kept, -1
    for box in chosen.roles[Role.AUTHOR]:
        index = box.start
        if index >= len(kept) or len(chosen.blocks[index].text) > 60 or chosen.clutter[index]:
            continue
        is_new_post = named < 0 or chosen.kept_before[index] > chosen.kept_before[min(named + 1, index)]
        if is_new_post and len(chosen.blocks[index].text) > 1 and any(kept[index : index + 12]):
            kept[index], named = True, index


def _drop_second_copies(chosen: Selection) -> None:
    """Pages carry a text twice for narrow and wide screens, and carousels clone their slides."""
    seen: set[str] = set()
    for index, block in enumerate(chosen.blocks):
        if block.heading and index and block.text == chosen.blocks[index - 1].text:
            chosen.kept[index - 1] = False
        elif chosen.kept[index] and len(block.text) > 100:
            chosen.kept[index] = block.text not in seen
            seen.add(block.text)


def _keep_price(chosen: Selection) -> None:
    title = next((index for index, block in enumerate(chosen.blocks) if block.heading == 1), 0)
    for box in chosen.roles[Role.PRICE]:
        if title < box.start < min(title + 20, len(chosen.blocks)):
            text = chosen.blocks[box.start].text
            if len(text) < 60 and any(map(str.isdigit, text)):
                chosen.kept[box.start] = True
                return


def _drop_pleas(chosen: Selection) -> None:
    """Beside real text, "Loading…" and "Please enable JavaScript" say nothing."""
    for box in chosen.roles[Role.CLUTTER]:
        if box.tag == "noscript" and chosen.text_in(box) < 300:
            chosen.kept[box.start : box.end] = [False] * (box.end - box.start)
    for index, block in enumerate(chosen.blocks):
        if block.text in _PLACEHOLDERS and len(chosen.blocks) > 1:
            chosen.kept[index] = False


def _keep_code_and_tables(chosen: Selection) -> None:
    kept = chosen.kept
    for index, block in enumerate(chosen.blocks):
        if block.listings:
            kept[index] = True
        elif block.kind == "table" and not chosen.clutter[index] and any(kept[max(index - 1, 0) : index + 2]):
            kept[index] = kept[index] or block.items > 2


def _match_headings(chosen: Selection, manual: bool) -> None:
    """A heading goes with its text: neither stays without the other."""
    kept, blocks, clutter = chosen.kept, chosen.blocks, chosen.clutter
    for index in range(len(blocks) - 2, -1, -1):
        block, follower = blocks[index], blocks[index + 1]
        if not block.heading or clutter[index]:
            continue
        if kept[index + 1]:
            is_above = not follower.heading or follower.heading > block.heading
            kept[index] = kept[index] or (is_above and follower.text != block.text)
        elif kept[index] and not follower.heading:
            end = index + 2
            while end < len(blocks) and not (blocks[end].heading or kept[end]):
                end += 1
            is_empty = end == len(blocks) or 0 < blocks[end].heading <= block.heading
            if follower.kind and not clutter[index + 1] and (manual or (is_empty and end == index + 2)):
                kept[index + 1] = True
            elif is_empty and block.heading > 1 and not block.linked:
                kept[index] = False  # It is the title of something that was dropped.

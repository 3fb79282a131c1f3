"""Describes a page's blocks to the model: a row for each feature, a column for each block.

Nearly all features mean the same in every language. Sizes are in UTF-8 bytes, which measure content more
evenly across scripts than words or characters do.
"""

from typing import Any

import numpy as np
from msgspec import Struct

from .blocks import Layout
from .cues import IN_NAMES
from .metadata import Metadata
from .regions import Regions, find_regions, running
from .wording import describe_wording
from .words import Array, Words, split_words

_KINDS = {"p": 1, "pre": 2, "table": 3, "ul": 4, "ol": 4, "dl": 4}
_KINDS |= {f"h{level}": 4 + min(level, 4) for level in range(1, 7)}
_H1 = _KINDS["h1"]


class Features(Struct):
    numbers: Array
    size: Array
    path: Array


def name_words(layout: Layout) -> Words:
    """The words of each box's tag, class, id and role."""
    return split_words([f"{box.tag} {box.names[:120]}" for box in layout.boxes], camel_case=True)


def describe(layout: Layout, names: Words, metadata: Metadata, url: str) -> Features:
    blocks, count = layout.blocks, len(layout.blocks)
    counts = [
        (len(b.text), b.linked, b.links, b.bold, b.items, b.code, _KINDS.get(b.kind, 0)) for b in blocks
    ]
    chars, linked, links, bold, items, code, kind = np.array(counts).T
    link_share = np.minimum(linked / chars, 1)
    wording = describe_wording([block.text for block in blocks], chars, link_share, metadata)
    size, prose = wording.size, wording.prose
    pictures = np.bincount([count, *[box.start for box in layout.boxes if box.tag == "img"]])[:count]
    index, is_heading = np.arange(count), kind >= _H1
    # The page's title is the h1, or other block, that shares most words with its declared title.
    title = int(np.argmax(wording.like_title + 0.5 * (kind == _H1) + 0.1 * (kind > _H1)))
    chief = np.maximum.accumulate(index * ((kind == _H1) | (kind == _H1 + 1)))
    regions = find_regions(layout, names, size, is_heading)

    counted = np.array(
        [
            np.ones(count),
            size,
            size * link_share,
            prose,
            is_heading,
            pictures,
            index == title,
            wording.on_topic * size,
        ]
    )
    before = running(counted)
    total = before[:, -1:] + 1e-3
    alike = np.array([np.bincount(regions.path, row) for row in counted])
    held = before.take(regions.end, 1) - before.take(regions.start, 1)
    held = np.concatenate((held, alike.take(regions.path, 1)[:, None]), 1)
    named = _named(names, regions, before[1] / total[1], count)
    # Once comments, reviews or related items have begun, the page's own text is usually over.
    passed = running(np.concatenate((named[4:12] > 0.4, wording.cues[4:] * is_heading > 0)))
    lone = np.array([size, link_share, kind, pictures, regions.depth])
    rows: list[Any] = [
        lone,
        lone.take(index - 1, 1, mode="clip"),
        lone.take(index + 1, 1, mode="clip"),
        [links, items, code, size / (items + 1), size / size.mean(), bold / chars, size / total[1]],
        wording.rows,
        wording.cues,
        wording.cues[4:].take(regions.start[-1], 1),
        wording.cues[4:].take(chief, 1),
        named,
        passed[:, 1:] - passed[:, title, None],
        before[:4, :-1] / total[:4],
        (before[[1, 3], :-1] - before[[1, 3], title, None]) / total[[1, 3]],
        before[[3, 4], :-1] - before[[3, 4], title, None],
        [index - title, count - index, index - chief, chief == title],
        [regions.rank, regions.rank / alike[0, regions.path]],
        (index - regions.start[:5]) / (regions.end - regions.start)[:5],
        index - regions.start[:3],
        regions.end[:3] - index,
        _summary(held, total).reshape(-1, count),
        *(
            np.abs(before[1:4].take(index + step, 1, mode="clip") - before[1:4, :-1])
            for step in (-8, -3, 4, 9)
        ),
        np.repeat(_whole_page(total[:, 0], wording.cues, metadata, url)[:, None], count, 1),
    ]
    return Features(np.concatenate(rows, dtype=np.float32), size, regions.path)


def _named(names: Words, regions: Regions, share_before: Array, count: int) -> Array:
    """How strongly the elements around each block are named for each family. The whole page's say little."""
    box, family = IN_NAMES.find(names)
    start, end = regions.box_start[box], regions.box_end[box]
    # Whole numbers, so that the running sum returns to exactly zero.
    weight = (100 * np.sqrt(1.001 - share_before[end] + share_before[start])).round()
    row, cells = family * (count + 2), IN_NAMES.count * (count + 2)
    steps = np.bincount(row + start, weight, cells) - np.bincount(
        row + np.maximum(end, start + 1), weight, cells
    )
    strength: Array = steps.reshape(-1, count + 2).cumsum(1)[:, :count] / 100
    return strength


def _summary(held: Array, total: Array) -> Array:
    blocks, size, linked, prose, headings, pictures, title, on_topic = held
    per_size = [linked / size, prose / size, on_topic / size]
    per_block = [size / blocks, headings / blocks, pictures / blocks]
    return np.array([blocks, size / total[1], prose / total[3], title, *per_size, *per_block])


def _whole_page(total: Array, cues: Array, metadata: Metadata, url: str) -> Array:
    path = url.partition("//")[2].partition("/")[2].lower()
    said = f"{metadata.genre} {path}"
    kinds = [any(word in said for word in words) for words in _PAGE_KINDS]
    shares = [*total[2:4] / total[1], *total[4:6] / total[0]]
    return np.array([*total[:4], *shares, *kinds, len(path), cues[8].mean(), cues[9].mean()])


_PAGE_KINDS = (
    ("article", "blog", "news"),
    ("product",),
    ("collection", "categor", "itemlist"),
    ("forum", "qapage", "thread", "topic", "question"),
)

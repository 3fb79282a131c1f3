"""Describes a page's blocks to the network, in numbers that mean the same in every language.

A region is a stretch of blocks that some element holds; nested elements that hold the same stretch are one
region. Sizes are in UTF-8 bytes, which measure content more evenly across scripts than words or characters.
"""

from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from .blocks import Layout
from .cues import IN_NAMES, IN_TEXT
from .metadata import Metadata
from .words import Floats, Ints, Words, split_words

LEADING_WORDS = 10
_ANCESTORS = 14
_BUCKETS = 1 << 13
_SAMPLE = 600  # The characters of a block whose words and signs are counted.
_SIGNS = (b"0123456789", bytes(range(65, 91)), b".!?", b",;", b"$%", b":", b"|/()[]{}=_<>", b" ")
_SIGN = np.array([next((n for n, signs in enumerate(_SIGNS) if byte in signs), 8) for byte in range(256)])
_ENDINGS = {
    end: n for n, ends in enumerate(('.。!！।"”', "?？", ":：", "…>»→›]", "0123456789"), 1) for end in ends
}
_KINDS = {"p": 1, "pre": 2, "table": 3, "ul": 4, "ol": 4, "dl": 4}
_KINDS |= {f"h{level}": 4 + min(level, 4) for level in range(1, 7)}
_H1 = _KINDS["h1"]


class Features(Struct):
    numbers: Floats
    """A row for each block."""
    size: Floats
    words: Ints
    """Hashes of the blocks' leading words."""
    word_block: Ints
    names: Ints
    """Hashes of the words in tags, classes, ids and roles."""
    name_slot: Ints
    """Where each name counts: a block (n), a block's inline parts (n + blocks), a region (n + 2 blocks)."""
    topics: Ints
    """Hashes of the words in the page's address and declared types."""
    start: Ints
    end: Ints
    reach: Floats
    """For each region, how much its names say about a block in it: nothing, if it is the whole page."""
    around: Ints
    """Five regions around each block: the three nearest, and the nearest with 10% and 40% of the text."""
    path: Ints
    """Blocks with the same number sit under the same chain of tags and classes."""


def name_words(layout: Layout) -> Words:
    """The words of each box's tag, class, id and role."""
    return split_words([f"{box.tag} {box.names[:120]}" for box in layout.boxes], camel_case=True)


def describe(layout: Layout, names: Words, metadata: Metadata, url: str) -> Features:
    blocks, boxes, count = layout.blocks, layout.boxes, len(layout.blocks)
    texts = [block.text for block in blocks]
    counts = [(b.linked, b.links, b.bold, b.items, b.code, b.box, _KINDS.get(b.kind, 0)) for b in blocks]
    linked, links, bold, items, code, box_of, kind = np.array(counts).T
    chars = np.array([len(text) for text in texts])
    ending = np.array([_ENDINGS.get(text[-1], 0) for text in texts])
    extras = [
        text.replace("\0", "") for text in (metadata.title or "", metadata.description, _declared(metadata))
    ]
    words = split_words([*[text[:_SAMPLE] for text in texts], *extras])
    sampled = np.diff(words.ends, prepend=-1)
    size = (sampled[:count] - 1) * chars / np.minimum(chars, _SAMPLE)
    link_share = np.minimum(linked / chars, 1)
    prose = size * (1 - link_share) * np.minimum(size / 120, 1)
    overlaps = _overlaps(words, count, prose)

    start = np.array([box.start for box in boxes])
    end = np.array([box.end for box in boxes])
    parent = np.array([box.parent for box in boxes])
    opens = (end > start) & ((start != start[parent]) | (end != end[parent]))
    opens[0] = True
    region_of = opens.cumsum() - 1
    first, last, above = start[opens], end[opens], region_of[parent[opens]]
    slot = np.where(
        end - start > 1, 2 * count + region_of, np.where(end > start, 0, count) + np.minimum(start, count - 1)
    )
    pictures = np.bincount([count, *[box.start for box in boxes if box.tag == "img"]])[:count]

    # The title is the h1, or other block, that shares most words with the page's declared title.
    title = int(np.argmax(overlaps[0] * overlaps[1] + 0.5 * (kind == _H1) + 0.1 * (kind > _H1)))
    index = np.arange(count)
    counted = np.array(
        [
            np.ones(count),
            size,
            size * link_share,
            prose,
            kind >= _H1,
            pictures,
            index == title,
            overlaps[0] * size,
        ]
    )
    before = np.zeros((len(counted), count + 1))
    counted.cumsum(1, out=before[:, 1:])
    total = before[:, -1:] + 1e-3
    held = before[:, last] - before[:, first]
    around = _around(region_of[box_of], above, held[0], held[1] / total[1])
    depth, path = _paths(names, start, end, count)
    alike = np.array([np.bincount(path, row) for row in counted])
    # A section runs from one heading to the next.
    leads = kind >= _H1
    leads[0] = True
    section, heads = leads.cumsum() - 1, leads.nonzero()[0]
    chief = np.maximum.accumulate(index * ((kind == _H1) | (kind == _H1 + 1)))
    groups = _summary(np.concatenate((held, alike, np.add.reduceat(counted, heads, 1)), 1), total)
    member = np.concatenate((around, [path + len(first), section + len(first) + alike.shape[1]]))
    in_text = _cues_in_text(words, count)
    order = path.argsort(kind="stable")
    rank = np.empty(count)
    rank[order] = index - (alike[0].cumsum() - alike[0])[path[order]]
    reach = np.sqrt(np.maximum(1 - (before[1, end] - before[1, start]) / total[1], 0))

    page = np.array([np.log1p(total[:4, 0]) / 3 - 2, total[2:6, 0] / total[[1, 1, 0, 0], 0].clip(1)]).clip(
        -3, 3
    )
    rows = [
        np.log1p([size, links, items, pictures, size / (items + 1), depth, size / size.mean()]) / 2,
        [link_share, np.minimum(bold / chars, 1), np.sqrt(size / total[1]), *_repeats(texts)],
        overlaps,
        _signs(words, sampled)[:, :count],
        kind == np.arange(9)[:, None],
        ending == np.arange(1, 6)[:, None],
        before[:4, :-1] / total[:4],
        (before[[1, 3], :-1] - before[[1, 3], title, None]) / total[[1, 3]],
        [np.arcsinh(index - title) / 3, index == title, index > title, np.log1p(count - index) / 3],
        (index - first[around]) / (last - first)[around],
        np.log1p(index - first[around[:3]]) / 2,
        np.log1p(last[around[:3]] - index) / 2,
        groups[:, member].reshape(-1, count),
        [np.log1p(rank) / 2, rank / alike[0, path], np.log1p(code), np.log1p(index - chief) / 2],
        [_echoes(words, count), chief == title, np.log1p(np.maximum(section - section[title], 0)) / 2],
        _cues_in_names(names, start, end, reach, count),
        in_text,
        in_text[4:, heads[section]],
        in_text[4:, chief],
        page.reshape(-1, 1).repeat(count, 1),
    ]
    leading = (np.arange(len(words.owner)) - words.first[words.owner] < LEADING_WORDS) & (words.owner < count)
    address = url.partition("//")[2][:200].replace("\0", "")
    return Features(
        numbers=np.concatenate(rows, dtype=np.float32).T,
        size=size.astype(np.float32),
        words=words.hashes[leading],
        word_block=words.owner[leading],
        names=names.hashes,
        name_slot=slot[names.owner],
        topics=np.unique(split_words([address, metadata.genre[:300].replace("\0", "")]).hashes),
        start=first,
        end=last,
        reach=reach[opens].astype(np.float32),
        around=around,
        path=path,
    )


def _declared(metadata: Metadata) -> str:
    """What the page's structured data gives as its text."""
    values = (
        record.get(key) for record in metadata.records[:20] for key in ("description", "text", "articleBody")
    )
    return " ".join(value[:2000] for value in values if isinstance(value, str))


def _overlaps(words: Words, count: int, prose: NDArray[Any]) -> NDArray[Any]:
    """How far each block shares its words with the title, the descriptions and the page's prose."""
    bucket = words.hashes & (_BUCKETS - 1)
    own, owner = bucket[: words.first[count]], words.owner[: words.first[count]]
    lengths = np.diff(words.first) + 0.5
    rows = []
    for extra in range(count, count + 3):
        present = np.zeros(_BUCKETS)
        present[bucket[words.first[extra] : words.first[extra + 1]]] = 1
        shared = np.bincount(owner, present[own], count)
        rows += [shared / lengths[:count], np.minimum(shared / lengths[extra], 1)]
    weight = np.minimum(prose / 200, 1)[owner]
    elsewhere = np.bincount(own, weight, _BUCKETS)[own] - weight
    for measure in (np.minimum(elsewhere, 1), np.log1p(elsewhere) / 2):
        rows.append(np.bincount(owner, measure, count) / lengths[:count])
    return np.array(rows)


def _echoes(words: Words, count: int) -> NDArray[Any]:
    """The share of each block's runs of three words that an earlier block has too, as a quotation does."""
    hashes, owner = words.hashes, words.owner[2:]
    runs = (hashes[:-2] + 31 * hashes[1:-1] + 961 * hashes[2:]) % (8 * len(hashes) + 1)
    earliest = np.empty(8 * len(hashes) + 1, np.int32)
    earliest[runs[::-1]] = owner[::-1]
    return np.bincount(owner, earliest[runs] < owner, count)[:count] / (np.diff(words.first)[:count] + 2)


def _cues_in_text(words: Words, count: int) -> NDArray[Any]:
    text, family = IN_TEXT.find(words)
    texts = len(words.ends)
    found = np.bincount(family * texts + text, minlength=IN_TEXT.count * texts).reshape(-1, texts)
    shares: NDArray[Any] = 2 * np.sqrt(found / (np.diff(words.first) + 2))
    return shares[:, :count]


def _cues_in_names(names: Words, start: Ints, end: Ints, reach: NDArray[Any], count: int) -> NDArray[Any]:
    """How strongly the elements around each block are named for each family."""
    box, family = IN_NAMES.find(names)
    row, cells, weight = family * (count + 2), IN_NAMES.count * (count + 2), reach[box] + 0.05
    opened = np.bincount(row + start[box], weight, cells)
    closed = np.bincount(row + np.maximum(end, start + 1)[box], weight, cells)
    strength: NDArray[Any] = np.log1p((opened - closed).reshape(-1, count + 2).cumsum(1)[:, :count])
    return strength.round(4)  # Rounding errors of the running sum must not look like a signal.


def _signs(words: Words, sampled: Ints) -> NDArray[Any]:
    """The share of digits, capitals and each sort of punctuation in each text."""
    cells = (np.arange(len(sampled)) * 9).repeat(sampled) + _SIGN.take(words.data)
    shares: NDArray[Any] = np.sqrt(
        np.bincount(cells, minlength=9 * len(sampled)).reshape(-1, 9).T[:8] / sampled
    )
    return 2 * shares


def _repeats(texts: list[str]) -> list[NDArray[Any]]:
    """Whether each text came before, and how often it is on the page."""
    seen: dict[str, int] = {}
    earliest = np.array([seen.setdefault(text, index) for index, text in enumerate(texts)])
    return [earliest < np.arange(len(texts)), np.log(np.bincount(earliest)[earliest])]


def _around(own: Ints, above: Ints, blocks: NDArray[Any], share: NDArray[Any]) -> Ints:
    chain = np.zeros((_ANCESTORS + 1, len(own)), np.int64)  # The last row stays the whole page.
    chain[0] = np.where(blocks[own] > 1, own, above[own])
    for step in range(1, _ANCESTORS):
        above.take(chain[step - 1], out=chain[step])
    shares, columns = share[chain], np.arange(len(own))
    large = [chain[(shares >= least).argmax(0), columns] for least in (0.1, 0.4)]
    return np.array([*chain[:3], *large])


def _paths(names: Words, start: Ints, end: Ints, count: int) -> tuple[NDArray[Any], Ints]:
    """Each block's depth, and a number for its chain of tags with their first class word."""
    second = np.minimum(names.first[:-1] + 1, names.first[1:] - 1)
    value = names.hashes[names.first[:-1]] + names.hashes[second] // 3
    depth, chain = (
        (np.bincount(start, weight, count + 1) - np.bincount(end, weight, count + 1)).cumsum()[:count]
        for weight in (None, value)
    )
    return depth, np.unique(chain, return_inverse=True)[1]


def _summary(held: NDArray[Any], total: NDArray[Any]) -> NDArray[Any]:
    blocks, size, linked, prose, headings, pictures, title, on_topic = held
    return np.array(
        [
            np.log(blocks) / 3,
            np.log(size / blocks) / 2 - 2,
            np.sqrt(size / total[1]),
            prose / total[3],
            linked / size,
            prose / size,
            headings / blocks,
            np.minimum(pictures / blocks, 1),
            title,
            on_topic / size * 2,
        ]
    )

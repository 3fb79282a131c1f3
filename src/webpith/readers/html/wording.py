"""The features that come from the blocks' own words and signs."""

import numpy as np
from msgspec import Struct

from .cues import IN_TEXT
from .metadata import Metadata
from .words import Array, Words, split_words

_BUCKETS = 1 << 13
_SAMPLE = 400  # The characters of a block whose words and signs are counted.
_SIGNS = (b"0123456789", bytes(range(65, 91)), b".!?", b",;", b"$%", b":", b"|/()[]{}=_<>", b" ")
_SIGN = np.array([next((n for n, signs in enumerate(_SIGNS) if byte in signs), 8) for byte in range(256)])
_LAST_SIGNS = ("0123456789", "…>»→›]", ":：", "?？", '.。!！।"”')
_ENDINGS = {sign: number for number, signs in enumerate(_LAST_SIGNS, 1) for sign in signs}


class Wording(Struct):
    size: Array
    prose: Array
    """The part of the size that reads as sentences: outside links, and in blocks of some length."""
    on_topic: Array
    like_title: Array
    cues: Array
    rows: Array


def describe_wording(texts: list[str], chars: Array, link_share: Array, metadata: Metadata) -> Wording:
    count = len(texts)
    declared = (metadata.title or "", metadata.description, _declared(metadata))
    words = split_words([*[text[:_SAMPLE] for text in texts], *(text.replace("\0", "") for text in declared)])
    sampled = words.ends - np.append(-1, words.ends[:-1])
    lengths = words.first[1:] - words.first[:-1] + 0.5
    size = (sampled[:count] - 1) * chars / np.minimum(chars, _SAMPLE)
    prose = size * (1 - link_share) * np.minimum(size / 120, 1)
    overlaps = _overlaps(words, lengths, prose)
    cells = (np.arange(len(sampled)) * 9).repeat(sampled) + _SIGN.take(words.data)
    signs = np.bincount(cells, minlength=9 * len(sampled)).reshape(-1, 9).T[:8] / sampled
    text, family = IN_TEXT.find(words)
    cues = np.bincount(family * len(lengths) + text, minlength=IN_TEXT.count * len(lengths))
    seen: dict[str, int] = {}
    earliest = np.array([seen.setdefault(text, index) for index, text in enumerate(texts)])
    others = [
        np.arange(count) - earliest,
        np.bincount(earliest)[earliest],
        _echoes(words, count) / lengths[:count],
        np.array([_ENDINGS.get(text[-1], 0) for text in texts]),
    ]
    rows = np.concatenate((overlaps, signs[:, :count], others))
    shares = (cues.reshape(IN_TEXT.count, -1) / lengths)[:, :count]
    return Wording(size, prose, overlaps[0], overlaps[0] * overlaps[1], shares, rows)


def _declared(metadata: Metadata) -> str:
    """What the page's structured data gives as its text."""
    keys = ("description", "text", "articleBody")
    values = (record.get(key) for record in metadata.records[:20] for key in keys)
    return " ".join(value[:2000] for value in values if isinstance(value, str))


def _overlaps(words: Words, lengths: Array, prose: Array) -> Array:
    """How far each block shares its words with the title, the descriptions and the page's other prose."""
    count = len(prose)
    bucket = words.hashes & (_BUCKETS - 1)
    own, owner = bucket[: words.first[count]], words.owner[: words.first[count]]
    rows = []
    for extra in range(count, count + 3):
        present = np.zeros(_BUCKETS, bool)
        present[bucket[words.first[extra] : words.first[extra + 1]]] = True
        shared = np.bincount(owner[present[own]], minlength=count)
        rows += [shared / lengths[:count], np.minimum(shared / lengths[extra], 1)]
    weight = np.minimum(prose / 200, 1)[owner]
    elsewhere = np.bincount(own, weight, _BUCKETS)[own] - weight
    for measure in (np.minimum(elsewhere, 1), elsewhere / (elsewhere + 4)):
        rows.append(np.bincount(owner, measure, count) / lengths[:count])
    return np.array(rows)


def _echoes(words: Words, count: int) -> Array:
    """How many of each block's runs of three words an earlier block has too, as a quotation does."""
    hashes, owner = words.hashes, words.owner[2:]
    buckets = 16 << len(hashes).bit_length()
    runs = (hashes[:-2] + 31 * hashes[1:-1] + 961 * hashes[2:]) & (buckets - 1)
    earliest = np.empty(buckets, np.int32)
    earliest[runs[::-1]] = owner[::-1]
    return np.bincount(owner[earliest[runs] < owner], minlength=count)[:count]

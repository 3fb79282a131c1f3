"""Splits many short texts into hashed words at once, in numpy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Array = NDArray[Any]

_IS_LETTER = np.array([chr(byte).isalpha() or byte > 127 for byte in range(256)])
_IS_UPPER = np.array([65 <= byte <= 90 for byte in range(256)])
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_ANY_CASE = np.uint64(0x2020202020202020)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Words(Struct):
    hashes: Array
    """A 31-bit hash of each word's first eight bytes, whatever their case."""
    owner: Array
    """The index of the text that each word is in."""
    first: Array
    """For each text, the index of its first word, with the number of words at the end."""
    data: Array
    """All texts in UTF-8, each followed by a zero byte."""
    ends: Array
    """Where each text's zero byte is."""


def split_words(texts: Sequence[str], *, camel_case: bool = False) -> Words:
    """The words of `texts`, none of which may hold a zero character."""
    raw = ("\0".join(texts) + "\0" * 9).encode(errors="replace")
    data = np.frombuffer(raw, np.uint8)[:-8]
    letter = _IS_LETTER.take(data)
    goes_on = letter[1:] & letter[:-1]
    if camel_case:
        upper = _IS_UPPER.take(data)
        goes_on &= upper[:-1] | ~upper[1:]
    opens = letter.copy()
    opens[1:] &= ~goes_on
    starts = opens.nonzero()[0]
    lengths = (letter[:-1] & ~goes_on).nonzero()[0] + 1 - starts
    eights = np.ndarray((len(data),), "<u8", raw, strides=(1,))
    heads = (eights[starts] | _ANY_CASE) & _FIRST_BYTES[np.minimum(lengths, 8)]
    ends = (data == 0).nonzero()[0]
    first = np.concatenate(([0], starts.searchsorted(ends)))
    owner = np.arange(len(ends)).repeat(first[1:] - first[:-1])
    return Words((heads * _MIX >> np.uint64(33)).astype(np.int64), owner, first, data, ends)

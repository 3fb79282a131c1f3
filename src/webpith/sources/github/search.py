"""Which files of a repository, and which stretches of the long ones, are worth ranking for a question.

Counting substrings is quick enough for every file of a large repository, and finds a word inside a name
such as `maxRetries`. The passages that are shown are then ranked as on any page.
"""

import math
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from ...passages.standing import standing

LARGEST_FILE = 2 << 20

_FILES = 24
_PIECES = 12
_DEFINED = 0.8  # For defining a name that says all the question, beside 1 for having its words often.
_WEAKEST = 0.5  # Of the best piece's score.
_PIECE_BYTES = 3000
_MOST_WORDS = 12


class Piece(Struct, frozen=True):
    path: str
    label: str
    text: str


def _needles(query: str) -> dict[bytes, str]:
    """What to look for, and the word of the question that each comes from."""
    from ...passages.definitions import SHORT_FORMS
    from ...passages.terms import is_syllable, telling_tokens, token_terms

    needles: dict[str, str] = {}
    for word in telling_tokens(query):
        # A stem is cut back to what it shares with its word: "retri" would not find "retry".
        terms, lower = token_terms(word), word.lower()
        stem = terms[0]
        while not lower.startswith(stem):
            stem = stem[:-1]
        stem = stem.removesuffix("i") if len(stem) > 4 else stem
        if lower.startswith(short := SHORT_FORMS.get(lower.removesuffix("s"), stem)):
            stem = short
        needles |= dict.fromkeys([lower, *terms[1:]] if terms[1:] or len(stem) < 3 else [stem], word)
    telling = [needle for needle in needles if needle[1:] or is_syllable(needle)] or list(needles)
    return {needle.encode(): needles[needle] for needle in telling[:_MOST_WORDS]}


def _counts(text: bytes, needles: list[bytes]) -> list[int]:
    plain = all(needle.isascii() for needle in needles) or text.isascii()
    lower = text.lower() if plain else text.decode(errors="replace").lower().encode()
    return [lower.count(needle) for needle in needles]


def _bm25(counts: list[int], rarity: list[float], length: float) -> float:
    """`length` is relative to the mean."""
    return sum(
        rare * count / (count + 0.6 + 0.6 * length) for count, rare in zip(counts, rarity, strict=True)
    )


def best_paths(paths: list[str], query: str) -> list[str]:
    """By their names alone, for when the files are not at hand. READMEs count as a match."""
    needles = [*_needles(query), b"readme"]
    return sorted(
        paths,
        key=lambda path: (
            -(sum(map(bool, _counts(path.encode(), needles))) + 0.1)
            * standing(path, query)
            / (4 + path.count("/"))
        ),
    )


def search_folder(folder: Path, paths: list[str], query: str) -> list[Piece]:
    def read(path: str) -> bytes:
        try:
            with open(os.path.join(folder, path), "rb", buffering=0) as file:
                return file.read(LARGEST_FILE)
        except OSError:  # A name that this system cannot hold, or a file that was deleted since.
            return b""

    return search(paths, read, query)


def search(paths: list[str], read: Callable[[str], bytes], query: str) -> list[Piece]:
    from ...passages.definitions import Asked, definitions

    words = _needles(query)
    needles = list(words)
    found = []
    for path in paths:
        body = read(path)
        if b"\0" not in body[:4096]:
            counts, named = _counts(body, needles), _counts(path.encode(), needles)
            found.append((path, len(body), counts, named))
    mean = sum(size for _, size, _, _ in found) / max(len(found), 1) + 1
    holders = [sum(bool(counts[at]) for _, _, counts, _ in found) for at in range(len(needles))]
    rarity = [math.log1p((len(found) - held + 0.5) / (held + 0.5)) for held in holders]
    scored = [
        (standing(path, query) * (_bm25(counts, rarity, min(size / mean, 8)) + name), name, path)
        for path, size, counts, named in found
        if (name := _bm25(named, rarity, 0) * 0.6) or any(counts)
    ]
    weights = {words[needle]: rare + 1 for rare, needle in sorted(zip(rarity, needles, strict=True))}
    asked, pieces = Asked(weights), []
    for _, name, path in sorted(scored, reverse=True)[:_FILES]:
        body = read(path)
        for line, stretch in _stretches(body):
            score = _bm25(_counts(stretch, needles), rarity, 1)
            if score or line == 1:
                text = stretch.decode(errors="replace")
                fit = max(map(asked.fit, definitions(text, 0, len(text))), default=0)
                score += fit * sum(rarity) * _DEFINED
                last = line + stretch.rstrip(b"\n").count(b"\n")
                label = path if len(stretch) == len(body) else f"{path}#L{line}-L{last}"
                pieces.append(((score + name) * standing(path, query), path, label, text))
    best = sorted(pieces, key=lambda piece: -piece[0])[:_PIECES]
    best = [piece for piece in best if piece[0] >= best[0][0] * _WEAKEST]
    return [Piece(path, label, text) for _, path, label, text in best]


def _stretches(body: bytes) -> Iterator[tuple[int, bytes]]:
    """Each with the number of its first line. They end before an unindented paragraph where there is one."""
    start, line = 0, 1
    while start < len(body):
        end = len(body)
        if end - start > _PIECE_BYTES * 2:
            low, high = start + _PIECE_BYTES, start + _PIECE_BYTES * 2
            breaks = (
                re.compile(mark).search(body, low, high)
                for mark in (rb"\n\r?\n(?=\S)", rb"\n\r?\n", rb"\n", rb" ")
            )
            end = next((found.end() for found in breaks if found), high)
        yield line, body[start:end]
        start, line = end, line + body.count(b"\n", start, end)

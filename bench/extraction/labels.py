"""Derives, from a page's true text, how much of each block belongs to it."""

from collections import Counter, defaultdict

import numpy as np

from .wcxb import words


def label(texts: list[str], truth: str) -> tuple[np.ndarray, np.ndarray]:
    """Each block's share of words that are in `truth`, and its number of words."""
    wanted = words(truth)
    trigrams = set(zip(wanted, wanted[1:], wanted[2:], strict=False))
    lines = Counter(" ".join(words(line)) for line in truth.splitlines())
    split = [words(text) for text in texts]
    counts = np.array([len(block) for block in split])
    stream = [word for block in split for word in block]
    # Trigrams run across blocks, so a block of one word is judged with its neighbours.
    hits = [trigram in trigrams for trigram in zip(stream, stream[1:], stream[2:], strict=False)]
    covered = np.convolve([*hits, 0, 0], np.ones(3))[: len(stream)] > 0
    share = np.bincount(np.arange(len(texts)).repeat(counts), covered, len(texts)) / np.maximum(counts, 1)
    copies = defaultdict(list)
    for index, block in enumerate(split):
        if block:
            copies[" ".join(block)].append(index)
    support = np.convolve(share * np.sqrt(counts), np.ones(7))[3:-3]
    joined = f" {' '.join(wanted)} "
    for text, places in copies.items():
        if text in lines:
            share[places] = 1
        if len(places) > 1:
            # Of a text that the page repeats more often than the truth does, the copies amid true text count.
            times = max(
                1, joined.count(f" {text} ") if len(text) > 30 else lines[text] or joined.count(f" {text} ")
            )
            share[sorted(places, key=lambda place: -support[place])[times:]] = 0
    return np.clip((share - 0.2) / 0.7, 0, 1), counts

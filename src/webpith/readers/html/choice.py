"""Chooses the blocks that are the page's main content: by the model's odds, then by rules of structure."""

import numpy as np

from .blocks import Layout
from .features import Features, describe, name_words
from .forest import Forest, shipped_model
from .metadata import Metadata
from .structure import complete
from .words import Array

MOST_BLOCKS = 50_000
"""A page with more blocks is a data dump or a whole book. It is given whole, which bounds memory."""


def choose(layout: Layout, metadata: Metadata, url: str, model: Forest | None = None) -> list[bool]:
    if len(layout.blocks) > MOST_BLOCKS:
        return [True] * len(layout.blocks)
    names = name_words(layout)
    features = describe(layout, names, metadata, url)
    odds = (model or shipped_model()).chances(features.numbers)
    liked = odds >= _threshold(odds, features.size)
    kept: list[bool] = liked.tolist()
    complete(kept, layout, names, _weight_of_like(liked, features), metadata, url)
    return kept if any(kept) else [True] * len(kept)


def _weight_of_like(liked: Array, features: Features) -> list[float]:
    """For each block, the share of the chosen text that sits in blocks with the same tags and classes."""
    chosen = np.bincount(features.path, liked * features.size)
    shares: list[float] = (chosen / chosen.sum())[features.path].tolist()
    return shares


def _threshold(odds: Array, size: Array) -> float:
    """The chance from which on keeping a block raises the expected F1 of the whole."""
    order = np.argsort(-odds)
    expected = (odds * size)[order].cumsum()
    f1 = expected / (size[order].cumsum() + expected[-1])
    return float(min(odds[order[f1.argmax()]], 0.5))

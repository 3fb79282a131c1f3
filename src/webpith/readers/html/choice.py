"""Chooses the blocks that are the page's main content."""

from .blocks import Layout
from .metadata import Metadata


def choose(layout: Layout, metadata: Metadata, url: str) -> list[bool]:
    kept = [True] * len(layout.blocks)
    for box in layout.boxes:
        if box.tag in ("nav", "footer"):
            kept[box.start : box.end] = [False] * (box.end - box.start)
    return kept if any(kept) else [True] * len(kept)

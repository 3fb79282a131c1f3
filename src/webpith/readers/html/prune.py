"""Takes the blocks that were not chosen out of the tree."""

from itertools import accumulate

from .blocks import BLOCK_TAGS, Layout


def prune(layout: Layout, kept: list[bool]) -> None:
    blocks = layout.blocks
    before = [0, *accumulate(kept)]
    padded = [*kept, False]  # Serves both one past the end and, as index -1, one before the start.
    gone = [False] * len(layout.boxes)
    for index, box in enumerate(layout.boxes[1:], 1):
        if gone[box.parent]:
            gone[index] = True
            continue
        if box.end > box.start:
            # An inline box may also hold the first words of the block that follows.
            keep = before[box.end + (box.tag not in BLOCK_TAGS and box.end < len(kept))] > before[box.start]
        elif box.tag == "img":
            parent = layout.boxes[box.parent]
            beside_text = parent.start <= box.start < parent.end and parent.end - parent.start == 1
            keep = padded[box.start] and (beside_text or padded[box.start - 1])
            keep = keep or (padded[box.start - 1] and box.start == len(kept))
        else:
            # No block ends here: this is part of the next block, or a picture or an anchor before it.
            keep = padded[box.start] or (padded[box.start - 1] and box.start == len(kept))
        if not keep:
            gone[index] = True
            if box.tag in BLOCK_TAGS and box.end > box.start:
                box.node.clear()  # It stays, empty, to part the text on its two sides.
                box.node.tag = "div"
                box.node.attrs.pop("id", None)
            else:
                box.node.extract()
    for block, keep in zip(blocks, kept, strict=True):
        if not keep and not gone[block.box]:
            for text in block.loose:
                text.data = ""

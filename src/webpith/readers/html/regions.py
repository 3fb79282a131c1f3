"""The groups that each block belongs to: the elements around it, its section, and the blocks like it."""

import numpy as np
from msgspec import Struct

from .blocks import Layout
from .words import Array, Words

_ANCESTORS = 14


class Regions(Struct):
    start: Array
    """Six stretches of blocks around each block: those of the three nearest elements that each hold more,
    of the nearest with 10% and with 40% of the page's text, and from its heading to the next."""
    end: Array
    path: Array
    """Blocks with the same number sit under the same chain of tags and classes."""
    rank: Array
    """How many blocks with that path come before."""
    depth: Array
    box_start: Array
    box_end: Array


def running(rows: Array) -> Array:
    """Each row's sums of its first 0, 1, 2... values."""
    sums = np.zeros((len(rows), rows.shape[1] + 1))
    rows.cumsum(1, out=sums[:, 1:])
    return sums


def find_regions(layout: Layout, names: Words, size: Array, is_heading: Array) -> Regions:
    count, boxes = len(size), layout.boxes
    start = np.array([box.start for box in boxes])
    end = np.array([box.end for box in boxes])
    parent = np.array([box.parent for box in boxes])
    # Nested elements that hold the same blocks are one region.
    opens = (end > start) & ((start != start[parent]) | (end != end[parent]))
    opens[0] = True
    region_of = opens.cumsum() - 1
    first, last, above = start[opens], end[opens], region_of[parent[opens]]
    own = region_of[[block.box for block in layout.blocks]]
    chain = np.zeros((_ANCESTORS + 1, count), np.int64)  # The last row stays the whole page.
    chain[0] = np.where((last - first)[own] > 1, own, above[own])
    for step in range(1, _ANCESTORS):
        chain[step] = above[chain[step - 1]]
    before, index = running(size[None])[0], np.arange(count)
    shares = ((before[last] - before[first]) / before[-1])[chain]
    around = np.array([*chain[:3], *(chain[(shares >= least).argmax(0), index] for least in (0.1, 0.4))])
    leads = is_heading | (index == 0)
    heads, section = np.append(leads.nonzero()[0], count), leads.cumsum() - 1

    # A box counts in a path by its tag and the first word of its class.
    second = np.minimum(names.first[:-1] + 1, names.first[1:] - 1)
    value = names.hashes[names.first[:-1]] + names.hashes[second] // 3
    depth, signature = (
        (np.bincount(start, weight, count + 1) - np.bincount(end, weight, count + 1)).cumsum()[:count]
        for weight in (None, value)
    )
    order = signature.argsort(kind="stable")
    earliest = signature[order].searchsorted(signature)
    rank = np.empty(count)
    rank[order] = index
    starts, ends = np.vstack((first[around], heads[section])), np.vstack((last[around], heads[section + 1]))
    return Regions(starts, ends, earliest, rank - earliest, depth, start, end)

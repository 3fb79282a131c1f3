"""Boosted decision trees, evaluated in numpy for 64 blocks at a time: each block is one bit of a word."""

from functools import cache
from importlib.resources import files

import msgspec
import numpy as np

from .words import Array

DEPTH = 6
CUTS = 15
WEIGHTS_FILE = "weights.msgpack"
_BLOCKS_AT_ONCE = 512


class Forest(msgspec.Struct, frozen=True):
    """Complete trees of `DEPTH` levels, as little-endian arrays.

    Node `n` of a level leads to node `n` of the next level, or, if its feature is above its cut, to node
    `n + 2**level`. So a leaf's number has one bit for the turn taken at each level.
    """

    cuts: bytes
    """float32, by feature and cut."""
    tests: bytes
    """uint16, by node (level after level) and tree: feature * CUTS + cut."""
    leaves: bytes
    """float32, by tree and leaf: what the leaf adds to the log-odds."""

    def chances(self, numbers: Array) -> Array:
        """Each block's chance of being main content."""
        parts = range(0, numbers.shape[1], _BLOCKS_AT_ONCE)
        odds = np.concatenate([self._log_odds(numbers[:, at : at + _BLOCKS_AT_ONCE]) for at in parts])
        chances: Array = 1 / (1 + np.exp(-odds))
        return chances

    def _log_odds(self, numbers: Array) -> Array:
        count = numbers.shape[1]
        cuts = np.frombuffer(self.cuts, "<f4").reshape(-1, CUTS, 1)
        tests = np.frombuffer(self.tests, "<u2").reshape(2**DEPTH - 1, -1)
        padded = np.zeros((len(numbers), 1, count + -count % 64), np.float32)
        padded[:, 0, :count] = numbers
        above = np.packbits(padded > cuts).view(np.uint64).reshape(cuts.size, -1)
        passed = above.take(tests, 0)  # By node, tree and word of blocks.
        reached = np.empty((2**DEPTH, *passed.shape[1:]), np.uint64)
        reached[0] = ~np.uint64(0)
        leaf = np.zeros((tests.shape[1], padded.shape[2]), np.uint8)
        for level in range(DEPTH):
            width = 2**level
            turned = np.bitwise_and(
                reached[:width], passed[width - 1 : 2 * width - 1], out=reached[width : 2 * width]
            )
            reached[:width] ^= turned
            turns = np.unpackbits(np.bitwise_or.reduce(turned).view(np.uint8)).reshape(leaf.shape)
            leaf += turns * np.uint8(width)
        places = leaf[:, :count] + np.arange(0, len(leaf) * 2**DEPTH, 2**DEPTH)[:, None]
        odds: Array = np.frombuffer(self.leaves, "<f4").take(places).sum(0)
        return odds


def decode(data: bytes) -> Forest:
    return msgspec.msgpack.decode(data, type=Forest)


@cache
def shipped_model() -> Forest:
    return decode(files(__package__).joinpath(WEIGHTS_FILE).read_bytes())

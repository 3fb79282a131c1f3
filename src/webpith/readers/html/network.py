"""The small neural network that gives each block its odds of being main content.

A block starts as its numbers and the learned vectors of its words and class names. In each round it then
hears from its neighbours, the regions around it and the blocks like it. Training runs this same `forward`
on JAX arrays.
"""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import msgspec
import numpy as np

from .cues import find
from .features import Features
from .words import Floats, Ints

ROUNDS = 2
WEIGHTS_FILE = "weights.msgpack"
Weights = Mapping[str, Any]
# BLAS starts threads for a product above 2**18 multiplications, and they burn more CPU than they save.
_ROWS_AT_ONCE = 8


class Inputs(NamedTuple):
    """`Features` with each hash looked up in the network's vocabulary. It may hold several pages."""

    numbers: Any
    mass: Any
    words: Any
    word_block: Any
    names: Any
    name_slot: Any
    topics: Any
    topic_region: Any
    start: Any
    end: Any
    reach: Any
    around: Any
    path: Any


class Backend(NamedTuple):
    xp: Any
    add_by: Callable[[Any, Any, int], Any]
    """Sums rows by their group number, into so many groups."""
    dot: Callable[[Any, Any], Any]
    noise: Callable[[Any], Any]
    """Dropout while training."""


def look_up(features: Features, weights: Weights) -> Inputs:
    words, known_words = find(weights["word_hashes"], features.words)
    names, known_names = find(weights["name_hashes"], features.names)
    topics, _ = find(weights["topic_hashes"], features.topics)
    return Inputs(
        features.numbers,
        np.sqrt(features.size)[:, None] / np.float32(10),
        words,
        features.word_block[known_words],
        names,
        features.name_slot[known_names],
        topics,
        np.zeros_like(topics),
        features.start,
        features.end,
        features.reach[:, None],
        np.concatenate((features.around, np.zeros_like(features.around[:1]))),
        features.path,
    )


def forward(weights: Weights, page: Inputs, backend: Backend) -> Any:
    """The log-odds of each block."""
    xp, add_by, dot, noise = backend
    count, regions = len(page.numbers), len(page.start)

    def side_by_side(rows: Any, groups: Any) -> Any:
        return rows[groups.T].reshape(count, -1)

    def mean(sums: Any) -> Any:
        return sums[:, 1:] / (sums[:, :1] + 0.01)

    names = xp.tanh(add_by(weights["names"][page.names], page.name_slot, 2 * count + regions))
    of_regions = names[2 * count :]
    spread = of_regions * page.reach
    inherited = (add_by(spread, page.start, count + 1) - add_by(spread, page.end, count + 1)).cumsum(0)[
        :count
    ]
    topics = xp.tanh(add_by(weights["topics"][page.topics], page.topic_region, regions))
    learned = [
        xp.tanh(add_by(weights["words"][page.words], page.word_block, count)),
        names[:count],
        names[count : 2 * count],
        side_by_side(of_regions, page.around[:1]),
        xp.tanh(inherited / 2),
        topics[page.around[-1]],
    ]
    state = xp.maximum(
        dot(noise(xp.concatenate([page.numbers, *learned], 1)), weights["in"]) + weights["in+"], 0
    )
    for turn in range(ROUNDS):
        said = xp.tanh(dot(noise(state), weights[f"say{turn}"]))
        weighted = xp.concatenate([page.mass, said * page.mass], 1)
        edge = xp.zeros_like(weighted[:1])
        running = xp.concatenate([edge, weighted.cumsum(0)])
        padded = xp.concatenate([edge[:, 1:], said, edge[:, 1:]])
        index = xp.arange(count)
        whole = page.around[-1]
        heard = [
            state,
            padded[:-2],
            padded[2:],
            mean(running[index] - running[xp.maximum(index - 6, page.start[whole])]),
            mean(running[xp.minimum(index + 7, page.end[whole])] - running[index + 1]),
            side_by_side(mean(running[page.end] - running[page.start]), page.around),
            mean(add_by(weighted, page.path, count))[page.path],
        ]
        change = dot(noise(xp.concatenate(heard, 1)), weights[f"hear{turn}"]) + weights[f"hear{turn}+"]
        state = state + xp.maximum(change, 0)
    return dot(state, weights["out"])[:, 0] + weights["out+"]


def _add_by(rows: Floats, groups: Ints, count: int) -> Floats:
    width = rows.shape[1]
    cells = (groups * width)[:, None] + np.arange(width)
    return np.bincount(cells.ravel(), rows.ravel(), count * width).astype(np.float32).reshape(count, width)


def _dot(rows: Floats, matrix: Floats) -> Floats:
    whole = len(rows) - len(rows) % _ROWS_AT_ONCE
    most = rows[:whole].reshape(-1, _ROWS_AT_ONCE, len(matrix)) @ matrix
    return np.concatenate((most.reshape(whole, matrix.shape[1]), rows[whole:] @ matrix))


def chances(features: Features, weights: Weights) -> Floats:
    odds = forward(weights, look_up(features, weights), Backend(np, _add_by, _dot, lambda rows: rows))
    result: Floats = 0.5 + 0.5 * np.tanh(odds / 2)
    return result


def encode(weights: Weights) -> bytes:
    """The weights file: a MessagePack map from name to shape and little-endian values."""
    return msgspec.msgpack.encode(
        {name: (array.shape, array.astype(_stored(name)).tobytes()) for name, array in weights.items()}
    )


def decode(data: bytes) -> Weights:
    arrays = msgspec.msgpack.decode(data, type=dict[str, tuple[list[int], bytes]])
    return {
        name: np.frombuffer(raw, _stored(name))
        .reshape(shape)
        .astype(np.int64 if "hashes" in name else np.float32)
        for name, (shape, raw) in arrays.items()
    }


def _stored(name: str) -> str:
    return "<i4" if "hashes" in name else "<f2"


@cache
def shipped_weights() -> Weights:
    return decode(files(__package__).joinpath(WEIGHTS_FILE).read_bytes())

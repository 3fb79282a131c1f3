"""Fits the reader's network to labelled pages, with JAX."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np

from webpith.readers.html.features import Features
from webpith.readers.html.network import ROUNDS, Backend, Inputs, forward, look_up

WIDTH, MESSAGE = 64, 12
VECTORS = {"word": 8, "name": 12, "topic": 4}
LEAST_SITES = {"word": 15, "name": 12, "topic": 12}  # A rarer token would only teach one site's habits.
EPOCHS = 6
RATE, DECAY, DROPOUT, AVERAGING = 4e-3, 0.1, 0.1, 0.995
TOKEN_DROPOUT = 0.3
# Whole pages lose their words or class names, as pages in other languages or with generated names do.
PAGE_DROPOUT = {"words": 0.25, "names": 0.1, "topics": 0.4}
F1_LOSS = 1.0
JITTER = 0.0
# Batches have one shape, so that JAX compiles once.
BLOCKS, REGIONS, TOKENS, PAGES = 2560, 3584, {"words": 11_000, "names": 36_000, "topics": 400}, 40


@dataclass
class Example:
    domain: str
    features: Features
    share: np.ndarray
    counts: np.ndarray


def vocabulary(examples: list[Example]) -> dict[str, np.ndarray]:
    hashes = {}
    for kind, least in LEAST_SITES.items():
        by_site = defaultdict(set)
        for example in examples:
            by_site[example.domain].update(getattr(example.features, f"{kind}s").tolist())
        sites = Counter(token for tokens in by_site.values() for token in tokens)
        hashes[f"{kind}_hashes"] = np.array(sorted(token for token, count in sites.items() if count >= least))
    return hashes


def _initial(hashes, numbers, random):
    def matrix(rows, columns, gain=1.0):
        return random.normal(0, gain / np.sqrt(rows), (rows, columns))

    weights = {
        f"{kind}s": random.normal(0, 0.02, (len(hashes[f"{kind}_hashes"]), VECTORS[kind])) for kind in VECTORS
    }
    weights["in"] = matrix(numbers + VECTORS["word"] + 4 * VECTORS["name"] + VECTORS["topic"], WIDTH)
    weights |= {"in+": np.zeros(WIDTH), "out": matrix(WIDTH, 1, 0.3), "out+": np.zeros(1)}
    for turn in range(ROUNDS):
        weights[f"say{turn}"] = matrix(WIDTH, MESSAGE)
        weights[f"hear{turn}"] = matrix(WIDTH + 11 * MESSAGE, WIDTH)
        weights[f"hear{turn}+"] = np.zeros(WIDTH)
    return {name: jnp.asarray(value, jnp.float32) for name, value in weights.items()}


def _pack(pages, random):
    """Several pages as one padded `Inputs`, with each block's label, word count and page."""
    parts = defaultdict(list)
    block = region = 0
    for number, (page, example) in enumerate(pages):
        count = len(page.numbers)
        part = np.minimum(page.name_slot // count, 2)
        slot = page.name_slot + part * (BLOCKS - count) + np.where(part == 2, region, block)
        places = {"words": page.word_block + block, "names": slot, "topics": page.topic_region + region}
        for kind, place in places.items():
            # A token goes from the whole page or not at all, or its other uses would stand in for it.
            share = 1 if random.random() < PAGE_DROPOUT[kind] else TOKEN_DROPOUT
            kept = (random.random(4096) > share)[getattr(page, kind) % 4096]
            parts[kind].append(getattr(page, kind)[kept])
            parts[f"{kind}@"].append(place[kept])
        # Shifting a page's numbers together keeps the network from knowing the page by them.
        parts["numbers"].append(page.numbers + random.normal(0, JITTER, page.numbers.shape[1]).astype("f"))
        for name in ("mass", "reach"):
            parts[name].append(getattr(page, name))
        for name in ("start", "end", "path"):
            parts[name].append(getattr(page, name) + block)
        parts["around"].append(page.around.T + region)
        parts["labels"].append(np.stack([example.share, example.counts, np.full(count, number)], 1))
        block, region = block + count, region + len(page.start)

    def joined(name, length, fill=0):
        values = np.concatenate(parts[name])[:length]
        padded = np.full(
            (length, *values.shape[1:]), fill, np.int32 if values.dtype.kind == "i" else np.float32
        )
        padded[: len(values)] = values
        return padded

    # JAX leaves out of a sum the tokens whose place is negative.
    tokens = [
        array for kind, room in TOKENS.items() for array in (joined(kind, room), joined(f"{kind}@", room, -1))
    ]
    ranges = [joined(name, REGIONS) for name in ("start", "end", "reach")]
    rows = joined("numbers", BLOCKS), joined("mass", BLOCKS)
    return Inputs(*rows, *tokens, *ranges, joined("around", BLOCKS).T, joined("path", BLOCKS)), joined(
        "labels", BLOCKS
    )


def _batches(pages, random):
    bins = []
    for index in random.permutation(len(pages)):
        page = pages[index][0]
        need = np.array(
            [len(page.numbers), len(page.start), len(page.names) * 0.75, len(page.words) * 0.75, 1]
        )
        room = np.array([BLOCKS, REGIONS, TOKENS["names"], TOKENS["words"], PAGES])
        if (need <= room).all():
            fitting = next((one for one in bins[-3:] if (one[0] + need <= room).all()), None)
            if fitting is None:
                bins.append(fitting := [np.zeros(5), []])
            fitting[0] += need
            fitting[1].append(pages[index])
    return [members for _, members in bins]


def _loss(weights, inputs, labels, masks):
    masks = iter(masks)
    backend = Backend(
        jnp, jax.ops.segment_sum, jnp.matmul, lambda rows: rows * next(masks)[:, : rows.shape[1]]
    )
    odds = forward(weights, inputs, backend)
    share, counts, page = labels[:, 0], labels[:, 1], labels[:, 2].astype(int)

    def per_page(values):
        return jax.ops.segment_sum(values, page, PAGES)

    # Each page counts once, and a block by its words, as in the score. The root lifts headings and labels.
    weight = counts**0.8
    weight = weight / (per_page(weight * (0.15 + 0.85 * share)) + 5)[page]
    entropy = (weight * (jax.nn.softplus(odds) - share * odds)).sum()
    chosen = jax.nn.sigmoid(odds) * counts
    f1 = 2 * per_page(chosen * share) / (per_page(chosen + share * counts) + 1)
    return (entropy - F1_LOSS * f1.sum()) / 16


@jax.jit
def _step(state, inputs, labels, masks, rate):
    """AdamW, with a running average of the weights."""
    weights, mean, square, average, steps = state
    steps += 1
    slopes = jax.grad(_loss)(weights, inputs, labels, masks)
    norm = jnp.sqrt(sum((slope**2).sum() for slope in slopes.values()))
    slopes = jax.tree.map(lambda slope: slope / jnp.maximum(norm, 1), slopes)
    mean = jax.tree.map(lambda old, slope: 0.9 * old + 0.1 * slope, mean, slopes)
    square = jax.tree.map(lambda old, slope: 0.99 * old + 0.01 * slope**2, square, slopes)
    weights = jax.tree.map(
        lambda weight, m, s: weight - rate * (m / (jnp.sqrt(s / (1 - 0.99**steps)) + 1e-4) + DECAY * weight),
        weights,
        mean,
        square,
    )
    memory = jnp.minimum(AVERAGING, steps / (steps + 9))
    average = jax.tree.map(lambda old, new: memory * old + (1 - memory) * new, average, weights)
    return weights, mean, square, average, steps


def fit(examples: list[Example], seed: int = 0) -> dict[str, np.ndarray]:
    random = np.random.default_rng(seed)
    hashes = vocabulary(examples)
    pages = [(look_up(example.features, hashes), example) for example in examples]
    weights = _initial(hashes, pages[0][0].numbers.shape[1], random)
    zeros = jax.tree.map(jnp.zeros_like, weights)
    state = (weights, zeros, zeros, weights, jnp.float32(0))
    # Drawing dropout masks costs more than the step itself, so steps draw from a stock of them.
    widest = max(len(weights["in"]), len(weights["hear0"]))
    stock = [
        jnp.asarray((random.random((BLOCKS, widest)) > DROPOUT) / (1 - DROPOUT), jnp.float32)
        for _ in range(24)
    ]
    for epoch in range(EPOCHS):
        batches = _batches(pages, random)
        for number, members in enumerate(batches):
            progress = (epoch + number / len(batches)) / EPOCHS
            rate = RATE * min(progress * 20 + 0.02, 1.1 - progress)
            masks = [stock[index] for index in random.choice(len(stock), 1 + 2 * ROUNDS, replace=False)]
            state = _step(state, *_pack(members, random), masks, rate)
    return hashes | {name: np.asarray(value) for name, value in state[3].items()}

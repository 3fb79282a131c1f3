"""Fits the reader's forest to labelled pages, with LightGBM."""

from dataclasses import dataclass

import lightgbm
import numpy as np

from webpith.readers.html.features import Features
from webpith.readers.html.forest import CUTS, DEPTH, Forest

# Labels are noisy and sites are few, so each split picks among few features, cut at random.
SETTINGS = {
    "objective": "cross_entropy",
    "boost_from_average": False,
    "max_depth": DEPTH,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
    "num_iterations": 480,
    "learning_rate": 0.1,
    "num_leaves": 48,
    "feature_fraction_bynode": 0.1,
    "extra_trees": True,
    "min_data_in_leaf": 50,
    "lambda_l2": 100,
}


@dataclass
class Example:
    features: Features
    share: np.ndarray
    counts: np.ndarray

    @property
    def weight(self) -> np.ndarray:
        """Each page counts about once, and a block by its words. The power lifts headings and labels."""
        weight = self.counts**0.7
        return weight / ((weight * (0.15 + 0.85 * self.share)).sum() + 5)


def fit(pages: list[Example]) -> Forest:
    weight = np.concatenate([page.weight for page in pages])
    weight /= weight.mean()
    # Most blocks weigh next to nothing. A sample of them, weighted up, trains faster and as well.
    odds = np.minimum(weight * 2, 1)
    drawn = np.random.default_rng(0).random(len(weight)) < odds
    rows = np.concatenate([page.features.numbers for page in pages], 1)[:, drawn]
    cuts = np.array([_cuts(row) for row in rows], "<f4")
    bins = np.array(
        [row_cuts.searchsorted(row) for row_cuts, row in zip(cuts, rows, strict=True)], np.float32
    )
    data = lightgbm.Dataset(
        bins.T,
        np.concatenate([page.share for page in pages])[drawn],
        weight=weight[drawn] / odds[drawn],
    )
    trees = lightgbm.train(SETTINGS, data).dump_model()["tree_info"]
    tests, leaves = np.zeros((2**DEPTH - 1, len(trees)), "<u2"), np.zeros((len(trees), 2**DEPTH), "<f4")
    for number, tree in enumerate(trees):
        _complete(tree["tree_structure"], 0, 0, tests[:, number], leaves[number])
    return Forest(cuts.tobytes(), tests.tobytes(), leaves.tobytes())


def _cuts(values: np.ndarray) -> np.ndarray:
    """Quantiles. A rare feature spends them on the values that it takes when it is present."""
    values = np.sort(values[::3])
    for count in (CUTS, 2 * CUTS, 4 * CUTS, 16 * CUTS, 64 * CUTS):
        cuts = np.unique(values[np.arange(1, count + 1) * len(values) // (count + 1)])
        if len(cuts) >= CUTS - 3:
            break
    return cuts[np.linspace(0, len(cuts) - 1, CUTS).round().astype(int)]


def _complete(node: dict, level: int, place: int, tests: np.ndarray, leaves: np.ndarray) -> None:
    """Writes a LightGBM tree in the reader's form. An early leaf's value goes to all leaves below it."""
    if "leaf_value" in node:
        leaves[place :: 2**level] = node["leaf_value"]
        return
    tests[2**level - 1 + place] = node["split_feature"] * CUTS + int(node["threshold"])
    _complete(node["left_child"], level + 1, place, tests, leaves)
    _complete(node["right_child"], level + 1, place + 2**level, tests, leaves)

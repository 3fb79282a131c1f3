"""Trains the page reader's model on WCXB (by Murrough Foley, CC BY 4.0).

    python -m bench.extraction.train WCXB_FOLDER                 writes the weights that the package ships
    python -m bench.extraction.train WCXB_FOLDER --folds FOLDER  writes a model for each fold, for scoring

Needs `pip install lightgbm`. Pages of WCXB's `test` folder, and all pages of its domains, are left out.
"""

import argparse
from pathlib import Path

import msgspec

from webpith.readers.html import forest
from webpith.readers.html.features import describe, name_words
from webpith.readers.html.page import load

from .labels import label
from .learning import Example, fit
from .wcxb import FOLDS, development_pages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("wcxb", type=Path)
    parser.add_argument("--folds", type=Path)
    arguments = parser.parse_args()
    examples = []
    for sample in development_pages(arguments.wcxb):
        source = load(sample.html, sample.url)
        if sample.truth and source.layout.blocks and not source.recovered:
            features = describe(source.layout, name_words(source.layout), source.metadata, sample.url)
            labels = label([block.text for block in source.layout.blocks], sample.truth)
            examples.append((sample.fold, Example(features, *labels)))
    targets = {None: Path(forest.__file__).with_name(forest.WEIGHTS_FILE)}
    if arguments.folds:
        arguments.folds.mkdir(parents=True, exist_ok=True)
        targets = {fold: arguments.folds / f"fold{fold}.msgpack" for fold in range(FOLDS)}
    for held_out, path in targets.items():
        path.write_bytes(
            msgspec.msgpack.encode(fit([example for fold, example in examples if fold != held_out]))
        )
        print("Wrote", path, flush=True)


if __name__ == "__main__":
    main()

"""Word F1 and CPU time on WCXB, by page type, beside the peers that are installed.

    python -m bench.extraction.accuracy WCXB_FOLDER FOLDS_FOLDER

FOLDS_FOLDER comes from `bench.extraction.train --folds`. Each page is read with the model that saw no page
of its site. Peers: `pip install trafilatura rs-trafilatura` (the second needs Python 3.12).
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

from webpith.readers.html import forest
from webpith.readers.html.page import load, to_document

from .readers import peers
from .wcxb import FOLDS, development_pages, without_addresses, word_f1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("wcxb", type=Path)
    parser.add_argument("folds", type=Path)
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    arguments = parser.parse_args()
    samples = development_pages(arguments.wcxb)
    models = [forest.decode((arguments.folds / f"fold{n}.msgpack").read_bytes()) for n in range(FOLDS)]
    others = {} if arguments.alone else peers()
    scores = defaultdict(lambda: defaultdict(list))
    seconds = defaultdict(float)
    for sample in samples:  # The readers take turns, so that a busy moment slows them alike.
        html, model = sample.html, models[sample.fold]
        ours = {"webpith": lambda html, url, model=model: to_document(load(html, url), False, model).markdown}
        for name, read in (ours | others).items():
            started = time.process_time()
            text = read(html, sample.url)
            seconds[name] += time.process_time() - started
            f1 = word_f1(without_addresses(text), sample.truth)
            scores[name]["all"].append(f1)
            scores[name][sample.kind].append(f1)
    kinds = sorted(scores["webpith"])
    print("| Reader | CPU ms a page |", *(f"{kind} ({len(scores['webpith'][kind])}) |" for kind in kinds))
    print("|---" * (len(kinds) + 2) + "|")
    for name, by_kind in scores.items():
        cells = (f"{mean(by_kind[kind]):.3f} |" for kind in kinds)
        print(f"| {name} | {seconds[name] / len(samples) * 1000:.1f} |", *cells)


if __name__ == "__main__":
    main()

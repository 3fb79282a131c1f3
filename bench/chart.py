"""Draw the comparison with the peers. Needs `pip install matplotlib`.

python -m bench.speed --pages PAGES --peers PEERS --json figures.json
python bench/chart.py figures.json docs/images/speed.png
"""

import argparse
import json
from pathlib import Path

from matplotlib.figure import Figure

PANELS = {
    "CPU for one fetch, ms": "fetch CPU, ms",
    "20 pages at once, ms": "20 at once, ms",
    "Memory after 60 pages, MB": "memory after 60 pages, MB",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("figures", type=Path)
    parser.add_argument("image", type=Path)
    options = parser.parse_args()
    systems = json.loads(options.figures.read_bytes())["peers"]
    figure = Figure(figsize=(10, 1.9), layout="constrained")
    for axes, (title, measure) in zip(
        figure.subplots(1, len(PANELS), sharey=True), PANELS.items(), strict=True
    ):
        values = {name: row[measure] for name, row in reversed(systems.items()) if measure in row}
        colours = ["#1f6feb" if name == "webpith" else "#afb8c1" for name in values]
        axes.bar_label(axes.barh(list(values), values.values(), color=colours), fmt="{:,.0f}", padding=3)
        axes.set_title(title, loc="left", fontsize=11)
        axes.set(xticks=[], xlim=(0, max(values.values()) * 1.25), frame_on=False)
        axes.tick_params(length=0)
    figure.supxlabel("Shorter is better", fontsize=9, color="#57606a")
    figure.savefig(options.image, dpi=120)


if __name__ == "__main__":
    main()

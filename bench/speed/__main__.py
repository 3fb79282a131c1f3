"""Time webpith beside its peers, and every feature through every face, with loopback as the whole network.

npm install --prefix PEERS pi-web-access@0.48.0 mcp-searxng@2.4.0    # needs Node 22
python -m bench.speed --pages WCXB/dev/html --peers PEERS
"""

import argparse
import json
import os
import random
import socket
import sys
import tempfile
from pathlib import Path

from . import peers


def isolate():
    """Start again in a network namespace that has nothing but loopback."""
    if [name for _, name in socket.if_nameindex()] != ["lo"] and not os.environ.get("BENCH_ISOLATED"):
        script = 'ip link set lo up && BENCH_ISOLATED=1 exec "$@"'
        command = [sys.executable, "-m", "bench.speed", *sys.argv[1:]]
        os.execvp("unshare", ["unshare", "--net", "--map-root-user", "sh", "-c", script, "sh", *command])


def cell(figure):
    if isinstance(figure, float):
        return f"{figure:.1f}" if figure < 100 else f"{figure:,.0f}"
    return ", ".join(map(str, figure)) if isinstance(figure, list) else str(figure)


def print_table(corner, rows):
    columns = list(dict.fromkeys(name for row in rows.values() for name in row))
    print(f"\n| {' | '.join([corner, *columns])} |\n|{'---|' * (len(columns) + 1)}")
    for name, row in rows.items():
        print(f"| {' | '.join([name, *(cell(row.get(column, '')) for column in columns)])} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=Path, required=True, help="a folder of real HTML pages")
    parser.add_argument("--peers", type=Path, help="the folder in which npm installed the peers")
    parser.add_argument("--seed", type=int, default=1, help="picks the sample of pages")
    parser.add_argument("--soak", type=int, default=5000, help="pages in the long run; 0 for none")
    parser.add_argument("--only", help="'peers', or a pattern for the names of features")
    parser.add_argument("--json", type=Path, help="also write the figures here")
    options = parser.parse_args()
    isolate()
    files = sorted(options.pages.glob("*.html*"))
    if not files:
        parser.error(f"{options.pages} holds no .html or .html.gz files")
    files = random.Random(options.seed).sample(files, min(len(files), 500))
    figures = {}
    with tempfile.TemporaryDirectory() as scratch:
        if options.only in (None, "peers"):
            programs = options.peers and options.peers.resolve() / "node_modules/.bin"
            table = figures["peers"] = peers.compare(
                files, programs, os.environ["PATH"], scratch, options.soak
            )
            rows = {
                measure: {name: row[measure] for name, row in table.items() if measure in row}
                for measure in table["webpith"]
            }
            print_table("Measure", rows)
        if options.only != "peers":
            from . import features

            figures["features"] = features.measure(Path(scratch), options.only or "")
            print_table("CPU ms / wall ms", figures["features"])
    if options.json:
        options.json.write_text(json.dumps(figures, indent=1))


main()

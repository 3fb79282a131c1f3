"""The command line: parse, call the client, show."""

import gc
import os


def main() -> None:
    # Collecting while modules load finds nothing and costs a sixth of the start; so does collecting at exit.
    gc.set_threshold(200_000, 10, 10)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our arrays are small; its threads only spin.
    from .root import run

    try:
        run()
    finally:
        gc.freeze()

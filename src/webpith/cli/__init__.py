"""The command line: parse, call the client, show."""

import gc


def main() -> None:
    # Collecting while modules load finds nothing and costs a sixth of the start; so does collecting at exit.
    gc.set_threshold(200_000, 10, 10)
    from .root import run

    try:
        run()
    finally:
        gc.freeze()

"""The worker's side: take a pickled call from standard input, run it, send back the result."""

import gc
import os
import pickle
import signal
import sys
from contextlib import suppress
from typing import BinaryIO

from ..errors import Kind, WebpithError

LENGTH_BYTES = 8


def frame(value: object) -> bytes:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(LENGTH_BYTES) + data


def _die_with_parent(lifeline: int) -> None:
    """Nothing is ever written to this pipe, so its one event is the parent's end. SIGIO then ends us too.

    Unlike a watching thread, this works while a conversion is stuck in C.
    """
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _answer(job: bytes) -> bytes:
    try:
        function, args, kwargs = pickle.loads(job)
        return frame((function(*args, **kwargs), None))
    except WebpithError as error:
        return frame((None, error))
    except BaseException as error:  # A panic in a Rust extension is not an `Exception`.
        problem = f"The converter failed on this input ({type(error).__name__}: {str(error)[:200]})."
        return frame((None, WebpithError(f"{problem} Try mode raw, or another source.", Kind.UNREADABLE)))


def serve(jobs: BinaryIO, replies: BinaryIO) -> None:
    while length := int.from_bytes(jobs.read(LENGTH_BYTES)):
        replies.write(_answer(jobs.read(length)))
        replies.flush()


if __name__ == "__main__":
    _die_with_parent(int(sys.argv[1]))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    gc.set_threshold(50_000, 20, 20)  # Conversions make many short-lived objects and few cycles.
    wire = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not land among the replies.
    with suppress(BrokenPipeError):
        serve(sys.stdin.buffer, wire)
    os._exit(0)

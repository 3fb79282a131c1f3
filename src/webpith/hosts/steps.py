"""The things that set-up can do. Each says what it is before it is done."""

import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ..config.files import replace_file
from ..errors import Kind, WebpithError

_COMMAND_SECONDS = 300


class Step(Struct, frozen=True):
    """With no `do` it only tells of something that is left as it is."""

    says: str
    do: Callable[[], None] | None = None


def run_command(command: Sequence[str]) -> Step:
    def do() -> None:
        try:
            done = subprocess.run(
                [shutil.which(command[0]) or command[0], *command[1:]],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_COMMAND_SECONDS,
            )
        except subprocess.TimeoutExpired:
            problem = f"it did not end in {_COMMAND_SECONDS} s"
        else:
            if not done.returncode:
                return
            problem = (done.stderr or done.stdout).strip()[-600:] or f"exit code {done.returncode}"
        raise WebpithError(f"{command[0]} failed: {problem}", Kind.CONFIG)

    return Step(f"Run: {shlex.join(command)}", do)


def write_file(path: Path, data: bytes) -> None:
    """An existing file keeps its permissions. A new one is private, as users put keys in such files."""
    path.resolve().parent.mkdir(parents=True, exist_ok=True)
    mode = path.stat().st_mode & 0o777 if path.exists() else 0o600
    if not mode & 0o200:
        raise WebpithError(f"{path} is read-only.", Kind.CONFIG)
    replace_file(path, data, mode)


def delete_file(path: Path) -> None:
    """And its folder, if that is then empty."""
    path.unlink()
    with suppress(OSError):
        path.parent.rmdir()

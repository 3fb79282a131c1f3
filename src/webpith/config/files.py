"""Reading settings files, and changing ours without ever leaving it half written."""

import json
import os
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..errors import Kind, WebpithError
from .paths import private_folder


def read_json(path: Path) -> dict[str, Any]:
    """The object in a JSON file; empty when the file is missing or blank."""
    try:
        data = path.read_bytes()
        values = json.loads(data) if data.removeprefix(b"\xef\xbb\xbf").strip() else {}
        json.dumps(values, ensure_ascii=False).encode()  # JSON can spell half of a surrogate pair.
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except json.JSONDecodeError as error:
        problem = f"line {error.lineno}, column {error.colno}: {error.msg}. It must be plain JSON"
    except (ValueError, RecursionError):
        problem = "it is not JSON in UTF-8"
    except OSError as error:
        problem = str(error.strerror)
    else:
        if isinstance(values, dict):
            return values
        problem = "it must hold one JSON object"
    raise WebpithError(f"Cannot read {path}: {problem}. Correct or remove the file.", Kind.CONFIG)


def replace_file(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Put `data` at `path` in one step. A symlink, as dotfile managers make, is written through."""
    path = path.resolve()
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        os.chmod(draft, mode)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    # SQLite's file lock is the one that the standard library offers on every platform.
    lock = path.with_name(f".{path.name}.lock")
    lock.touch(0o600)
    with closing(sqlite3.connect(lock, timeout=10, isolation_level=None)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        yield


def update_json(path: Path, change: Callable[[dict[str, Any]], None]) -> None:
    """Apply `change` to the file's object, one process at a time. If it raises, the file stays as it was."""
    try:
        private_folder(path.parent)
        with _locked(path):
            values = read_json(path)
            change(values)
            replace_file(path, json.dumps(values, indent=2, ensure_ascii=False).encode() + b"\n")
    except (OSError, sqlite3.Error) as error:
        raise WebpithError(
            f"Cannot write {path}: {error}. Nothing was changed. Free some space, or point WEBPITH_HOME "
            "at a folder that can be written.",
            Kind.STORAGE,
        ) from None

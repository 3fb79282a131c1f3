"""The folder of clones. A clone is built aside, moved in whole and never changed, so none needs a lock."""

import hashlib
import os
import re
import shutil
import stat
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from ...config import paths
from ...errors import Kind, WebpithError
from ...runtime import Access, Runtime
from .links import short_ref

_RECORD = Path(".git", "webpith.json")
_UNFINISHED = ".unfinished-"
_ABANDONED_SECONDS = 3600


class Clone(Struct, frozen=True):
    url: str
    ref: str
    """In full, or a commit's id."""
    commit: str
    default: bool
    size: int
    description: str | None = None
    folder: str = ""
    checked_at: float = 0
    """When the ref was last seen to point at this commit: the time of the record's file."""


def folder_size(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                size += os.lstat(os.path.join(parent, name)).st_size
    return size


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():  # Windows refuses to delete git's read-only files.
        for path in folder.rglob("*"):
            with suppress(OSError):
                path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder, ignore_errors=True)


def _root(rt: Runtime) -> Path:
    given = rt.config.settings.github_clone.clone_path
    return paths.expand(given) if given else paths.folder(rt.config.env, "cache") / "clones"


def forget(rt: Runtime, meant: Callable[[str], bool]) -> set[str]:
    """Removes the clones whose repository's address, in lower case, is `meant`. Gives those addresses."""
    gone = set()
    for folder in list(_root(rt).glob("webpith-*/*@*")):
        if meant(address := "https://github.com/" + folder.name.partition("@")[0].replace("+", "/")):
            remove(folder)
            if folder.exists():
                raise WebpithError(
                    f"The clone {folder} could not be deleted. Delete it by hand.", Kind.STORAGE
                )
            gone.add(address)
    return gone


class Cache:
    def __init__(self, rt: Runtime) -> None:
        settings = rt.config.settings.github_clone
        self._root = _root(rt)
        self.cap = settings.max_cache_size_mb * 2**20
        # Remote callers have clones of their own, all made without a token.
        shelf = "webpith-public" if rt.access is Access.REMOTE else "webpith-own"
        self.folder = paths.private_folder(paths.private_folder(self._root) / shelf)
        self.folder.chmod(0o700)

    def _clones(self, pattern: str) -> list[Clone]:
        """The most recently checked first."""
        found = []
        for folder in self._root.glob(pattern):
            with suppress(OSError, msgspec.DecodeError):
                clone = msgspec.json.decode((folder / _RECORD).read_bytes(), type=Clone)
                checked_at = (folder / _RECORD).stat().st_mtime
                found.append(msgspec.structs.replace(clone, folder=str(folder), checked_at=checked_at))
        return sorted(found, key=lambda clone: -clone.checked_at)

    def of(self, name: str, url: str) -> list[Clone]:
        pattern = f"{self.folder.name}/{name.lower().replace('/', '+')}@*"
        return [clone for clone in self._clones(pattern) if clone.url.lower() == url.lower()]

    def confirm(self, clone: Clone) -> None:
        with suppress(OSError):
            os.utime(clone.folder / _RECORD)

    def begin(self) -> Path:
        return Path(tempfile.mkdtemp(prefix=_UNFINISHED, dir=self.folder))

    def admit(self, name: str, built: Path, clone: Clone) -> Clone:
        """Move a finished clone in. Older clones of its ref go, and then the oldest until the cap holds."""
        (built / _RECORD).write_bytes(msgspec.json.encode(clone))
        identity = hashlib.sha256(
            repr((clone.url, clone.ref, clone.commit, clone.default)).encode()
        ).hexdigest()
        label = re.sub(r"[^\w.-]", "-", short_ref(clone.ref))[:24]
        folder = self.folder / f"{name.lower().replace('/', '+')}@{label}-{identity[:8]}"
        if not (folder / _RECORD).exists():
            remove(folder)
        try:
            built.rename(folder)
        except OSError:
            if not (folder / _RECORD).exists():  # Otherwise another process was quicker.
                raise
        clone = msgspec.structs.replace(clone, folder=str(folder))
        self.confirm(clone)
        used = clone.size
        for other in self._clones("webpith-*/*@*"):
            if other.folder == clone.folder:
                continue
            same = (other.url, other.ref, Path(other.folder).parent) == (clone.url, clone.ref, self.folder)
            if (same and other.commit != clone.commit) or used + other.size > self.cap:
                doomed = self.begin()
                with suppress(OSError):
                    os.rename(other.folder, doomed / "clone")
                remove(doomed)
            else:
                used += other.size
        for left in self.folder.glob(f"{_UNFINISHED}*"):  # By a process that was killed.
            with suppress(OSError):
                if time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                    remove(left)
        return clone

"""The documents in a folder, each with what tells whether it has changed."""

import os
from pathlib import Path

from msgspec import Struct

from ..errors import Kind, WebpithError
from ..sources.files import version_of

MAX_FILES = 50_000
MAX_ENTRIES = 500_000

_ENDINGS = (
    *(".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc", ".asciidoc", ".org"),
    *(".html", ".htm", ".xhtml", ".pdf"),
)
_BARE_NAMES = {"readme", "changelog", "changes", "news", "install", "license", "faq", "todo"}
# Other people's packages, and the second copy that Sphinx keeps of every page.
_SKIPPED = {"node_modules", "bower_components", "site-packages", "__pycache__", "__MACOSX", "_sources"}
_MARKERS = {
    "pyvenv.cfg",
    "conda-meta",
    "CACHEDIR.TAG",
}  # Of an environment or a build cache, whatever its name.


class Listing(Struct):
    versions: dict[str, str] = {}
    problems: dict[str, str] = {}


def walk(root: Path, *, pdf_only: bool) -> Listing:
    """Links are never followed: one that stays inside leads to what is listed anyway."""
    found, folders, entries = Listing(), [str(root)], 0
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as scan:
                children = list(scan)
        except OSError as error:
            found.problems[folder] = str(error.strerror)
            continue
        if folder != str(root) and any(child.name in _MARKERS for child in children):
            continue
        for child in children:
            name = child.name.lower()
            wanted = name.endswith(".pdf") if pdf_only else name.endswith(_ENDINGS) or name in _BARE_NAMES
            if name.startswith((".", "~$")) or child.name in _SKIPPED:
                continue
            if child.is_dir(follow_symlinks=False):
                folders.append(child.path)
            elif wanted:
                _add(found, child, root)
        entries += len(children)
        if entries > MAX_ENTRIES or len(found.versions) > MAX_FILES:
            raise WebpithError(
                f"{root} holds over {MAX_FILES:,} documents or {MAX_ENTRIES:,} files. Name a part of it.",
                Kind.TOO_LARGE,
            )
    return found


def _add(found: Listing, child: os.DirEntry[str], root: Path) -> None:
    try:
        child.path.encode()
        if child.is_file(follow_symlinks=False):
            found.versions[child.path] = version_of(os.stat(child))
        elif child.is_symlink() and not Path(os.path.realpath(child)).is_relative_to(root):
            found.problems[child.path] = "a link out of the folder"
    except UnicodeEncodeError:
        found.problems[child.path.encode(errors="replace").decode()] = "its name is not UTF-8"
    except OSError as error:
        found.problems[child.path] = str(error.strerror)

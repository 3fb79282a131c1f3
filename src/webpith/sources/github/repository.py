"""A repository's root, folders and files as documents."""

import posixpath
import re
from collections import Counter
from contextlib import suppress
from difflib import get_close_matches

from ...calls import each, stage
from ...errors import Kind, WebpithError
from ...model.document import Document
from ...model.fetch import FetchOptions
from ...readers.charsets import decode
from ...runtime import Access
from . import search
from .files import download, file_document, write_file
from .hub import Hub
from .links import Link
from .shapes import Entry
from .trees import Tree, open_tree
from .writer import Writer

_LISTED = 150  # Entries. Deeper levels are listed while they fit; a folder's own entries always are.
_README = re.compile(r"readme(?:\.(md|markdown)|\.(\w+))?", re.IGNORECASE)
_DOWNLOADED_FOR_QUERY = 12


async def read(hub: Hub, link: Link, options: FetchOptions) -> Document:
    if link.kind == "blob":
        place = "/".join(link.rest)
        try:
            body, size = await download(hub, link.name, place)
            return await file_document(hub, link.name, place, body, size)
        except WebpithError as error:
            # The tree tells whether it is a folder, or which of repository, ref and path is wrong.
            if error.kind not in (Kind.NOT_FOUND, Kind.QUOTA, Kind.NETWORK, Kind.TRANSIENT):
                raise
    tree = await open_tree(hub, link, options)
    entry = next((entry for entry in tree.entries if entry.path == tree.path), None)
    if tree.path and entry is None:
        raise _no_path(tree)
    if entry and entry.type == "commit":
        raise WebpithError(
            f"{tree.path} is a submodule: another repository at commit {entry.sha}. The file .gitmodules has "
            "its address.",
            Kind.UNSUPPORTED,
        )
    if entry and entry.type == "blob":
        document = await file_document(
            hub, tree.name, f"{tree.ref}/{tree.path}", await tree.read(entry), entry.size
        )
        if not entry.is_file:
            document.notes.append("This is a symbolic link: the text is its target, which is not followed.")
        return document
    prefix = f"{tree.path}/" if tree.path else ""
    inside = [entry for entry in tree.entries if entry.path.startswith(prefix)]
    out = Writer(f"{tree.name}/{prefix}".rstrip("/"), "git" if tree.folder else "GitHub API")
    out.document.notes += tree.notes
    if tree.folder and hub.rt.access is not Access.REMOTE:
        hub.clone = str(tree.folder)
    if not (options.query and await _write_matches(out, tree, inside, options.query)):
        await _write_folder(out, tree, inside, prefix)
    return out.finish()


def _no_path(tree: Tree) -> WebpithError:
    name = tree.path.rpartition("/")[2].lower()
    paths = [entry.path for entry in tree.entries]
    near = [path for path in paths if path.rpartition("/")[2].lower() == name][:3]
    beside = [path for path in paths if path.rpartition("/")[0] == tree.path.rpartition("/")[0]]
    near = near or get_close_matches(tree.path, beside[:2000], 3, 0.8)
    advice = f"Similar: {', '.join(near)}" if near else f"See https://github.com/{tree.name}/tree/{tree.ref}"
    return WebpithError(f"{tree.name} has no {tree.path} at {tree.ref}. {advice}", Kind.NOT_FOUND)


async def _write_folder(out: Writer, tree: Tree, inside: list[Entry], prefix: str) -> None:
    out.heading(1, out.document.title or "")
    out.text(None if prefix else tree.description)
    out.facts(f"Ref {tree.ref}", tree.commit != tree.ref and tree.commit and f"commit {tree.commit[:12]}")
    out.text(tree.hub.clone and f"Local clone: {tree.hub.clone}")
    out.text(f"Each file is at https://github.com/{tree.name}/blob/{tree.ref}/{prefix}PATH")
    lines = _listing(inside, prefix)

    def write_listing() -> None:
        out.heading(2, "Files")
        out.code("\n".join(lines))

    if len(lines) <= _LISTED:
        write_listing()
    if readme := await _readme(tree, inside, prefix):
        out.heading(2, readme.path)
        try:
            out.markdown(decode(await tree.read(readme), None))
        except WebpithError as error:
            out.document.notes.append(f"{readme.path} was not retrieved. {error}")
            out.document.partial = True
    if len(lines) > _LISTED:
        write_listing()


def _listing(inside: list[Entry], prefix: str) -> list[str]:
    paths = [(entry.path.removeprefix(prefix), entry) for entry in inside]
    levels = Counter(path.count("/") for path, _ in paths)
    depth = 0
    while levels[depth + 1] and sum(levels[level] for level in range(depth + 2)) <= _LISTED:
        depth += 1
    held = Counter("/".join(path.split("/")[: depth + 1]) for path, entry in paths if entry.type != "tree")
    lines = []
    for path, entry in paths:
        name = path if path.isprintable() else repr(path)
        if (level := path.count("/")) > depth or (entry.type == "tree" and level < depth):
            continue
        if entry.type == "tree":
            lines.append(
                f"{name}/ ({held[path]:,} file{'s' * (held[path] > 1)})" if held[path] else f"{name}/"
            )
        else:
            lines.append(
                name if entry.is_file else f"{name} ({'link' if entry.type == 'blob' else 'submodule'})"
            )
    return lines


async def _readme(tree: Tree, inside: list[Entry], prefix: str) -> Entry | None:
    for folder in (prefix,) if prefix else (".github/", "", "docs/"):  # GitHub's own order.
        named = [
            (not match[1], entry)
            for entry in inside
            if entry.type == "blob"
            and entry.path.startswith(folder)
            and (match := _README.fullmatch(entry.path, len(folder)))
        ]
        if not named:
            continue
        entry = min(named, key=lambda pair: pair[0])[1]
        if entry.is_file:
            return entry
        with suppress(WebpithError):  # A link is looked up among the repository's files, never on disk.
            target = posixpath.normpath(folder + (await tree.read(entry)).decode(errors="replace"))
            return next((other for other in tree.entries if other.path == target and other.is_file), None)
    return None


async def _write_matches(out: Writer, tree: Tree, inside: list[Entry], query: str) -> bool:
    """The parts of files that may answer `query`. The passages that are shown are chosen from these."""
    stage(f"searching the files of {tree.name}")
    paths = [entry.path for entry in inside if entry.is_file and 0 < entry.size <= search.LARGEST_FILE]
    if tree.folder:
        pieces = await tree.hub.rt.workers.heavy.run(search.search_folder, tree.folder, paths, query)
        scope = f"Searched {len(paths):,} files at {tree.ref}"
        large = sum(entry.is_file and entry.size > search.LARGEST_FILE for entry in inside)
        scope += f", but not {large} of over {search.LARGEST_FILE >> 20} MB" if large else ""
        scope += f"; local clone: {tree.hub.clone}" if tree.hub.clone else ""
    else:
        chosen = set(search.best_paths(paths, query)[:_DOWNLOADED_FOR_QUERY])
        entries = [entry for entry in inside if entry.path in chosen]
        bodies = zip(entries, await each(map(tree.read, entries)), strict=True)
        files = {entry.path: body for entry, body in bodies if isinstance(body, bytes)}
        pieces = search.search(list(files), files.__getitem__, query)
        scope = f"Searched only {len(files)} of {len(paths):,} files, chosen by their names"
    out.document.notes.append(scope)
    for piece in pieces:
        out.mark(piece.label)
        out.text(f"File {piece.label}")
        write_file(out, piece.path, piece.text)
    return bool(pieces)

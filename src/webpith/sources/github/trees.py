"""A repository's files at one ref, from a clone or else from the API."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from ...errors import Kind, WebpithError
from ...model.fetch import FetchOptions
from . import git
from .clones import FORCED_PATIENCE, Cloner, entries_of, no_ref
from .files import download
from .hub import Hub
from .links import Link, is_hash, leading_refs, short_ref
from .shapes import Entry, Listing, Ref, Repository


class Tree(Struct):
    hub: Hub
    name: str
    ref: str
    path: str
    """The file or folder that the address names; empty for the root."""
    entries: list[Entry]
    description: str | None = None
    folder: Path | None = None
    commit: str | None = None
    notes: list[str] = []

    async def read(self, entry: Entry) -> bytes:
        """From git's objects, not the working tree, which an agent may have changed."""
        if self.folder:
            return await git.local(self.hub, self.folder, "cat-file", "blob", entry.sha)
        return (await download(self.hub, self.name, f"{self.ref}/{entry.path}"))[0]


@contextmanager
def _storage_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "Check the folder, or set githubClone.clonePath."
        raise WebpithError(f"Cannot keep a clone: {error}. {advice}", Kind.STORAGE) from None


async def open_tree(hub: Hub, link: Link, options: FetchOptions) -> Tree:
    settings = hub.rt.config.settings.github_clone
    if not settings.enabled or not git.find_git(hub):
        why = "git is not installed." if settings.enabled else "githubClone.enabled is false."
        return await _from_api(hub, link, await hub.get(link.api, Repository), why)
    if options.force_clone:
        hub.rt.allow_time(settings.clone_timeout_seconds * (FORCED_PATIENCE + 3))
    facts = None
    try:
        with _storage_errors():
            cloner = Cloner(hub, link, forced=options.force_clone)
            if options.fresh or not (found := cloner.fresh()):
                with suppress(WebpithError):  # Git works on when the API's hourly limit is spent.
                    facts = await hub.get(link.api, Repository)
                if facts and facts.size / 1024 > settings.max_repo_size_mb and not options.force_clone:
                    raise WebpithError(
                        f"It has {facts.size / 1024:,.0f} MB, over the limit of "
                        f"{settings.max_repo_size_mb:g} MB; forceClone overrides that.",
                        Kind.TOO_LARGE,
                    )
                found = await cloner.renew(facts)
    except WebpithError as error:
        if error.kind is Kind.STORAGE:
            facts = facts or await hub.get(link.api, Repository)
        if facts is None or error.kind is Kind.NOT_FOUND:
            raise
        try:
            return await _from_api(hub, link, facts, str(error))
        except WebpithError as second:
            raise WebpithError(f"{error} The API did not serve either: {second}", error.kind) from None
    clone, path = found
    folder = Path(clone.folder)
    entries = await entries_of(hub, folder)
    return Tree(hub, link.name, short_ref(clone.ref), path, entries, clone.description, folder, clone.commit)


async def _split(hub: Hub, link: Link, facts: Repository) -> tuple[str, str]:
    """The ref and the path."""
    first, *rest = link.rest or ("HEAD",)
    if first in ("HEAD", facts.default_branch):
        return facts.default_branch, "/".join(rest)
    if not rest or (len(first) == 40 and is_hash(first)):
        return first, "/".join(rest)
    refs = leading_refs(link.rest)
    for start in ["/".join(rest[:2])] if first == "refs" else [f"heads/{first}", f"tags/{first}"]:
        listed, error = await hub.pages(f"{link.api}/git/matching-refs/{quote(start)}", list[Ref])
        if ref := next((each.ref for page in listed for each in page if each.ref in refs), None):
            return short_ref(ref), refs[ref]
        if error:
            raise error
    if is_hash(first):
        return first, "/".join(rest)
    raise no_ref(link)


async def _from_api(hub: Hub, link: Link, facts: Repository, why: str) -> Tree:
    ref, path = await _split(hub, link, facts)
    tree = Tree(hub, link.name, ref, path, [], facts.description, notes=[f"Not cloned: {why}"])
    trees = f"{link.api}/git/trees"
    listing = await hub.get(f"{trees}/{quote(ref)}", Listing, recursive=1)
    if not listing.truncated:
        tree.entries = listing.tree
        return tree
    tree.notes.append(
        "The repository is too large to list at once, so only this folder's own entries are known."
    )
    sha, above = quote(ref), ""
    for step in [*filter(None, path.split("/")), None]:
        level = (await hub.get(f"{trees}/{sha}", Listing)).tree
        tree.entries += [replace(entry, path=above + entry.path) for entry in level]
        if not (
            inner := next((entry for entry in level if entry.path == step and entry.type == "tree"), None)
        ):
            break
        sha, above = quote(inner.sha), f"{above}{step}/"
    return tree

"""A shallow clone of the ref that an address names: from the cache while the ref has not moved, else new."""

import asyncio
import time
from pathlib import Path

from ...calls import Flights, stage, time_left
from ...errors import Kind, WebpithError
from ..freshness import DEFAULT_SECONDS
from . import git
from .cache import Cache, Clone, folder_size, remove
from .hub import Hub
from .links import Link, is_hash, leading_refs, short_ref
from .shapes import Commit, Entry, Repository

FORCED_PATIENCE = 10
"""A forced clone may take this many times `cloneTimeoutSeconds`."""

# No filter, such as LFS's, runs on checkout, and files keep the bytes that they have in the repository.
_ATTRIBUTES = "* -filter -text -ident -working-tree-encoding\n"


class _Cloning(Flights[Clone]):
    pass


def no_ref(link: Link) -> WebpithError:
    return WebpithError(
        f"{link.name} has no branch, tag or commit that '{'/'.join(link.rest)[:120]}' starts with. "
        f"Its default branch is at https://github.com/{link.name}",
        Kind.NOT_FOUND,
    )


async def entries_of(hub: Hub, folder: Path) -> list[Entry]:
    entries = []
    listed = await git.local(hub, folder, "ls-tree", "-r", "-t", "-l", "-z", "HEAD")
    for line in listed.decode(errors="replace").split("\0")[:-1]:
        facts, _, path = line.partition("\t")
        mode, kind, sha, size = facts.split()
        entries.append(Entry(path, kind, sha, mode, int(size) if kind == "blob" else 0))
    return entries


class Cloner:
    def __init__(self, hub: Hub, link: Link, *, forced: bool) -> None:
        self._hub, self._link, self._forced = hub, link, forced
        self._url = f"{hub.site}/{link.name}.git"
        self._cache = Cache(hub.rt)
        self._known = self._cache.of(link.name, self._url)
        self._at_head = link.rest[:1] in ((), ("HEAD",))

    def _path_in(self, clone: Clone) -> str | None:
        """The path that the address names in this clone; None if it names another ref."""
        rest = self._link.rest
        if self._at_head:
            return "/".join(rest[1:]) if clone.default else None
        if len(rest[0]) >= 7 and clone.commit.startswith(rest[0].lower()):
            return "/".join(rest[1:])
        return leading_refs(rest).get(clone.ref)

    def fresh(self) -> tuple[Clone, str] | None:
        for clone in self._known:
            recent = clone.ref == clone.commit or 0 <= time.time() - clone.checked_at < DEFAULT_SECONDS
            if recent and (path := self._path_in(clone)) is not None:
                return clone, path
        return None

    async def renew(self, facts: Repository | None) -> tuple[Clone, str]:
        seconds = self._hub.rt.config.settings.github_clone.clone_timeout_seconds
        # The API's view needs some of the call's time if the clone fails.
        seconds = min(seconds * (FORCED_PATIENCE if self._forced else 1), time_left() * 0.8)
        try:
            async with asyncio.timeout(seconds):
                return await self._renew(facts)
        except TimeoutError:
            raise WebpithError(
                f"The clone took more than {seconds:.3g} s; githubClone.cloneTimeoutSeconds sets that.",
                Kind.TIMEOUT,
            ) from None

    async def _renew(self, facts: Repository | None) -> tuple[Clone, str]:
        rest, ref, commit = self._link.rest, None, None
        path = "/".join(rest[1:])
        default_branch, description = (facts.default_branch, facts.description) if facts else (None, None)
        if self._at_head:
            last = next((clone.ref for clone in self._known if clone.default), None)
            if last and default_branch in (None, short_ref(last)):
                commit = (await self._tips([last])).get(last)
        elif len(rest[0]) == 40 and is_hash(rest[0]):
            ref = commit = rest[0].lower()
        else:
            refs = leading_refs(rest)
            tips = await self._tips(list(refs))
            if ref := next((name for name in refs if name in tips), None):
                commit, path = tips[ref], refs[ref]
            elif is_hash(rest[0]):  # Git cannot ask a server for a shortened id.
                ref = commit = (await self._hub.get(f"{self._link.api}/commits/{rest[0]}", Commit)).sha
            if not ref or (ref == commit and not is_hash(ref)):
                raise no_ref(self._link)
        for clone in self._known:
            if clone.commit == commit and (clone.ref == ref if ref else clone.default):
                self._cache.confirm(clone)
                return clone, path
        default = ref is None or ref == f"refs/heads/{default_branch}"
        key = (self._url, None if default else ref, self._hub.token, self._forced)
        return await self._hub.rt.shared(_Cloning).join(
            key, lambda: self._clone(ref, default, description)
        ), path

    async def _tips(self, refs: list[str]) -> dict[str, str]:
        stage(f"listing the branches of {self._link.name}")
        patterns = [pattern for ref in refs for pattern in (ref, f"{ref}^{{}}")]
        command = ("ls-remote", "--heads", "--tags", "--", self._url, *patterns)
        lines = (
            (await git.remote(self._hub, self._cache.folder, *command)).decode(errors="replace").splitlines()
        )
        # The commit behind an annotated tag is listed after the tag, and so takes its place.
        return {ref.removesuffix("^{}"): sha for sha, _, ref in (line.partition("\t") for line in lines)}

    async def _clone(self, ref: str | None, default: bool, description: str | None) -> Clone:
        hub, cache = self._hub, self._cache
        most = hub.rt.config.settings.github_clone.max_repo_size_mb * 2**20
        limit = cache.cap if self._forced else min(most, cache.cap)
        stage(f"cloning {self._link.name}")
        folder = cache.begin()
        fetching = asyncio.create_task(self._fetch(folder, ref))
        try:
            # The API's word on the size may be missing, so the download is watched too.
            while not (await asyncio.wait([fetching], timeout=0.25))[0]:
                self._check(folder_size(folder), limit)
            ref, commit = fetching.result()
            self._check(packed := folder_size(folder), limit)
            size = packed + sum(entry.size for entry in await entries_of(hub, folder))
            self._check(size, cache.cap)
            (folder / ".git" / "info").mkdir(exist_ok=True)
            (folder / ".git" / "info" / "attributes").write_text(_ATTRIBUTES)
            await git.local(hub, folder, "reset", "--hard", "--quiet")
            clone = Clone(self._url, ref, commit, default, size, description)
            return await asyncio.to_thread(cache.admit, self._link.name, folder, clone)
        finally:
            fetching.cancel()
            await asyncio.gather(fetching, return_exceptions=True)
            remove(folder)

    def _check(self, size: int, limit: float) -> None:
        if size > limit:
            way = (
                "githubClone.maxCacheSizeMB sets that"
                if limit == self._cache.cap
                else "forceClone overrides that"
            )
            raise WebpithError(f"The clone would be over {limit / 2**20:.4g} MB; {way}.", Kind.TOO_LARGE)

    async def _fetch(self, folder: Path, ref: str | None) -> tuple[str, str]:
        """The ref's full name and its commit."""
        hub = self._hub
        if ref is None:
            await git.remote(hub, folder, "clone", "-q", "--depth=1", "--no-tags", "-n", "--", self._url, ".")
            tips = (await git.local(hub, folder, "for-each-ref", "--format=%(refname) %(objectname)")).split()
            if not tips:
                raise WebpithError("The repository is empty: it has no commit yet.", Kind.NOT_FOUND)
            return tips[0].decode(errors="replace"), tips[1].decode()
        await git.local(hub, folder, "init", "-q")
        await git.remote(hub, folder, "fetch", "-q", "--depth=1", "--no-tags", "--", self._url, ref)
        commit = (await git.local(hub, folder, "rev-parse", "FETCH_HEAD^{commit}")).decode().strip()
        await git.local(hub, folder, "update-ref", "--no-deref", "HEAD", commit)
        return ref, commit

"""What a GitHub address points at."""

import re
from typing import Literal
from urllib.parse import parse_qs, quote, unquote, urlsplit

from msgspec import Struct

_OWNER = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}")
_REPOSITORY = re.compile(r"(?!\.\.?$)[A-Za-z0-9._-]{1,100}")
_HASH = re.compile(r"[0-9a-fA-F]{4,40}")
_GIST = re.compile(r"/(?:[\w-]+/)?([0-9a-f]{20,40}|\d+)(?:\.git)?(?:/([0-9a-f]{40}))?/?")
_SITE_SECTIONS = re.compile(
    "about|account|advisories|apps|codespaces|collections|contact|copilot|customer-stories|education"
    "|enterprises?|events|explore|features|issues|login|marketplace|mcp|models|new|notifications"
    "|organizations|orgs|pricing|pulls|readme|resources|search|security|sessions|settings|site|solutions"
    "|sponsors|stars|team|topics|trending|user-attachments|users|why-github",
    re.IGNORECASE,
)


class Link(Struct, frozen=True):
    kind: Literal["tree", "blob", "issue", "commit", "release", "gist"]
    name: str
    """OWNER/REPOSITORY."""
    rest: tuple[str, ...] = ()
    """For a tree or blob, the ref and then the path: the address does not show where the ref ends."""

    @property
    def api(self) -> str:
        return f"/repos/{self.name}"

    @property
    def quoted(self) -> str:
        return quote("/".join(self.rest))


def is_hash(text: str) -> bool:
    return bool(_HASH.fullmatch(text))


def parse_link(url: str) -> Link | None:
    """None for what is best read as a web page: a profile, a wiki, a search."""
    parts = urlsplit(url)
    host = (parts.hostname or "").rstrip(".").removeprefix("www.")
    if host == "gist.github.com":
        gist = _GIST.fullmatch(parts.path)
        return gist and Link("gist", "", tuple(filter(None, gist.groups())))
    steps = [step for step in unquote(parts.path).split("/") if step]
    if len(steps) < 2 or any(step in (".", "..") or not step.isprintable() for step in steps):
        return None
    owner, repository, *rest = steps
    repository = repository.removesuffix(".git")
    if not (_OWNER.fullmatch(owner) and _REPOSITORY.fullmatch(repository)):
        return None
    name = f"{owner}/{repository}"
    if host == "raw.githubusercontent.com":
        signed = "token" in parse_qs(parts.query)
        return Link("blob", name, tuple(rest)) if rest[1:] and not signed else None
    if host != "github.com" or _SITE_SECTIONS.fullmatch(owner):
        return None
    match rest:
        case []:
            return Link("tree", name)
        case ["tree", *place]:
            return Link("tree", name, tuple(place))
        case ["blob" | "raw" | "blame" | "edit", *place] if place:
            return Link("blob", name, tuple(place))
        case ["commit", commit] | ["pull", _, "commits" | "changes", commit] if is_hash(_bare(commit)):
            return Link("commit", name, (_bare(commit),))
        case ["issues" | "pull", number, *_] if re.fullmatch("[0-9]{1,10}", _bare(number)):
            return Link("issue", name, (_bare(number),))
        case ["releases"]:
            page = parse_qs(parts.query).get("page", ["1"])[0]
            return Link("release", name, ("page", page)) if re.fullmatch("[0-9]{1,6}", page) else None
        case ["releases", "latest"]:
            return Link("release", name, ("latest",))
        case ["releases", "tag", *tag] if tag:
            return Link("release", name, ("tags", *tag))
    return None


def _bare(step: str) -> str:
    return step.removesuffix(".diff").removesuffix(".patch")


def leading_refs(rest: tuple[str, ...]) -> dict[str, str]:
    """Each full name that the ref at the start of `rest` might have, with the path that would follow it."""
    spelled = rest[0] == "refs" and rest[1:2] in (("heads",), ("tags",))
    folders = [""] if spelled else ["refs/heads/", "refs/tags/"]
    return {
        folder + "/".join(rest[:end]): "/".join(rest[end:])
        for end in range(min(len(rest), 20), 0, -1)
        for folder in folders
    }


def short_ref(ref: str) -> str:
    return re.sub("^refs/(heads|tags)/", "", ref)

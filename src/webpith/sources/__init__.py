"""A target's `Document`, from whichever source has it: the web, a file, GitHub or a video."""

import os
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit

from ..calls import deadline, each
from ..errors import WebpithError
from ..model.document import Document
from ..model.fetch import FetchOptions, Outcome
from ..net.guard import under
from ..redaction import redact
from ..runtime import Access, Runtime
from . import files, web
from .convert import scrub
from .targets import parse_target

MAX_TARGETS = 100

# Sites with a source of their own. Its `fetch` gives None for an address that is an ordinary page,
# and decides what mode raw means there.
_SITES = {
    "github.com": ".github",
    "raw.githubusercontent.com": ".github",
    "youtube.com": ".video.youtube",
    "youtube-nocookie.com": ".video.youtube",
    "youtu.be": ".video.youtube",
}


async def fetch(rt: Runtime, target: str, options: FetchOptions) -> Document:
    """The whole document, under one deadline."""
    async with deadline(rt.config.timeout):
        place = parse_target(target, look_at_disk=rt.access is not Access.REMOTE)
        if isinstance(place, Path):
            document = await files.fetch(rt, _without_anchor(place), options)
        else:
            document = await _from_site(rt, place, options) or await web.fetch(rt, place, options)
    if options.pages:
        from ..readers.pdf import select_pages

        return select_pages(document, options.pages)
    return document


async def fetch_many(rt: Runtime, targets: Sequence[str], options: FetchOptions) -> list[Outcome]:
    """An outcome for each target, in order. All are fetched at once."""
    if not 0 < len(targets) <= MAX_TARGETS:
        raise WebpithError(f"Give from 1 to {MAX_TARGETS} addresses in one call, not {len(targets)}.")
    results = await each(fetch(rt, target, options) for target in targets)
    return [
        Outcome(redact(target.strip()), error=result)
        if isinstance(result, WebpithError)
        else Outcome(redact(target.strip()), result)
        for target, result in zip(targets, results, strict=True)
    ]


def _without_anchor(path: Path) -> Path:
    name = path.name.rpartition("#")[0]
    return path.with_name(name) if name and name != "." and not os.path.lexists(path) else path


async def _from_site(rt: Runtime, url: str, options: FetchOptions) -> Document | None:
    host = urlsplit(url).hostname or ""
    module = next((module for domain, module in _SITES.items() if under(host, domain)), None)
    if module is None:
        return None
    rt.guard.check_name(host)
    document: Document | None = await import_module(module, __name__).fetch(rt, url, options)
    return document and scrub(document)

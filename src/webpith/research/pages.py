"""Pages read through Exa, as documents that can be paged like our own."""

from collections.abc import Sequence

from ..model.document import Document
from ..model.fetch import FetchOptions, Outcome
from ..readers.text import markdown_headings
from ..redaction import redact
from ..runtime import Runtime
from ..sources.convert import scrub
from ..sources.stored import serves
from ..store.pages import PageKey
from .exa import fetch_contents, require_key


async def read_pages(rt: Runtime, urls: Sequence[str], options: FetchOptions) -> list[Outcome]:
    """The whole text costs no more than its start, so it is asked for once and reading on is free."""
    require_key(rt)
    keys = {url: PageKey(url, "exa", rt.guard.fingerprint) for url in urls}
    outcomes: dict[str, Outcome] = {}
    for url, key in keys.items() if options.offset else ():
        if (stored := await rt.pages.get(key)) and serves(stored, options):
            outcomes[url] = Outcome(redact(url), stored.document)
    if wanted := [url for url in keys if url not in outcomes]:
        found = await fetch_contents(rt, wanted, {"text": True})
        hits = iter(found.results)
        for url, status in zip(wanted, found.statuses, strict=True):
            if error := status.error():
                outcomes[url] = Outcome(status.url, error=error)
                continue
            hit = next(hits)
            text = hit.text or hit.snippet
            document = Document(
                markdown=text,
                url=hit.url,
                title=hit.title or None,
                author=hit.author,
                published=hit.published and hit.published[:10],
                kind="markdown",
                headings=markdown_headings(text),
                served_by="exa",
            )
            await rt.pages.put(keys[url], scrub(document), 0)
            outcomes[url] = Outcome(status.url, document)
    return [outcomes[url] for url in keys]

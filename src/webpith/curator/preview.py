"""A source's page as blocks of plain text, for a person to glance at."""

import re

from .. import sources
from ..model.fetch import FetchOptions
from ..model.search import Hit
from ..runtime import Runtime

_LONGEST = 40_000
_FENCED = re.compile(r"^ *(`{3,})[^\n]*\n(.*?)\n *\1 *$", re.MULTILINE | re.DOTALL)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*(?: \"[^\"\n]*\")?\)")
_EMPHASIS = re.compile(r"(\*\*|`)(\S[^\n]{0,300}?)\1")


def blocks(markdown: str) -> list[tuple[str, str]]:
    """Pairs of an element's name and its text."""
    found = []
    parts = _FENCED.split(markdown[:_LONGEST])
    for prose, code in zip(parts[::3], [*parts[2::3], None], strict=True):
        for paragraph in filter(str.strip, prose.split("\n\n")):
            text = _EMPHASIS.sub(r"\2", _LINK.sub(r"\1", paragraph.strip("\n")))
            heading = re.fullmatch(r"#{1,6} (.*)", text)
            found.append(("h3", heading[1]) if heading else ("pre" if text.startswith("|") else "p", text))
        found += [("pre", code)] if code else []
    return found + [("p", "The page goes on; open its link for the rest.")] * (len(markdown) > _LONGEST)


async def preview(rt: Runtime, hit: Hit) -> list[tuple[str, str]]:
    # A provider's word must never make us open a local file.
    if not hit.url.lower().startswith(("http://", "https://")):
        return blocks(hit.text or hit.snippet)
    document = await sources.fetch(rt, hit.url, FetchOptions())
    return [("p", note) for note in document.notes] + blocks(document.markdown)

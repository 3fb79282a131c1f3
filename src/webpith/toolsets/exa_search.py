"""The `exa_search` tool of open-agents. Its replies, failures included, are JSON objects."""

import json
from typing import Any
from urllib.parse import urlsplit

from msgspec.structs import replace

from ..arguments.coerce import Arguments, Param
from ..errors import WebpithError
from ..model.search import Hit
from ..render.frame import NextCall, Reply, spell_call
from ..research.tables import SEARCH
from ..runtime import Runtime
from .spec import Tool, Toolset

_HIGHLIGHTS, _SUMMARY, _TEXT = 500, 1000, 2000
_CATEGORIES = ("company", "research paper", "news", "personal site", "financial report", "people", "github")


def _written(**fields: Any) -> str:
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def _result(hit: Hit) -> dict[str, Any]:
    highlights = " ... ".join(filter(None, map(str.strip, map(str, hit.extra.get("highlights", ())))))
    choices = ((highlights, _HIGHLIGHTS), (hit.summary, _SUMMARY), (hit.text, _TEXT))
    text, most = next(((text, most) for text, most in choices if text), ("", 1))
    known = {"publishedDate": hit.published, "author": hit.author, "generated": text is hit.summary}
    return {
        "title": "(untitled)" if hit.title == urlsplit(hit.url).hostname else hit.title,
        "url": hit.url,
        "snippet": f"{text[: most - 1]}…" if text[most:] else text,
        **{name: fact for name, fact in known.items() if fact},
    }


async def _search(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
    from ..client.replies import with_details
    from ..research.exa import Exa

    found = await Exa(rt).search(**arguments, text_max_characters=_TEXT, highlights=True, summary=True)
    notes = {"notes": said} if (said := [*arguments.notes, *found.notes]) else {}
    results = list(map(_result, found))
    text = _written(success=True, query=found.query, resultCount=len(results), results=results, **notes)
    return with_details(Reply(text), [found])


def _failure(error: WebpithError) -> str:
    return _written(success=False, error=str(error), kind=error.kind)


_TOOL = Tool(
    name="exa_search",
    description="Search the web with Exa for docs, code examples, errors and news. Returns snippets.",
    params={
        "query": SEARCH["query"],
        "type": replace(SEARCH["type"], choices=("auto", "neural", "fast", "instant")),
        "category": Param("string", "The kind of page; github finds code", choices=_CATEGORIES),
        "numResults": replace(SEARCH["count"], help="How many results, 1-25 (5)", default=5, high=25),
        "includeDomains": SEARCH["domains"],
        "excludeDomains": SEARCH["exclude_domains"],
        "includeText": SEARCH["include_text"],
        "excludeText": SEARCH["exclude_text"],
        "startPublishedDate": SEARCH["start_date"],
        "endPublishedDate": SEARCH["end_date"],
    },
    run=_search,
)

TOOLSET = Toolset((_TOOL,), lambda action, arguments: spell_call(_TOOL.name, arguments), failure=_failure)

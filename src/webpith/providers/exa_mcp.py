"""Exa without a key, through its hosted MCP server. https://docs.exa.ai/reference/exa-mcp"""

import re

from ..errors import WebpithError
from ..model.search import Query
from .hosted_mcp import call_tool
from .replies import decode, hits, malformed, rows, text_at, without_blanks
from .spec import DATES, DOMAINS, Context, Endpoint, Exchange, Filter, Found, Pace, Provider

ENDPOINT = Endpoint(
    name="exa",
    base_url="https://mcp.exa.ai",
    overrides=(("exaMcpBaseUrl", "EXA_MCP_BASE_URL"),),
    upgrade="EXA_API_KEY",
)

_ADVANCED, _BASIC = "web_search_advanced_exa", "web_search_exa"
_BLOCK = re.compile(
    r"Title: ?(?P<title>.*)\nURL: (?P<url>.*)\n?(?:Published(?: Date)?: (?P<publishedDate>.*)\n?)?"
    r"(?:Author: (?P<author>.*)\n?)?(?:(?:Highlights|Text):\s*)?(?P<highlights>(?s:.*))"
)


def search(query: Query, context: Context) -> Exchange[Found]:
    plain = {"query": query.text, "numResults": query.count}
    filters = without_blanks(
        includeDomains=query.include_domains,
        excludeDomains=query.exclude_domains,
        startPublishedDate=query.start_date,
        endPublishedDate=query.end_date and f"{query.end_date}T23:59:59.999Z",
        category="news" if query.news else None,
    )
    contents = {"enableHighlights": True, "highlightsMaxCharacters": 1000, "textMaxCharacters": 500}
    try:
        # This tool answers in JSON. The basic one answers in blocks, which a page's text can imitate.
        result = yield from call_tool(ENDPOINT, _ADVANCED, plain | filters | contents, {"tools": _ADVANCED})
    except WebpithError as error:
        if filters or not re.search(r"not found|unknown tool", str(error), re.IGNORECASE):
            raise
        result = yield from call_tool(ENDPOINT, _BASIC, plain | {"objective": query.text})
    text = text_at(result, "content.0.text") or ""
    found = rows(decode(text, dict), "results") if text.lstrip().startswith("{") else _blocks(text)
    return Found(hits(found, snippet=("highlights", "text"), published="publishedDate", author="author"))


def _blocks(text: str) -> list[dict[str, str]]:
    if text.startswith("No search results found"):
        return []
    matches = [_BLOCK.match(block) for block in re.split(r"\n\n---\n\n(?=Title:.*\nURL: )", text.strip())]
    if not matches[0]:
        raise malformed("the tool's text holds no results")
    return [{k: v for k, v in match.groupdict().items() if v != "N/A"} for match in matches if match]


PROVIDER = Provider(
    endpoint=ENDPOINT,
    search=search,
    native=DOMAINS | DATES | {Filter.NEWS},
    max_domains=1200,
    domain_paths=True,
    pace=Pace(1.25),
    verbatim=True,
)

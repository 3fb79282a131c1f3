"""The three tools of deepsearch."""

from collections.abc import Mapping

from msgspec.structs import replace

from ..arguments import tables
from ..arguments.coerce import Arguments, Param
from ..model.fetch import FetchOptions
from ..render.frame import NextCall, Reply
from ..runtime import Runtime
from .extras import PAGING, spell_as, tokens
from .spec import Tool, Toolset

_TEXT_CHARACTERS = 10_000
_TOKENS_NUM = replace(tables.CODE["tokens"], type="number", aliases=("tokens",))
_QUERY = Param("string", "What to search for", required=True, aliases=("q",))


def _next_call(action: str, arguments: Mapping[str, object]) -> str:
    if action == "search":
        return spell_as("web_search_exa", {"query": "query", "tokens": "tokens"}, arguments)
    if action == "code":
        return spell_as("get_code_context_exa", {"query": "query", "tokens": "tokensNum"}, arguments)
    names = {"url": "url", "offset": "offset", "rev": "rev", "tokens": "tokensNum"}
    return spell_as("crawling_exa", names, arguments)


async def _search(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
    from .vendors import exa_search

    arguments["text_max_characters"] = _TEXT_CHARACTERS
    return await exa_search(rt, arguments, next_call)


async def _code(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
    from ..client import replies
    from ..research.exa import require_key

    require_key(rt)
    arguments |= {"provider": "exa", "count": 10}
    return await replies.code(rt, arguments, next_call)


async def _crawl(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
    from ..render.page import render_pages
    from ..research.pages import read_pages

    options = FetchOptions(
        tokens=int(arguments["tokensNum"]), offset=arguments["offset"], rev=arguments["rev"]
    )
    outcomes = await read_pages(rt, [arguments["url"]], options)
    if document := outcomes[0].document:
        document.notes += arguments.notes
    return render_pages(outcomes, options, next_call)


_TOOLS = (
    Tool(
        name="web_search_exa",
        description="Search the web by meaning, with Exa. Returns the matching pages with their text.",
        params={
            "query": _QUERY,
            "numResults": replace(tables.SEARCH["count"], type="number"),
            "tokens": tokens(tables.FETCH_TOKENS),
        },
        run=_search,
    ),
    Tool(
        name="get_code_context_exa",
        description="Code examples and documentation excerpts for a programming question, with sources.",
        params={"query": _QUERY, "tokensNum": _TOKENS_NUM},
        run=_code,
    ),
    Tool(
        name="crawling_exa",
        description="The text of one page, through Exa. A page that is cut gives the call that reads on.",
        params={
            "url": Param("string", "The page to read", required=True),
            "tokensNum": _TOKENS_NUM,
            **PAGING,
        },
        run=_crawl,
    ),
)

TOOLSET = Toolset(_TOOLS, _next_call)

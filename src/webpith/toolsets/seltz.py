"""The two tools of the Seltz extension."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from msgspec.structs import replace

from ..arguments.coerce import Arguments, Param, Params
from ..arguments.tables import ANSWER, FETCH_TOKENS, SEARCH
from ..render.frame import NextCall, Reply, spell_call
from ..runtime import Runtime
from .extras import tokens
from .spec import Tool, Toolset

_ONE_SITE_TOKENS = 20_000
_COMMON: Params = {
    "scope": Param("string", "Limit to news", choices=("news",)),
    "api_key": Param("string", "Overrides every other source of the key"),
    "tokens": tokens(FETCH_TOKENS),
}


def _next_call(action: str, arguments: Mapping[str, object]) -> str:
    if action == "fetch":  # This set reads no pages, so more of one comes from a narrower search.
        site = [urlsplit(str(arguments["url"])).hostname]
        arguments = {"query": arguments["query"], "include_domains": site, "tokens": _ONE_SITE_TOKENS}
    return spell_call("seltz_answer" if action == "answer" else "seltz_search", arguments)


async def _search(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
    from .vendors import search_with

    # Our filters count whole days, and Seltz can keep the time of day.
    arguments["options"] = {n: arguments[n] for n in ("from_date", "to_date") if ":" in (arguments[n] or "")}
    arguments |= {"queries": [arguments.pop("query")], "news": arguments.pop("scope", None) == "news"}
    return await search_with(rt, "seltz", arguments, arguments.pop("api_key", None), next_call)


async def _answer(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
    from .vendors import answer_with

    options = {name: arguments.pop(name) for name in ("model", "include_content") if name in arguments}
    arguments |= {"queries": [arguments.pop("query")], "news": arguments.pop("scope", None) == "news"}
    arguments["options"] = options
    return await answer_with(rt, "seltz", arguments, arguments.pop("api_key", None), next_call)


_TOOLS = (
    Tool(
        name="seltz_search",
        description="Search the live web with Seltz. Returns documents with URL, content and date.",
        params={
            "query": Param("string", "The search; keep it short", required=True, aliases=("q",)),
            "max_results": replace(SEARCH["count"], type="number", help="How many, 1-100 (10)", default=10),
            "include_domains": SEARCH["domains"],
            "exclude_domains": SEARCH["exclude_domains"],
            "from_date": SEARCH["start_date"],
            "to_date": SEARCH["end_date"],
            **_COMMON,
        },
        run=_search,
    ),
    Tool(
        name="seltz_answer",
        description="A direct answer from Seltz, with citations. Prefer it to a search for simple facts.",
        params={
            "query": ANSWER["query"],
            "model": Param("string", "The tier: seltz-base (default) or seltz-pro"),
            "include_content": Param("boolean", "Add the text of each source"),
            **_COMMON,
        },
        run=_answer,
    ),
)

TOOLSET = Toolset(_TOOLS, _next_call)

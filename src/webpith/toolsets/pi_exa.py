"""The ten tools of pi-exa."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from ..arguments.coerce import Arguments, Param, Params, coerce, folded
from ..config.files import read_json
from ..config.load import Config
from ..config.paths import pi_agent_folder
from ..model.fetch import FetchOptions
from ..render.frame import NextCall, Reply
from ..research import tables
from ..runtime import Runtime
from .extras import MAX_CHARACTERS, MAX_TOKENS, OFFSET, PAGING, WAIT, spell_as, tokens
from .spec import RESEARCH, Run, Tool, Toolset

_PAGE_CHARACTERS = 3000
_TOKENS_A_HIGHLIGHT, _TOKENS_A_TEXT = 250, 1250
_CATEGORIES = ("company", "research paper", "news", "personal site", "people")
_IN_QUERY = re.compile(rf"""\bcategory:\s*["']?({"|".join(_CATEGORIES).replace(" ", "[ _]")})\b["']?""", re.I)


def _like(table: Params, *names: str) -> Params:
    """Our parameters, under pi-exa's names for them."""
    ours = {folded(alias): param for name, param in table.items() for alias in (name, *param.aliases)}
    return {name: ours[folded(name)] for name in names}


def _spelling(search: str = "web_search_exa", characters: int = _PAGE_CHARACTERS) -> NextCall:
    def next_call(action: str, arguments: Mapping[str, object]) -> str:
        if action == "fetch":
            size = {} if characters == _PAGE_CHARACTERS else {"size": characters}
            names = {"url": "urls", "offset": "offset", "rev": "rev", "size": "maxCharacters"}
            return spell_as("web_fetch_exa", names, {**arguments, "url": [arguments["url"]], **size})
        verb = action.removeprefix("research ")
        tool = {"search": search, "answer": "web_answer_exa"}.get(action, f"web_agent_{verb}_exa")
        names = {name: name for name in arguments if verb == action or name != "tokens"}
        return spell_as(tool, names | {"id": "runId", "last_event_id": "lastEventId"}, arguments)

    return next_call


async def _search(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
    from .vendors import exa_search

    if match := _IN_QUERY.search(query := arguments["query"]):
        arguments["query"] = " ".join((query[: match.start()] + query[match.end() :]).split()) or match[1]
        arguments["category"] = match[1]
    arguments.setdefault("tokens", _TOKENS_A_HIGHLIGHT * max(arguments["numResults"], 8))
    return await exa_search(rt, arguments, next_call)


async def _advanced(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
    from .vendors import exa_search

    arguments["text"] = True
    arguments.setdefault("tokens", _TOKENS_A_TEXT * 10)
    return await exa_search(rt, arguments, _spelling(search="web_search_advanced_exa"))


async def _fetch(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
    from ..render.slices import render_slices
    from ..research.pages import read_pages

    options, most = FetchOptions(offset=arguments["offset"], rev=arguments["rev"]), arguments["maxCharacters"]
    outcomes = await read_pages(rt, arguments["urls"], options)
    onward = _spelling(characters=most)
    return render_slices(outcomes, options, onward, each=most, together=MAX_CHARACTERS)


async def _answer(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
    from .vendors import exa_answer

    return await exa_answer(rt, arguments, next_call, source_text=500)


def _agent(action: str) -> Run:
    async def run(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
        from .native import RESEARCHER
        from .research import any_action

        for theirs, ours in (("timeoutMs", "timeout"), ("pollIntervalMs", "poll_interval")):
            arguments[ours] = arguments[theirs] and arguments.pop(theirs) / 1000
        arguments |= {"action": action, "background": arguments.pop("mode", None) == "background"}
        arguments["tokens"] = MAX_TOKENS if action in ("start", "get", "cancel") else _TOKENS_A_TEXT * 10
        return await any_action(rt, coerce(RESEARCHER.params, arguments), next_call)

    return run


def _agent_tool(action: str, description: str, params: Params) -> Tool:
    return Tool(
        name="web_agent_exa" if action == "start" else f"web_agent_{action}_exa",
        description=description,
        params=params,
        run=_agent(action),
        group=RESEARCH,
        read_only=action in ("get", "list", "events"),
    )


_RUN_ID: Params = {"runId": Param("string", "The run's id", required=True, aliases=("id",))}
_FLAG = Param("boolean", default=False)

_TOOLS = (
    Tool(
        name="web_search_exa",
        description=(
            "Search the web with Exa; returns highlights. Describe the page that you want. The query may "
            f"hold category:NAME, one of {', '.join(_CATEGORIES)}."
        ),
        params={**_like(tables.SEARCH, "query", "numResults"), "tokens": tokens()},
        run=_search,
    ),
    Tool(
        name="web_search_advanced_exa",
        description="Search with Exa's filters and content controls. Returns page text, which you can limit.",
        params={
            **_like(tables.SEARCH, "query", "numResults", "type"),
            "category": Param(
                "string", choices=(*_CATEGORIES, "pdf", "github", "financial report", "publication")
            ),
            **_like(tables.SEARCH, "includeDomains", "excludeDomains", "includeText", "excludeText"),
            **_like(
                tables.SEARCH, "startPublishedDate", "endPublishedDate", "startCrawlDate", "endCrawlDate"
            ),
            **_like(tables.SEARCH, "additionalQueries", "userLocation", "moderation"),
            **_like(tables.SEARCH, "textMaxCharacters", "contextMaxCharacters"),
            "enableSummary": replace(_FLAG, help=tables.PAGE["summary"].help),
            **_like(tables.SEARCH, "summaryQuery"),
            "enableHighlights": replace(_FLAG, help=tables.PAGE["highlights"].help),
            **_like(tables.SEARCH, "highlightsMaxCharacters", "highlightsQuery"),
            **_like(tables.SEARCH, "maxAgeHours", "livecrawlTimeout", "subpageTarget"),
            "subpages": replace(tables.PAGE["subpages"], high=10),
            "tokens": tokens(),
        },
        run=_advanced,
    ),
    Tool(
        name="web_fetch_exa",
        description="Read known URLs through Exa. A page that is cut gives the call that reads on.",
        params={
            "urls": replace(tables.CONTENTS["urls"], help="The pages to read"),
            "maxCharacters": Param("integer", "Per page (3000)", default=_PAGE_CHARACTERS, low=1),
            **PAGING,
        },
        run=_fetch,
    ),
    Tool(
        name="web_answer_exa",
        description="A direct answer from Exa, with numbered sources.",
        params={**_like(tables.ANSWER, "query", "text", "outputSchema"), "tokens": tokens(5000)},
        run=_answer,
    ),
    _agent_tool(
        "start",
        "Start an Exa Agent run, for multi-step research, lists and enrichment. Billed: $0.10 at the default "
        "effort. If the wait ends first, the run goes on and its id is returned.",
        {
            **_like(
                tables.START, "query", "systemPrompt", "previousRunId", "effort", "input", "outputSchema"
            ),
            **_like(tables.START, "metadata", "maxCostDollars", "monitor"),
            "mode": Param(
                "string", "wait (default), or return the id at once", choices=("wait", "background")
            ),
            "pollIntervalMs": Param("integer", "1000-60000", low=1000, high=60_000),
            "timeoutMs": Param("integer", "How long to wait, 1000-3600000 (45000)", low=1000, high=3_600_000),
        },
    ),
    _agent_tool(
        "get",
        "An Agent run with its whole result: text, structured output, grounding, usage and cost.",
        {**_RUN_ID, "wait": WAIT, "offset": OFFSET},
    ),
    _agent_tool("list", "Recent Agent runs, newest first.", {**tables.LISTING, "offset": OFFSET}),
    _agent_tool("cancel", "Cancel an Agent run that is queued or running.", _RUN_ID),
    _agent_tool("delete", "Delete an Agent run. Only when the user asks for it.", _RUN_ID),
    _agent_tool(
        "events",
        "The events of an Agent run so far.",
        {**_RUN_ID, **_like(tables.EVENTS, "limit", "cursor", "replay", "lastEventId"), "offset": OFFSET},
    ),
)


def _configured(config: Config) -> Toolset:
    """What was switched off in pi-exa's own settings stays off, until our settings say otherwise."""
    path = pi_agent_folder(config.env) / "state/extensions/pi-exa/tool-settings.json"
    off = read_json(path).get("disabledTools")
    switches = {tool.switch for tool in _TOOLS if isinstance(off, list) and tool.name in off}
    return replace(TOOLSET, tools=tuple(replace(tool, on=tool.switch not in switches) for tool in _TOOLS))


TOOLSET = Toolset(_TOOLS, _spelling(), _configured)

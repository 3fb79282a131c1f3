"""The calls behind tools that are named for a vendor, from arguments under our names to replies."""

from collections.abc import Mapping
from typing import Any

from .. import routing
from ..arguments.coerce import Arguments
from ..arguments.requests import search_request
from ..client import jobs, replies
from ..model.search import SearchResult
from ..render.exa import render_cited, render_exa_search
from ..render.frame import NextCall, Reply
from ..render.search import render_search
from ..research.exa import Exa
from ..runtime import Runtime


async def exa_search(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
    tokens = arguments.pop("tokens")
    result = await Exa(rt).search(**arguments)
    result.notes[:0] = arguments.notes
    return replies.with_details(render_exa_search(result, tokens, next_call), [result])


async def search_with_options(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
    """An ordinary search, whose reply also shows what only Exa's options bring, such as subpages."""
    request = search_request(arguments)
    workflow = request.workflow or rt.config.settings.workflow
    if not arguments["options"] or request.queries[1:] or workflow != "none":
        return await replies.search(rt, arguments, next_call)
    (result,) = await jobs.search(rt, request)
    assert isinstance(result, SearchResult)
    return replies.with_details(render_exa_search(result, request.tokens, next_call), [result])


async def exa_answer(rt: Runtime, arguments: Arguments, next_call: NextCall, *, source_text: int) -> Reply:
    tokens = arguments.pop("tokens")
    answer = await Exa(rt).answer(**arguments)
    return replies.with_details(render_cited(answer, tokens, next_call, source_text), [answer])


async def search_with(
    rt: Runtime, provider: str, arguments: Mapping[str, Any], key: str | None, next_call: NextCall
) -> Reply:
    request = search_request(arguments)
    result = await routing.search(rt, request.queries[0], provider, key=key)
    result.notes[:0] = request.notes
    return replies.with_details(render_search([result], request.tokens, next_call), [result])


async def answer_with(
    rt: Runtime, provider: str, arguments: Mapping[str, Any], key: str | None, next_call: NextCall
) -> Reply:
    request = search_request(arguments)
    answer = await routing.answer(rt, request.queries[0], provider, key=key)
    assert answer
    return replies.with_details(render_cited(answer, request.tokens, next_call), [answer])

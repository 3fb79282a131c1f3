"""Each job from arguments to the text that a model or a terminal is shown."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from ..arguments import tables
from ..arguments.requests import FetchRequest, SearchRequest, fetch_request, search_request
from ..model.fetch import FetchOptions, Outcome
from ..model.search import Served
from ..model.summary import Summarized, as_result
from ..render.frame import NextCall, Reply
from ..runtime import Runtime
from . import jobs

T = TypeVar("T")

_QUICK_CHARACTERS = 200_000


def with_details(reply: Reply, results: Sequence[Served]) -> Reply:
    attempts = [msgspec.to_builtins(attempt) for result in results for attempt in result.attempts]
    costs = [result.cost for result in results if result.cost is not None]
    return replace(reply, details={"attempts": attempts, "cost": sum(costs) if costs else None})


def _budgeted(request: SearchRequest) -> SearchRequest:
    return replace(request, tokens=request.tokens or tables.SEARCH_TOKENS)


def _in_scope(request: SearchRequest, next_call: NextCall) -> NextCall:
    """A question to the local index, when repeated as the reply spells it, must not go to the web."""
    scope = (
        {"within": request.within} if request.within else {"provider": "local"} if request.is_local else {}
    )
    return lambda action, arguments: next_call(
        action, arguments if action == "fetch" else {**arguments, **scope}
    )


async def search(rt: Runtime, arguments: Mapping[str, Any], next_call: NextCall) -> Reply:
    request = _budgeted(search_request(arguments))
    outcomes = await jobs.search(rt, request)
    if isinstance(summary := outcomes[0], Summarized):
        from ..render.summary import render_summary

        return with_details(render_summary(summary, request.tokens), [summary])
    from ..render.search import render_search

    results = [
        as_result(query.text, outcome) for query, outcome in zip(request.queries, outcomes, strict=True)
    ]
    return with_details(render_search(results, request.tokens, _in_scope(request, next_call)), results)


async def shown(
    show: Callable[[Sequence[Outcome], FetchOptions, NextCall], T],
    outcomes: Sequence[Outcome],
    options: FetchOptions,
    next_call: NextCall,
) -> T:
    """Lay pages out; in a thread where that takes long enough to hold up other calls."""
    characters = sum(len(outcome.document.markdown) for outcome in outcomes if outcome.document)
    if options.query or options.find or characters > _QUICK_CHARACTERS:
        return await asyncio.to_thread(show, outcomes, options, next_call)
    return show(outcomes, options, next_call)


async def pages(rt: Runtime, request: FetchRequest, next_call: NextCall) -> Reply:
    from ..render.page import render_pages

    return await shown(render_pages, await jobs.fetch(rt, request), request.options, next_call)


async def fetch(rt: Runtime, arguments: Mapping[str, Any], next_call: NextCall) -> Reply:
    return await pages(rt, fetch_request(arguments), next_call)


async def answer(rt: Runtime, arguments: Mapping[str, Any], next_call: NextCall) -> Reply:
    from ..render.answer import render_answer

    request = _budgeted(search_request(arguments, tables.ANSWER))
    result = await jobs.answer(rt, request)
    return with_details(render_answer(result, request.tokens, _in_scope(request, next_call)), [result])


async def code(rt: Runtime, arguments: Mapping[str, Any], next_call: NextCall) -> Reply:
    from ..render.code import render_code

    request = search_request(arguments, tables.CODE)
    result = await jobs.code(rt, request)
    assert request.tokens
    return with_details(render_code(result, request.tokens, _in_scope(request, next_call)), [result])

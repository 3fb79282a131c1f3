"""What the three tools do."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from ...arguments.coerce import Arguments
from ...arguments.requests import fetch_request, search_request
from ...arguments.tables import FETCH_TOKENS, SEARCH_TOKENS
from ...client import jobs
from ...client.replies import with_details
from ...errors import Kind, WebpithError
from ...model.document import Document
from ...model.fetch import FetchOptions, Outcome
from ...model.search import PASSAGES, SearchResult
from ...model.summary import Summarized, as_result
from ...render.budget import UNLIMITED, label, lines
from ...render.frame import TOKEN_BYTES, NextCall, Reply, notice
from ...render.page import render_pages
from ...render.report import paged
from ...render.search import render_search
from ...render.slices import render_slices
from ...runtime import Runtime
from ..extras import MAX_CHARACTERS, MAX_TOKENS
from .responses import Page, Response, find, keep

_INLINE_CHARACTERS = 30_000
_FIND_CHARACTERS = 20_000
_ID_LINE_TOKENS = 40


def _inline(rt: Runtime) -> int:
    """`maxInlineContentChars`. As in pi-web-access, a wrong value means the default."""
    with suppress(TypeError, ValueError, OverflowError):
        given = rt.config.settings.max_inline_content_chars
        if not isinstance(given, bool) and int(given) > 0:
            return min(int(given), MAX_CHARACTERS)
    return _INLINE_CHARACTERS


def _with_id(reply: Reply, response_id: str | None) -> Reply:
    line = notice(f"responseId: {response_id}" if response_id else "Not stored, so there is no responseId")
    details = {**reply.details, "responseId": response_id}
    return reply if reply.failed else replace(reply, text=lines(reply.text, line), details=details)


async def search(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
    if arguments["queries"]:
        arguments.pop("query", None)
    arguments["read"] = arguments.pop("includeContent", None)
    request = search_request(arguments)
    each = FETCH_TOKENS if request.read else SEARCH_TOKENS
    tokens = min(each * len(request.queries), MAX_TOKENS) - _ID_LINE_TOKENS
    outcomes = await jobs.search(rt, replace(request, tokens=tokens))
    results = [as_result(query.text, each) for query, each in zip(request.queries, outcomes, strict=False)]
    storable = not any(result.restricted for result in results)
    response_id = await keep(rt, Response(searches=list(map(_storable, results)))) if storable else None
    if isinstance(summary := outcomes[0], Summarized):
        from ...render.summary import render_summary

        return _with_id(with_details(render_summary(summary, tokens), [summary]), response_id)

    def onward(action: str, more: Mapping[str, object]) -> str:
        if action == "fetch":
            return next_call(action, more)
        if not response_id:
            return next_call("search", {"query": more["query"], "numResults": 3})
        return next_call("stored", {"responseId": response_id, "query": more["query"]})

    return _with_id(with_details(render_search(results, tokens, onward), results), response_id)


def _storable(result: SearchResult) -> SearchResult:
    hits = [replace(hit, extra={k: v for k, v in hit.extra.items() if k != PASSAGES}) for hit in result]
    return replace(result, results=hits)


async def fetch(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
    if arguments["urls"]:
        arguments.pop("url", None)
    if model := arguments.pop("answerModel", None):
        arguments["model"] = model if arguments["mode"] == "answer" else arguments["model"]
    if arguments["mode"] == "answer" and not arguments["prompt"]:
        raise WebpithError("Mode answer needs the question, as prompt.")
    request = fetch_request(arguments)
    outcomes = await jobs.fetch(rt, request)
    fetched = any(outcome.document for outcome in outcomes)
    response_id = await keep(rt, Response(pages=list(map(Page.of, outcomes)))) if fetched else None
    places = [{"urlIndex": index} if outcomes[1:] else {} for index in range(len(outcomes))]
    reply = await _pages(outcomes, request.options, _inline(rt), response_id, places, next_call)
    return _with_id(reply, response_id)


async def _pages(
    outcomes: Sequence[Outcome],
    options: FetchOptions,
    characters: int,
    response_id: str | None,
    places: Sequence[Mapping[str, object]],
    next_call: NextCall,
) -> Reply:
    """`places` holds, for each page, the arguments that pick it from the stored response."""
    place_of = {outcome.target: place for outcome, place in zip(outcomes, places, strict=True)}

    def onward(action: str, more: Mapping[str, object]) -> str:
        if "offset" not in more:
            return next_call(action, more)
        if not response_id:
            return "not possible while the store cannot be written; see webpith doctor"
        names = {"offset": "offset", "find": "findText", "find_mode": "findMode"}
        rest = {theirs: more[ours] for ours, theirs in names.items() if ours in more}
        return next_call("stored", {"responseId": response_id, **place_of[str(more["url"])], **rest})

    generated = all(outcome.document.generated_by for outcome in outcomes if outcome.document)
    if options.find or (options.query and not generated):
        budgeted = replace(options, tokens=max(characters // TOKEN_BYTES, 100))
        return await asyncio.to_thread(render_pages, outcomes, budgeted, onward)
    return render_slices(outcomes, options, onward, each=characters, together=characters)


def _pick(names: list[str], name: str | None, index: int | None, what: str) -> int | None:
    """The entry that was asked for. With a name, the index is not used: models send a 0 for none."""
    choices = "; ".join(f"{at}: {label(each, 120)}" for at, each in enumerate(names[:40]))
    if name is not None:
        plain = [each.lower().rstrip("/") for each in (*names, name)]  # Out of range if it is not among them.
        index = names.index(name) if name in names else plain.index(plain[-1])
    if index is not None and not 0 <= index < len(names):
        raise WebpithError(
            f"This response has no such {what}. By {what}Index it has {choices}", Kind.NOT_FOUND
        )
    return index


async def stored(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
    response_id = arguments["responseId"].strip("[]\"'`")
    response, chosen = await find(rt, response_id), {}
    searches = response.searches
    queries = [each.query for each in searches]
    if searches and (at := _pick(queries, arguments["query"], arguments["queryIndex"], "query")) is not None:
        searches, chosen = [searches[at]], {"queryIndex": at}
    urls = [page.target for page in response.pages] + [hit.url for each in searches for hit in each]
    index = _pick(urls, arguments["url"], arguments["urlIndex"], "url")
    characters = min(arguments["limit"] or UNLIMITED, _inline(rt))
    options = FetchOptions(
        offset=arguments["offset"],
        find=tuple(arguments["findText"] or ()),
        find_mode=arguments["findMode"] or "case-insensitive",
    )
    if searches and index is None and options.find:
        found = [Outcome(response_id, _as_document(searches))]
        return await _pages(found, options, _FIND_CHARACTERS, response_id, [chosen], next_call)
    if searches and index is None:
        head = notice(f"Stored search {response_id}", "to read a result's page, add url or urlIndex (from 0)")
        whole = render_search(searches, None, next_call).text

        def call_at(offset: int) -> str:
            return next_call("stored", {"responseId": response_id, **chosen, "offset": offset})

        return Reply(paged(head, whole, options.offset, max(characters, 1000), call_at))
    indexes = list(range(len(urls))) if index is None else [index]
    if options.offset and indexes[1:]:
        raise WebpithError(f"Say which page the offset is for: urlIndex 0 to {len(urls) - 1}.")
    if searches:
        outcomes = await _result_page(rt, urls[indexes[0]], options)
    else:
        outcomes = [response.pages[each].outcome() for each in indexes]
    places = [{**chosen, "urlIndex": each} if searches or urls[1:] else {} for each in indexes]
    characters = _FIND_CHARACTERS if options.find else characters
    return await _pages(outcomes, options, characters, response_id, places, next_call)


def _as_document(searches: list[SearchResult]) -> Document:
    blocks = [
        lines(f"## {hit.title}", hit.url, hit.snippet, hit.text) for result in searches for hit in result
    ]
    text = "\n\n".join([*(result.answer for result in searches if result.answer), *blocks])
    return Document(markdown=text, title="Search results", kind="markdown")


async def _result_page(rt: Runtime, url: str, options: FetchOptions) -> list[Outcome]:
    from ... import sources

    # A provider's word must never make us open a local file.
    if not url.lower().startswith(("http://", "https://")):
        raise WebpithError("This result is not a web page. Choose another.", Kind.UNSUPPORTED)
    return await sources.fetch_many(rt, [url], FetchOptions(offset=options.offset))

"""Each job from request to result. Faces differ only in how they show the result."""

from contextlib import AbstractAsyncContextManager, nullcontext

from msgspec.structs import replace

from ..arguments.requests import FetchRequest, SearchRequest
from ..arguments.tables import SEARCH_TOKENS
from ..calls import deadline, each
from ..errors import WebpithError
from ..model.fetch import Outcome
from ..model.search import Answer, SearchResult
from ..runtime import Access, Runtime
from ..tasks.finding import find_hits

# Each job imports its layers when it runs: a command pays only for what it uses.


_SECONDS_TO_FINISH = 1.5  # For ranking what did arrive, after a stage has used up the whole timeout.


def _one_deadline(rt: Runtime, *, needed: bool = True) -> AbstractAsyncContextManager[None]:
    """Around a job of several stages. Alone, a stage sets its own, and may lengthen it if slow by nature."""
    return deadline(rt.config.timeout + _SECONDS_TO_FINISH) if needed else nullcontext()


async def search(rt: Runtime, request: SearchRequest) -> list[SearchResult | WebpithError]:
    """A result or an error for each query; it raises if all failed. A summary is one result for all."""
    workflow = request.workflow or rt.config.settings.workflow
    if workflow == "summary-review" and rt.access is Access.REMOTE:
        workflow = "auto-summary"
        request = replace(request, notes=[*request.notes, "not reviewed: this server has no review page"])
    if workflow == "summary-review":
        from ..curator.review import review

        return [await review(rt, request, lambda part: search(rt, replace(part, workflow="none")))]
    async with _one_deadline(rt, needed=request.read or workflow == "auto-summary"):
        return await _search_all(rt, request, workflow)


async def _search_all(
    rt: Runtime, request: SearchRequest, workflow: str
) -> list[SearchResult | WebpithError]:
    outcomes = await each(find_hits(rt, query, request) for query in request.queries)
    found = [outcome for outcome in outcomes if isinstance(outcome, SearchResult)]
    if not found:
        raise WebpithError.of_all([outcome for outcome in outcomes if isinstance(outcome, WebpithError)])
    if request.read and not request.is_local:
        from ..tasks.reading import read_results

        found = await read_results(rt, found, request.tokens)
    found[0] = replace(found[0], notes=[*request.notes, *found[0].notes])
    remaining = iter(found)
    outcomes = [outcome if isinstance(outcome, WebpithError) else next(remaining) for outcome in outcomes]
    if workflow == "auto-summary":
        from ..tasks.summary import summarized

        return await summarized(rt, request.queries, outcomes, request.tokens or SEARCH_TOKENS)
    return outcomes


async def fetch(rt: Runtime, request: FetchRequest) -> list[Outcome]:
    limited = rt.config.settings.timeout_seconds is not None
    async with _one_deadline(rt, needed=limited and request.options.mode == "answer"):
        return await _fetch_all(rt, request)


async def _fetch_all(rt: Runtime, request: FetchRequest) -> list[Outcome]:
    from .. import sources

    outcomes = await sources.fetch_many(rt, request.targets, request.options)
    if request.options.mode == "answer":
        from ..tasks.answer import ask_page

        async def asked(outcome: Outcome) -> Outcome:
            document = outcome.document and await ask_page(rt, outcome.document, request.options)
            return replace(outcome, document=document)

        answers = await each(map(asked, outcomes))
        outcomes = [
            Outcome(outcome.target, error=answer) if isinstance(answer, WebpithError) else answer
            for outcome, answer in zip(outcomes, answers, strict=True)
        ]
    for index, outcome in enumerate(outcomes if request.notes else ()):
        if document := outcome.document:
            outcomes[index] = replace(
                outcome, document=replace(document, notes=[*request.notes, *document.notes])
            )
            break
    return outcomes


async def answer(rt: Runtime, request: SearchRequest) -> Answer:
    from ..tasks.answer import answer

    async with _one_deadline(rt):
        result = await answer(rt, request)
    return replace(result, notes=[*request.notes, *result.notes])


async def code(rt: Runtime, request: SearchRequest) -> SearchResult:
    from ..tasks.code import code

    async with _one_deadline(rt):
        result = await code(rt, request)
    return replace(result, notes=[*request.notes, *result.notes])

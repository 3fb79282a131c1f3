"""Each job from request to result. Faces differ only in how they show the result."""

from msgspec.structs import replace

from ..arguments.requests import FetchRequest, SearchRequest
from ..arguments.tables import SEARCH_TOKENS
from ..calls import each
from ..errors import Kind, WebpithError
from ..model.fetch import Outcome
from ..model.search import Answer, Query, SearchResult
from ..runtime import Access, Runtime

# Each job imports its layers when it runs: a command pays only for what it uses.


async def _search_one(rt: Runtime, request: SearchRequest, query: Query) -> SearchResult:
    if request.within or request.provider == "local":
        from ..library import search as search_locally

        return await search_locally(rt, query, request.within)
    from .. import routing

    try:
        return await routing.search(rt, query, request.provider)
    except WebpithError as error:
        if error.kind not in (Kind.USAGE, Kind.CONFIG):
            from ..library import offer_instead

            if offer := await offer_instead(rt, query):
                error.args = (f"{error} {offer}",)
        raise


async def search(rt: Runtime, request: SearchRequest) -> list[SearchResult | WebpithError]:
    """A result or an error for each query; it raises if all failed. A summary is one result for all."""
    workflow = request.workflow or rt.config.settings.workflow
    if workflow == "summary-review" and rt.access is Access.REMOTE:
        workflow = "auto-summary"
        request = replace(request, notes=[*request.notes, "not reviewed: this server has no review page"])
    if workflow == "summary-review":
        from ..curator.review import review

        return [await review(rt, request, lambda part: search(rt, replace(part, workflow="none")))]
    outcomes = await each(_search_one(rt, request, query) for query in request.queries)
    found = [outcome for outcome in outcomes if isinstance(outcome, SearchResult)]
    if not found:
        raise WebpithError.of_all([outcome for outcome in outcomes if isinstance(outcome, WebpithError)])
    if request.read and not request.within and request.provider != "local":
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

    result = await answer(rt, request.queries[0], request.provider)
    return replace(result, notes=[*request.notes, *result.notes])


async def code(rt: Runtime, request: SearchRequest) -> SearchResult:
    from ..tasks.code import code

    assert request.tokens
    result = await code(rt, request.queries[0], request.tokens, request.provider)
    return replace(result, notes=[*request.notes, *result.notes])

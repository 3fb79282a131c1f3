"""Hits for one query, from the web or from the local index."""

from .. import library
from ..arguments.requests import SearchRequest
from ..errors import Kind, WebpithError
from ..model.search import Query, SearchResult
from ..runtime import Runtime


async def find_hits(rt: Runtime, query: Query, request: SearchRequest) -> SearchResult:
    if request.is_local:
        share = request.tokens and request.tokens // len(request.queries)
        return await library.search(rt, query, request.within, share)
    from .. import routing

    try:
        return await routing.search(rt, query, request.provider, fresh=request.fresh)
    except WebpithError as error:
        if error.kind not in (Kind.USAGE, Kind.CONFIG) and (offer := await library.offer_instead(rt, query)):
            error.args = (f"{error} {offer}",)
        raise

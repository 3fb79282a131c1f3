"""Hits for one query, from the web or from the local index."""

from .. import library
from ..errors import Kind, WebpithError
from ..model.search import Query, SearchResult
from ..runtime import Runtime


async def find_hits(
    rt: Runtime, query: Query, provider: str | None, within: str | None, tokens: int | None = None
) -> SearchResult:
    if within or provider == "local":
        return await library.search(rt, query, within, tokens)
    from .. import routing

    try:
        return await routing.search(rt, query, provider)
    except WebpithError as error:
        if error.kind not in (Kind.USAGE, Kind.CONFIG) and (offer := await library.offer_instead(rt, query)):
            error.args = (f"{error} {offer}",)
        raise

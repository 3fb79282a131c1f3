"""The results of a call's several queries, taken together."""

from ..errors import WebpithError
from .search import Attempt, SearchResult


class Summarized(SearchResult, kw_only=True):
    """A summary and its sources, for all the queries of a call."""

    summary: str
    numbers: list[int]
    """Each result's `[n]` in the summary. Sources that a person left out leave gaps."""
    generated_by: str | None = None
    """The model that drafted the summary. Without one it is made of quotations."""
    reviewed: bool | None = None
    """Whether a person approved it; None when no review was asked for."""
    edited: bool = False


def as_result(query: str, outcome: SearchResult | WebpithError) -> SearchResult:
    """A query's outcome in the form that is shown beside the others. A failure has only failed attempts."""
    if isinstance(outcome, SearchResult):
        return outcome
    attempts = [
        Attempt(provider=cause.provider or "search", kind=cause.kind.value, error=str(cause))
        for cause in outcome.causes or [outcome]
    ]
    return SearchResult(query=query, attempts=attempts)

"""Search results with a summary of them."""

from .search import SearchResult


class Summarized(SearchResult, kw_only=True):
    """The sources of a summary, for all its queries. `[n]` in the summary refers to the nth result."""

    summary: str
    generated_by: str | None = None
    """The model that drafted the summary. Without one it is made of quotations."""
    reviewed: bool | None = None
    """Whether a person approved it; None when no review was asked for."""
    edited: bool = False

"""The parameters of search, fetch, answer and code. The library, the CLI and the tools all read these."""

from typing import get_args

from ..config.schema import Workflow
from ..model.fetch import FindMode, Mode
from ..model.search import Recency
from .coerce import Param, Params

SEARCH_TOKENS = 2000
FETCH_TOKENS = 5000

_HOSTS = r"[,;\s]+"
_BETWEEN_URLS = r"[,;]?\s+(?=https?://)"
_TOKENS = Param("integer", "Budget of the whole reply, at 4 bytes a token", low=100, aliases=("max_tokens",))

_FILTERS: Params = {
    "count": Param(
        "integer",
        "How many results, 1-100 (8)",
        default=8,
        low=1,
        high=100,
        aliases=("num_results", "max_results", "limit"),
    ),
    "domains": Param(
        "array",
        "Only these sites and their subdomains",
        aliases=("include_domains", "domain", "site", "domain_filter"),
        separator=_HOSTS,
    ),
    "exclude_domains": Param("array", "Not these sites", aliases=("exclude_domain",), separator=_HOSTS),
    "recency": Param(
        "string", "Published in the last", choices=get_args(Recency), aliases=("recency_filter",)
    ),
    "start_date": Param(
        "string", "Published on or after, YYYY-MM-DD", aliases=("from_date", "after", "since")
    ),
    "end_date": Param("string", "Published on or before, YYYY-MM-DD", aliases=("to_date", "before", "until")),
    "news": Param("boolean", "News only"),
    "provider": Param(
        "string", "A provider; several, as a,b; all; or local, for pages read before", separator=","
    ),
    "within": Param("string", "Index this site or folder, and search only it"),
    "fresh": Param("boolean", "Ask the provider again, even if it was asked the same just now"),
    "options": Param("object", "Parameters that only the chosen provider has, under its own names"),
}

SEARCH: Params = {
    "query": Param("string", "What to search for", several=True, aliases=("q",)),
    "queries": Param("array", "Several searches at once, in one budget"),
    **_FILTERS,
    "read": Param("boolean", "Fetch the top pages and return their best passages"),
    "workflow": Param("string", "Summarize, or let a person review first", choices=get_args(Workflow)),
    "tokens": _TOKENS,
}

ANSWER: Params = {
    "query": Param("string", "The question", required=True, aliases=("question", "q")),
    **_FILTERS,
    "tokens": _TOKENS,
}

CODE: Params = {
    "query": Param("string", "Language, library and task", required=True, aliases=("q",)),
    **_FILTERS,
    "tokens": Param(
        "integer",
        "Budget of the whole reply, 1000-50000 (5000)",
        default=FETCH_TOKENS,
        low=1000,
        high=50_000,
        aliases=("tokens_num", "max_tokens"),
    ),
}

FETCH: Params = {
    "url": Param("string", "An address or a path", several=True, separator=_BETWEEN_URLS, aliases=("path",)),
    "urls": Param("array", "Several at once, in one budget", separator=_BETWEEN_URLS),
    "query": Param("string", "Return only the passages that answer this", aliases=("question",)),
    "find": Param("array", "Return the places where these texts occur", several=True, aliases=("find_text",)),
    "find_mode": Param("string", "How to match (case-insensitive)", choices=get_args(FindMode)),
    "section": Param("string", "Return the section under this heading or anchor"),
    "mode": Param(
        "string",
        "Main content (readable), the whole page, the body as sent, its headings, or a model's answer",
        choices=get_args(Mode),
    ),
    "raw": Param("boolean", "The same as mode raw"),
    "tokens": _TOKENS,
    "offset": Param("integer", "Read on from this character", low=0),
    "rev": Param("string", "The revision that the offset belongs to, as a reply gives it"),
    "fresh": Param("boolean", "Read the source again even if a stored copy is fresh"),
    "pages": Param("string", "PDF pages, such as 3,10-12", separator=","),
    "timestamp": Param("string", "Video frames at a time or over a range: 1:30, 1:00-2:00"),
    "frames": Param("integer", "How many video frames, 1-12", low=1, high=12),
    "prompt": Param("string", "Ask the chosen model what a video shows and says"),
    "model": Param("string", "The model for prompt or mode answer, as provider/model-id"),
    "force_clone": Param("boolean", "Clone a repository that is over the size limit"),
}

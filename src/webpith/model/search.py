"""Questions to search providers, and what comes back."""

from collections.abc import Iterator
from datetime import date
from typing import Any, Literal

from msgspec import Struct

Recency = Literal["day", "week", "month", "year"]

PASSAGES = "passages"
"""The key in `Hit.extra` of the excerpts that we chose from the hit's page."""
READ_ERROR = "read_error"
"""The key in `Hit.extra` of the reason why its page could not be read."""


class Query(Struct, frozen=True, kw_only=True):
    text: str
    count: int = 8
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    start_date: date | None = None
    end_date: date | None = None
    recency: Recency | None = None
    """Never set together with a date."""
    news: bool = False
    wants_text: bool = False
    """The pages' text will be used, so a provider that gives it at no extra price should."""
    options: dict[str, Any] = {}
    """Parameters that only one vendor has, under that vendor's own names."""


class Hit(Struct, kw_only=True):
    title: str = ""
    url: str
    snippet: str = ""
    """Words of the page, as the provider chose them."""
    text: str | None = None
    """The page's text, where the provider sends it or we read it."""
    summary: str | None = None
    """Written by the provider's model; not words of the page."""
    published: str | None = None
    author: str | None = None
    providers: list[str] = []
    extra: dict[str, Any] = {}
    """What only one vendor has, such as subpages."""


class Attempt(Struct, frozen=True, kw_only=True):
    """One provider's turn. `kind` and `error` are set when it failed."""

    provider: str
    seconds: float = 0.0
    kind: str | None = None
    error: str | None = None


class Served(Struct, kw_only=True):
    """Who was asked, who answered and at what price."""

    query: str
    providers: list[str] = []
    attempts: list[Attempt] = []
    notes: list[str] = []
    cost: float | None = None
    """Dollars, where the vendor says."""
    age: float | None = None
    """Seconds since the provider was asked, when an earlier reply was reused."""
    restricted: bool = False
    """The provider's terms forbid storing these results, mixing them with others or fetching them unasked."""


class SearchResult(Served, kw_only=True):
    """The hits for one query, best first. Iterating or indexing it gives the hits."""

    results: list[Hit] = []
    answer: str | None = None
    """Text that the provider generated beside the hits."""
    extra: dict[str, Any] = {}

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, index: int) -> Hit:
        return self.results[index]


class Answer(Served, kw_only=True):
    text: str
    sources: list[Hit] = []
    """`[n]` in the text refers to the nth source."""
    structured: Any = None
    generated: bool = True
    """False when the text is made of quotations."""

"""The provider contract: what a vendor's module declares, and the shape of its functions.

A provider is a generator. It yields a `Request` whose URL is a path under the vendor's base URL, is sent
the `Response`, and returns what it found. The router attaches the key, and raises a refusal as a typed
error at the `yield`, so the code after it sees good replies only.
"""

from collections.abc import Callable, Generator, Mapping
from collections.abc import Set as AbstractSet
from enum import Enum, StrEnum
from typing import Any, TypeVar

from msgspec import Struct

from ..config.keys import KeySpec
from ..model.search import Hit, Query
from ..net.messages import Request, Response

T = TypeVar("T")
Exchange = Generator[Request, Response, T]


class Filter(StrEnum):
    INCLUDE = "include"
    EXCLUDE = "exclude"
    RECENCY = "recency"
    START = "start"
    END = "end"
    NEWS = "news"


DOMAINS = frozenset({Filter.INCLUDE, Filter.EXCLUDE})
DATES = frozenset({Filter.START, Filter.END})
EVERY_FILTER = frozenset(Filter)


class Signal(Enum):
    """What a refusal means."""

    KEY = "key"
    RATE = "rate"
    CREDIT = "credit"
    BLOCK = "block"
    BUSY = "busy"
    REQUEST = "request"
    EMPTY = "empty"  # The vendor's way to say that nothing was found.


class Endpoint(Struct, frozen=True, kw_only=True):
    """Where a vendor is, how it takes its key, and how it says no."""

    name: str
    base_url: str
    """The default. An override without a path gets this one's path."""
    overrides: tuple[tuple[str, ...], ...] = ()
    """(setting, variables...) that are tried before `<name>BaseUrl` and `<NAME>_BASE_URL`."""
    other_hosts: tuple[str, ...] = ()
    """Further origins of the vendor. They get the key too, and an override replaces them as well."""
    key: KeySpec | None = None
    """None for an endpoint that is called without one."""
    key_header: str = "Authorization"
    """`Authorization` gets `Bearer KEY`; any other header gets the bare key."""
    headers: Mapping[str, str] = {}
    signals: Mapping[int | str, Signal] = {}
    """Where the status misleads: a status, or words of an error's body (which win), and their meaning."""
    advice: Mapping[int, str] = {}
    """The next step for a status, where the usual one would be wrong."""
    status_field: str | None = None
    """The dotted path at which a 200 carries its real status."""
    wait: Callable[[Response], float | None] | None = None
    """Reads the seconds until a retry, for a vendor that does not send `Retry-After`."""
    upgrade: str | None = None
    """The variable of a key that lifts this keyless endpoint's limits."""


class Context(Struct, frozen=True, kw_only=True):
    """What a provider is told besides the query."""

    settings: Mapping[str, Any] = {}
    """Those of `Provider.settings` that the user has set."""
    login: Mapping[str, str] = {}
    """The cookies or tokens of `Provider.login`."""


class Found(Struct):
    hits: list[Hit] = []
    """For an answer, its sources: `[n]` in the text is the nth."""
    answer: str | None = None
    """Generated text."""
    structured: Any = None
    cost: float | None = None
    notes: list[str] = []
    extra: dict[str, Any] = {}


Operation = Callable[[Query, Context], Exchange[Found]]


class Pace(Struct, frozen=True):
    """What a free endpoint tolerates from one user, over all processes."""

    interval: float = 0
    most: int | None = None
    """Calls in `window` seconds."""
    window: float = 600
    ban: float = 300
    """Seconds of rest after a block. It doubles with each further one, up to four times this."""


class Provider(Struct, frozen=True, kw_only=True):
    """The query that an operation gets holds only the filters, options and count declared here."""

    endpoint: Endpoint
    search: Operation
    answer: Operation | None = None
    answers_if: Callable[[Context], bool] | None = None
    """For a vendor that answers only under some settings."""

    native: AbstractSet[Filter] = frozenset()
    """With START but not RECENCY, a recency arrives as a start date."""
    answer_native: AbstractSet[Filter] = frozenset()
    operators: AbstractSet[Filter] = frozenset()
    """Domain filters that the router writes into the text as `site:` and `-site:`."""
    site_forms: tuple[str, str] = ("({})", "-{}")
    """How it groups several `site:` operators joined by OR, and how it negates one."""
    max_count: int = 100
    max_domains: int = 100
    one_domain_list: bool = False
    """Domains in and out cannot be sent together."""
    domain_paths: bool = False
    """A domain may carry a path. Otherwise the host is sent and the path is checked here."""
    max_characters: int | None = None
    max_words: int | None = None
    recheck_dates: bool = False
    """The vendor may ignore the dates that it is sent, so results are checked here as well."""
    options: AbstractSet[str] = frozenset()
    answer_options: AbstractSet[str] = frozenset()
    settings: Mapping[str, tuple[str, ...]] = {}
    """Its own settings, each with the variables that can stand for it."""
    login: str | None = None
    """`codex` or `google`: the user's own login that it signs with."""

    model: bool = False
    """A language model does the search: slow and dear, so never started beside another provider."""
    patience: float = 3.0
    """Seconds after which the next provider is started beside this one."""
    slow: Callable[[Query, Context], float | None] | None = None
    """The seconds that a call may need, when it asks for something slow by nature."""
    pace: Pace = Pace()
    restricted: bool = False
    """Its terms forbid storing its results, mixing them with others or fetching them unasked."""
    verbatim: bool = False
    """Snippets are exact passages of the page: no markup is removed from them, and they are not cut."""
    redirector: str | None = None
    """A path that marks the vendor's tracking links, which are resolved to the real addresses."""
    sdk: str | None = None
    """The official package that the tests' stand-in for this vendor is checked against."""

    @property
    def name(self) -> str:
        return self.endpoint.name

"""The one list of search providers, in `auto` order.

A listing holds just enough to tell whether the user has enabled a provider, so that only the modules of
enabled ones are imported. Other packages add theirs in the entry point group `webpith.providers`.
"""

import logging
from enum import Enum
from functools import cache
from importlib import import_module

from msgspec import Struct

from ..config.keys import KeySpec
from ..errors import Kind, WebpithError
from .spec import Provider

LOCAL = "local"
"""The local index: a valid name, which the client serves itself."""
ENTRY_POINTS = "webpith.providers"


class Needs(Enum):
    """What puts a provider in `auto`."""

    NOTHING = "nothing"
    KEY = "key"
    STORED_KEY = "stored key"  # A general model key: being in the environment is not enough.
    ADDRESS = "address"
    CONSENT = "consent"  # It signs with the user's own login.
    NAME = "name"  # Never in `auto`.


class Listing(Struct, frozen=True):
    """One form of a provider. Of the forms that share a name, the first that can be used is."""

    name: str
    target: str
    """`module:attribute`."""
    needs: Needs
    key: KeySpec | None = None
    alias: str | None = None
    switch: tuple[str, ...] = ()
    """The setting, then the variables, that give consent."""

    def load(self) -> Provider:
        module, _, attribute = self.target.partition(":")
        try:
            provider = getattr(import_module(module), attribute)
        except Exception as error:  # Another package's code can fail in any way.
            provider = error
        if not isinstance(provider, Provider):
            raise WebpithError(
                f"Cannot load the provider {self.name} from {self.target}: {provider!r}. Reinstall it.",
                Kind.CONFIG,
                provider=self.name,
            )
        return provider


def _keyed(
    name: str, *variables: str, needs: Needs = Needs.KEY, files: tuple[tuple[str, str], ...] = ()
) -> Listing:
    key = KeySpec(name, variables or (f"{name.upper()}_API_KEY",), files)
    return Listing(name, f"{__package__}.{name}:PROVIDER", needs, key)


def _keyless(name: str, target: str, needs: Needs, alias: str | None = None, *switch: str) -> Listing:
    return Listing(name, f"{__package__}.{target}", needs, alias=alias, switch=switch)


BUILT_IN = (
    _keyless("searxng", "searxng:PROVIDER", Needs.ADDRESS),
    _keyed("openai", needs=Needs.STORED_KEY),
    _keyless(
        "openai", "openai:CODEX", Needs.CONSENT, "codex", "allowCodexLogin", "WEBPITH_ALLOW_CODEX_LOGIN"
    ),
    _keyed("exa", files=(("{pi}/extensions/pi-exa/credentials.json", "apiKey"),)),
    _keyless("exa", "exa_mcp:PROVIDER", Needs.NOTHING, "exa-mcp"),
    _keyed("brave"),
    _keyed("parallel"),
    _keyed("tinyfish"),
    _keyed("search1api", "SEARCH1API_API_KEY", "SEARCH1API_KEY"),
    _keyed("searchinfinity"),
    _keyed("querit"),
    _keyed("tavily"),
    _keyed("jina"),
    _keyed("serpdive"),
    _keyed("kagi"),
    _keyed("bocha"),
    _keyed("ollama"),
    _keyed("perplexity"),
    _keyed("gemini", "GEMINI_API_KEY", "GOOGLE_API_KEY", needs=Needs.STORED_KEY),
    _keyless(
        "gemini-web",
        "gemini_web:PROVIDER",
        Needs.CONSENT,
        "gemini",
        "allowBrowserCookies",
        "PI_ALLOW_BROWSER_COOKIES",
    ),
    _keyed("seltz", files=(("~/.seltz/config.json", "api_key"), (".seltz/config.json", "api_key"))),
    _keyed("serper"),
    _keyed("firecrawl"),
    _keyless("firecrawl", "firecrawl:KEYLESS", Needs.NAME),
    _keyed("you", "YDC_API_KEY", "YOU_API_KEY"),
    _keyed("linkup"),
    _keyless("parallel", "parallel:KEYLESS", Needs.NOTHING, "parallel-mcp"),
    _keyless("tavily", "tavily:KEYLESS", Needs.NOTHING),
    _keyless("duckduckgo", "duckduckgo:PROVIDER", Needs.NOTHING, "ddg"),
)
KEYS = {listing.name: listing.key for listing in BUILT_IN if listing.key}
"""Where each vendor's key may be."""


@cache
def plugins() -> tuple[Listing, ...]:
    """Other packages' providers. Looking for them reads every installed package's metadata, which is slow,
    and installing one is no consent to send it queries: so they serve only where the user names them."""
    from importlib.metadata import entry_points

    taken = {LOCAL, "auto", "all", *(listing.name for listing in BUILT_IN)}
    found = []
    for point in entry_points(group=ENTRY_POINTS):
        if point.name.lower() in taken:
            logging.getLogger("webpith").warning("The provider name %s is taken; ignored.", point.name)
        else:
            found.append(Listing(point.name.lower(), point.value, Needs.NAME))
    return tuple(found)


def names() -> list[str]:
    """Every provider's name, in `auto` order."""
    return list(dict.fromkeys(listing.name for listing in (*BUILT_IN, *plugins())))


def forms(name: str) -> list[Listing]:
    """The listings that `name` covers; none if it is unknown."""
    name = {"you.com": "you", "youcom": "you"}.get(name, name)
    return [listing for listing in BUILT_IN if name in (listing.name, listing.alias)] or [
        listing for listing in plugins() if listing.name == name
    ]

"""Which providers a call may use, and in what order."""

import re

from msgspec import Struct

from ..config.keys import locate_key
from ..config.load import Config, split_list
from ..errors import Kind, WebpithError
from ..providers import registry
from ..providers.registry import Listing, Needs
from ..runtime import Access, Runtime

ONLY = "WEBPITH_PROVIDERS"
FALLBACK_KINDS = ("quota", "transient", "network", "invalid-response", "auth", "blocked", "unsupported")


class Route(Struct, frozen=True, kw_only=True):
    listings: list[Listing]
    together: bool = False
    """Ask all at once and fuse, instead of one after another."""
    everyone: bool = False
    """The user asked for `all`, and so for none in particular."""
    pinned: bool = False
    """The providers were named for this call."""
    movable: bool = False
    """A provider that can apply the query's filters may go first."""
    fallback_on: frozenset[str] | None = None
    """The kinds of failure after which the next provider is tried; None for all."""
    notes: list[str] = []


def choose(rt: Runtime, provider: str | None) -> Route:
    config = rt.config
    settings = config.settings
    only = _named(rt, _split(config.variable(ONLY)), ONLY, Kind.CONFIG)
    asked, source, kind = _split(provider), "the call", Kind.USAGE
    # The variable outranks the files, but not what a program gave its client.
    own = not only or bool({"provider", "searchProvider", "searchRouting"} & config.given.keys())
    pin = settings.search_provider or settings.provider
    if not asked and own:
        asked, source, kind = _split(pin), "the settings", Kind.CONFIG
    if asked == ["all"] or (not asked and config.variable(ONLY) == "all"):
        return Route(listings=only or enabled(rt), together=True, everyone=True)
    if asked:
        notes = _foreign(asked) if kind is Kind.CONFIG else []
        listings = _within(only, _named(rt, asked, source, kind))
        if kind is Kind.USAGE and rt.access is Access.REMOTE and not only:
            _refuse_model_keys(rt, listings)
        return Route(listings=listings, together=len(listings) > 1, pinned=True, notes=notes)
    routing = settings.search_routing
    if own and not pin and routing and (listed := _split(routing.providers)):
        notes = _foreign(listed)
        return Route(
            listings=_within(only, _named(rt, listed, "searchRouting", Kind.CONFIG)),
            fallback_on=_fallback_kinds(routing.fallback_on),
            notes=notes,
        )
    return Route(listings=only or enabled(rt), movable=True)


def enabled(rt: Runtime) -> list[Listing]:
    """The providers of `auto`: of each name, the first form that the user has enabled."""
    found: dict[str, Listing] = {}
    for listing in registry.BUILT_IN:
        if listing.name not in found and usable(rt, listing, named=False):
            found[listing.name] = listing
    return list(found.values())


def usable(rt: Runtime, listing: Listing, *, named: bool) -> bool:
    config = rt.config
    if listing.key:
        try:
            source = locate_key(config, listing.key)
        except WebpithError:
            return True  # Another tool's key file is broken. The provider's turn reports it; the rest go on.
        return source is not None and (named or source.stored or listing.needs is Needs.KEY)
    if listing.needs is Needs.ADDRESS:
        return bool(config.value(f"{listing.name}BaseUrl", f"{listing.name.upper()}_BASE_URL"))
    if listing.needs is Needs.CONSENT:
        return rt.access is not Access.REMOTE and consented(config, listing)
    return named or listing.needs is Needs.NOTHING


def consented(config: Config, listing: Listing) -> bool:
    return str(config.value(*listing.switch)).lower() in ("true", "1", "yes", "on")


def _split(choice: str | list[str] | None) -> list[str]:
    text = ",".join(choice) if isinstance(choice, list) else choice or ""
    names = split_list(re.sub(r"""[\[\]"']""", " ", text.lower().replace("_", "-")))
    return [name for name in dict.fromkeys(names) if name != "auto"]


def _foreign(names: list[str]) -> list[str]:
    """Take out of a list from a settings file the names of providers that we lack, if others remain."""
    unknown = [name for name in names if not registry.forms(name)]
    if len(unknown) == len(names):
        return []
    names[:] = [name for name in names if name not in unknown]
    return [f"the settings name an unknown provider, {name}" for name in unknown]


def _named(rt: Runtime, names: list[str], source: str, kind: Kind) -> list[Listing]:
    """A provider that is named but cannot be used stays in the list: its turn says what is missing."""
    listings = []
    for name in names:
        if source == ONLY and name in ("all", registry.LOCAL) and (name == "all" or names[1:]):
            continue
        if name in ("all", registry.LOCAL):
            raise WebpithError(
                f"The provider {name} in {source} works only alone, and only in a search.", kind
            )
        if not (forms := registry.forms(name)):
            valid = ", ".join(["auto", "all", *registry.names(), registry.LOCAL])
            raise WebpithError(f"Unknown provider {name[:40]!r} in {source}. Valid names: {valid}.", kind)
        listings.append(next((form for form in forms if usable(rt, form, named=True)), forms[0]))
    return list(dict.fromkeys(listings))


def _within(only: list[Listing], listings: list[Listing]) -> list[Listing]:
    allowed = [listing.name for listing in only]
    for listing in listings:
        if only and listing.name not in allowed:
            raise WebpithError(
                f"{ONLY} allows only {', '.join(allowed)}. Add {listing.name} there to use it."
            )
    return listings


def _refuse_model_keys(rt: Runtime, listings: list[Listing]) -> None:
    """A client over HTTP is not the key's owner, so its naming a provider is no consent."""
    for listing in listings:
        if listing.needs is Needs.STORED_KEY and not (
            usable(rt, listing, named=False) or listing in choose(rt, None).listings
        ):
            raise WebpithError(
                f"{listing.name} is not enabled here. Its owner can run: webpith auth set {listing.name}",
                Kind.AUTH,
            )


def _fallback_kinds(given: list[str]) -> frozenset[str] | None:
    kinds = {kind.strip().lower() for kind in given}
    if wrong := kinds - {*FALLBACK_KINDS, "timeout"}:
        raise WebpithError(
            f"searchRouting.fallbackOn has {min(wrong)!r}. It takes: {', '.join(FALLBACK_KINDS)}.",
            Kind.CONFIG,
        )
    # pi-web-access counts a timeout as `network`, and has no `blocked`: there a block is one of these two.
    kinds |= {"timeout"} if "network" in kinds else set()
    kinds |= {"blocked"} if kinds & {"quota", "invalid-response"} else set()
    return frozenset(kinds) or None

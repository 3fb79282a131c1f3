"""What is enabled and why, what is set but unused, and whether each provider works."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from ..calls import each
from ..config.keys import locate_key
from ..config.load import Config
from ..config.schema import SearchRouting, Settings
from ..errors import Kind, WebpithError
from ..model.search import Query
from ..providers import registry
from ..providers.registry import Listing, Needs
from ..redaction import redact
from ..runtime import Runtime
from .choice import choose, usable
from .turn import Turn
from .vendor import base_url, url_settings

# Read with `Config.value` by code other than a provider's.
_OTHER_SETTINGS = (
    "toolNames",
    "browserSandbox",
    "youtubeBaseUrl",
    "githubApiKey",
    "githubBaseUrl",
    "githubApiBaseUrl",
    "githubRawBaseUrl",
    "jinaReaderBaseUrl",
)
_PROBE = Query(text="wikipedia", count=1)
_PROBE_SECONDS = 30


class Status(Struct, kw_only=True, omit_defaults=True):
    name: str
    enabled: bool
    detail: str
    """Where its key comes from, or how to enable it."""
    base_url: str | None = None
    """Set when it is not the vendor's own."""
    live: "Probe | None" = None


class Probe(Struct, kw_only=True, omit_defaults=True):
    ok: bool
    seconds: float
    results: int | None = None
    kind: str | None = None
    error: str | None = None


async def statuses(rt: Runtime, *, live: bool = False) -> list[Status]:
    """The enabled providers in the order of their use, then the others. `live` sends each a query."""
    chosen = choose(rt, None).listings
    found = [_status(rt, listing, enabled=True) for listing in chosen]
    if live:
        for status, probe in zip(found, await each(_probe(rt, listing) for listing in chosen), strict=True):
            assert isinstance(probe, Probe)
            status.live = probe
    for name in registry.names():
        if all(status.name != name for status in found):
            forms = [form for form in registry.forms(name) if form.name == name]
            best = next((form for form in forms if usable(rt, form, named=True)), forms[0])
            found.append(_status(rt, best, enabled=False))
    return found


def how_to_enable(listing: Listing) -> str:
    if listing.key:
        stored = listing.needs is Needs.STORED_KEY
        return f"webpith auth set {listing.name}" if stored else listing.key.variables[0]
    if listing.needs is Needs.ADDRESS:
        return f"{listing.name.upper()}_BASE_URL"
    return listing.switch[0] if listing.switch else ""


def _status(rt: Runtime, listing: Listing, *, enabled: bool) -> Status:
    status = Status(name=listing.name, enabled=enabled, detail=f"needs {how_to_enable(listing)}")
    if usable(rt, listing, named=True):
        try:
            source = listing.key and locate_key(rt.config, listing.key)
            signed = "your own login" if listing.switch else "no key"
            status.detail = f"key from {source.origin}" if source else signed
            endpoint = listing.load().endpoint
            address = base_url(rt.config, endpoint)
            status.base_url = None if address == endpoint.base_url else redact(address)
        except WebpithError as error:
            status.detail = str(error)
        if not enabled:
            status.detail += "; used only when named"
    return status


async def _probe(rt: Runtime, listing: Listing) -> Probe:
    started = time.monotonic()
    try:
        turn = Turn(rt, listing, _PROBE, fresh=True, probing=True)
        found = await turn.take(rt.config.settings.timeout_seconds or _PROBE_SECONDS, last=True)
        if not (found.hits or found.answer):
            raise WebpithError("It found nothing for a word that every index knows.", Kind.INVALID_RESPONSE)
    except WebpithError as error:
        return Probe(
            ok=False, seconds=round(time.monotonic() - started, 2), kind=error.kind, error=str(error)
        )
    return Probe(ok=True, seconds=round(time.monotonic() - started, 2), results=len(found.hits))


def provider_settings() -> list[str]:
    """The names of the settings that the schema does not list."""
    names = list(_OTHER_SETTINGS)
    for listing in registry.BUILT_IN:
        provider = listing.load()
        names += [listing.key.setting] if listing.key else []
        names += [*provider.settings, *(setting for setting, *_ in url_settings(provider.endpoint))]
    return list(dict.fromkeys(names))


def ignored_settings(config: Config) -> dict[str, list[str]]:
    """For each settings file, the names in it that nothing reads."""
    schema = msgspec.to_builtins(Settings(search_routing=SearchRouting()))
    known = {*setting_names(schema), *provider_settings()}
    sections = {name.rsplit(".", depth)[0] for name in known for depth in (1, 2)} - known

    def unknown(values: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
        for name, value in values.items():
            if (full := prefix + name) in sections and isinstance(value, Mapping):
                yield from unknown(value, f"{full}.")
            elif full not in known:
                yield full

    return {str(path): names for path, values in config.files.items() if (names := list(unknown(values)))}


def setting_names(values: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in values.items():
        if isinstance(value, Mapping) and value:
            yield from setting_names(value, f"{prefix}{name}.")
        else:
            yield prefix + name

"""Hosted readers, for a page that refuses us: only those that the user enabled, and only public addresses."""

import asyncio
import html
import re
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

from msgspec.structs import replace

from ..calls import deadline, stage, time_left
from ..config.keys import locate_key
from ..config.load import Config
from ..errors import Kind, WebpithError
from ..model.document import Document
from ..net.dial import resolve
from ..net.guard import FAKE_IP, is_public, literal_address, plain_host
from ..providers.page_readers import READERS, PageReader
from ..readers import dispatch
from ..redaction import mask_secrets
from ..routing.vendor import base_url, connect
from ..runtime import Runtime
from .convert import convert

_SECONDS = 25
_LONGEST_WALL = 2000
_LOCAL_NAME = re.compile(r"^[^.]*$|\.(localhost|local|internal|intranet|lan|corp|home|arpa)$")
_CREDENTIAL = re.compile(
    r"(.*[-_])?(token|signature|sig|secret|password|credential|jwt|auth|hmac|session(id)?|(api|access)?key)",
    re.IGNORECASE,
)


def _enabled(config: Config, said: list[str]) -> list[PageReader]:
    routing = config.settings.fetch_routing
    named = [name.strip().lower() for name in routing.providers]
    chosen = []
    for name in dict.fromkeys(named or READERS):
        if not (reader := READERS.get(name)):
            continue
        endpoint = reader.endpoint
        keyed = bool(endpoint.key and locate_key(config, endpoint.key))
        own_server = name == "firecrawl" and base_url(config, endpoint) != endpoint.base_url
        if not (routing.allow_remote_hosted_providers or own_server):
            said.append(f"{name} was not tried, as fetchRouting.allowRemoteHostedProviders is not true.")
        elif named or keyed or own_server or name == "jina":
            keyless = not keyed and reader.works_without_key
            upgrade = endpoint.key and endpoint.key.variables[0]
            chosen.append(
                replace(reader, endpoint=replace(endpoint, key=None, upgrade=upgrade)) if keyless else reader
            )
    return chosen


async def why_withheld(url: str) -> str | None:
    """Why no other service may be told this address, if so."""
    parts = urlsplit(url)
    names = (name for name, _ in parse_qsl(f"{parts.query}&{parts.fragment.rpartition('?')[2]}"))
    if "@" in parts.netloc or any(map(_CREDENTIAL.fullmatch, names)) or mask_secrets(url) != url:
        return "the address holds a login or a signature"
    host = plain_host(parts.hostname or "")
    addresses = [literal] if (literal := literal_address(host)) else []
    if not literal:
        if _LOCAL_NAME.search(host):
            return "the address is not public"
        with suppress(WebpithError, TimeoutError):  # Behind a proxy, names may not resolve here.
            async with asyncio.timeout(3):
                addresses = [address for address in await resolve(host) if address not in FAKE_IP]
    return None if all(map(is_public, addresses)) else "the address is not public"


async def read_hosted(rt: Runtime, url: str, variant: str, said: list[str]) -> Document | None:
    """The page from the first reader that has it. Why the others did not is added to `said`."""
    readers = _enabled(rt.config, said)
    if readers and (reason := await why_withheld(url)):
        said.append(f"No hosted reader was asked, as {reason}.")
        return None
    failures: list[str] = []
    for done, reader in enumerate(readers):
        name = reader.endpoint.name
        stage(f"asking {name} for the page")
        try:
            async with deadline(
                min(_SECONDS, time_left() / min(len(readers) - done, 2)), f"waiting for {name}"
            ):
                document = await _read(rt, reader, url, variant)
        except WebpithError as error:
            failures.append(f"{name} failed: {error}")
            continue
        document.notes += [f"Read by {name}, as our own request failed; it may be an older copy.", *failures]
        return document
    said += failures
    return None


async def _read(rt: Runtime, reader: PageReader, url: str, variant: str) -> Document:
    vendor = await connect(rt, reader.endpoint)
    page = await vendor.run(reader.read(url, variant == "full"), inside=True)
    if not page.text:
        raise WebpithError("It found no text.", Kind.UNREADABLE)
    if len(page.text) < _LONGEST_WALL:  # A reader passes a wall on as if it were the page.
        lines = "".join(f"<p>{html.escape(line.strip('#*= '))}" for line in page.text.splitlines())
        shown = f"<title>{html.escape(page.title)}</title>{lines}".encode(errors="replace")
        if wall := await rt.workers.light.run(dispatch.name_wall, shown, url, "utf-8"):
            raise wall
    document = (
        await convert(rt, page.text.encode(errors="replace"), "markdown", url, charset="utf-8")
    ).document
    return replace(
        document, title=page.title or document.title, author=page.author, served_by=reader.endpoint.name
    )

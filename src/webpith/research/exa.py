"""Exa's search, contents and answer calls, with every parameter."""

from collections.abc import Sequence
from datetime import UTC, datetime
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from msgspec.structs import replace

from .. import routing
from ..arguments.coerce import Arguments, coerce
from ..arguments.requests import parse_date, search_request
from ..calls import deadline
from ..config.keys import locate_key
from ..errors import Kind, WebpithError
from ..model.contents import Contents, PageStatus
from ..model.search import Answer, Query, SearchResult
from ..net.guard import literal_address, under
from ..providers.exa import ENDPOINT
from ..providers.exa.contents import MAX_URL_LENGTH, MAX_URLS, contents
from ..providers.exa.options import camel, content_options, crawl_seconds
from ..providers.registry import KEYS
from ..providers.replies import without_blanks
from ..redaction import redact
from ..routing.vendor import connect
from ..runtime import Runtime
from ..sources.targets import parse_target
from . import tables

_SHARED = ("count", "domains", "exclude_domains", "recency", "start_date", "end_date")
_NESTED = {
    "text": ("max_characters",),
    "highlights": ("query", "max_characters"),
    "summary": ("query", "schema"),
    "context": ("max_characters",),
}


def require_key(rt: Runtime) -> None:
    """Without this, the provider of that name would be Exa's keyless service, which takes no options."""
    if locate_key(rt.config, KEYS["exa"]) is None:
        raise KEYS["exa"].missing()


class Exa:
    """Each method takes the options of `webpith exa` with `_` for `-`, or Exa's own names for them."""

    def __init__(self, rt: Runtime) -> None:
        self._rt = rt

    async def search(self, query: str, **arguments: Any) -> SearchResult:
        """Hits with highlights, unless text or a summary is asked for."""
        given = coerce(tables.SEARCH, {"query": query, **arguments})
        shared = {name: given.pop(name, None) for name in _SHARED}
        for name, end in (("start", False), ("end", True)):
            if day := parse_date(f"{name}_crawl_date", given[f"{name}_crawl_date"], end=end):
                given[f"{name}_crawl_date"] = f"{day}T23:59:59.999Z" if end else f"{day}T00:00:00.000Z"
        request = search_request({"queries": [given.pop("query")], **shared})
        for name in ("start", "end"):
            if ":" in (moment := shared[f"{name}_date"] or ""):  # Exa can keep the time of day.
                given[f"{name}_published_date"] = _in_utc(moment)
        require_key(self._rt)
        options = _options(given)
        live = given["max_age_hours"] == 0 or given["livecrawl"] in ("always", "preferred")
        result = await routing.search(
            self._rt, replace(request.queries[0], options=options), "exa", fresh=live
        )
        result.notes[:0] = [*given.notes, *request.notes]
        return result

    async def answer(self, query: str, **arguments: Any) -> Answer:
        """A generated answer and its sources. With `output_schema` the answer is in `structured`."""
        given = coerce(tables.ANSWER, {"query": query, **arguments})
        require_key(self._rt)
        answer = await routing.answer(
            self._rt, Query(text=given.pop("query"), options=_options(given)), "exa"
        )
        assert answer
        return answer

    async def contents(self, urls: str | Sequence[str], **arguments: Any) -> Contents:
        """Pages from Exa's crawler, with a status for each address. It raises only if all failed."""
        given = coerce(tables.CONTENTS, {"urls": urls, **arguments})
        found = await fetch_contents(self._rt, given.pop("urls"), _options(given))
        if not found.results:
            raise WebpithError.of_all(
                [
                    WebpithError(f"{each.url}: {each.message}", each.kind, status=each.http_status)
                    for each in found.statuses
                    if each.kind
                ]
            )
        found.notes[:0] = given.notes
        return found


def _in_utc(text: str) -> str:
    moment = datetime.fromisoformat(text.upper())
    moment = moment.astimezone(UTC) if moment.tzinfo else moment
    return moment.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"


def _options(given: Arguments) -> dict[str, Any]:
    """Flat arguments as Exa nests them. A detail of a content type asks for that type."""
    flat = dict(given)
    for name, fields in _NESTED.items():
        details = without_blanks(**{field: flat.pop(f"{name}_{field}", None) for field in fields})
        if details and flat.get(name) is not False:
            flat[name] = details
    flat["extras"] = {name: flat.pop(name, None) for name in ("links", "image_links")}
    further = camel(flat.pop("options", {}))
    return camel(flat) | further


async def fetch_contents(rt: Runtime, urls: Sequence[str], options: dict[str, Any]) -> Contents:
    """The statuses name the addresses as given. One that we would not fetch is not sent to Exa either."""
    if len(urls) > MAX_URLS:
        raise WebpithError(f"Give at most {MAX_URLS} addresses in one call, not {len(urls)}.")
    vendor = await connect(rt, ENDPOINT)
    sent: dict[str, str] = {}
    refused: dict[str, PageStatus] = {}
    for url in urls:
        try:
            sent[url] = _public(rt, url)
        except WebpithError as error:
            refused[url] = PageStatus(url=url, status="error", kind=error.kind, message=str(error))
    found = Contents()
    if sent:
        async with deadline(rt.config.timeout, "asking exa"):
            rt.allow_time(20 + crawl_seconds(content_options(options, [])))
            found = await vendor.run(contents(list(dict.fromkeys(sent.values())), options), inside=True)
    statuses, pages = {status.url: status for status in found.statuses}, found.by_url()
    found.statuses = [replace(refused.get(url) or statuses[sent[url]], url=redact(url)) for url in urls]
    found.results = [replace(pages[url], providers=["exa"]) for url in sent.values() if url in pages]
    return found


def _public(rt: Runtime, text: str) -> str:
    url = parse_target(text, look_at_disk=False)
    if not isinstance(url, str) or len(url) > MAX_URL_LENGTH:
        raise WebpithError(
            f"Exa reads only web addresses, of at most {MAX_URL_LENGTH} characters.", Kind.UNSUPPORTED
        )
    parts = urlsplit(url)
    if parts.password:
        raise WebpithError(
            "An address with a password is not sent to Exa. Leave the login out.", Kind.GUARDED
        )
    host = parts.hostname or ""
    rt.guard.check_name(host)
    if address := ip_address("127.0.0.1") if under(host, "localhost") else literal_address(host):
        try:
            rt.guard.check(host, parts.port or (443 if parts.scheme == "https" else 80), address)
        except ValueError:
            raise WebpithError("The port is not a number from 1 to 65535.") from None
    return url

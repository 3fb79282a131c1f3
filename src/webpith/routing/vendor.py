"""Talking to one vendor: its base URL, its key, and its refusals as typed errors.

    vendor = await connect(rt, ENDPOINT)
    reply = await vendor.send(Request("POST", "/contents", json=...))  # one request
    result = await vendor.run(some_exchange(...))                      # a generator of requests
    async with vendor.open(Request(...)) as stream: ...                # server-sent events

Nothing here retries, and nothing sets a deadline.
"""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from msgspec.structs import replace

from ..config.keys import checked_key, find_key
from ..config.load import Config
from ..errors import Kind, WebpithError
from ..net.guard import literal_address
from ..net.messages import Request, Response
from ..providers.refusals import check
from ..providers.replies import malformed
from ..providers.spec import Endpoint, Exchange
from ..runtime import Runtime

if TYPE_CHECKING:
    from ..net.http import Stream

T = TypeVar("T")


def url_settings(endpoint: Endpoint) -> list[tuple[str, ...]]:
    """Each (setting, variables...) that can move `endpoint`, the strongest first."""
    first, *rest = endpoint.name.split("-")
    setting = first + "".join(map(str.title, rest)) + "BaseUrl"
    usual = (setting, f"{endpoint.name.upper().replace('-', '_')}_BASE_URL")
    return [*endpoint.overrides, usual]


def base_url(config: Config, endpoint: Endpoint) -> str:
    """The user's address for `endpoint`, else its default; with no final slash."""
    settings = url_settings(endpoint)
    for setting, *variables in settings:
        if given := config.value(setting, *variables):
            return _tidy(str(given), endpoint, " or ".join([*variables, setting]))
    if not endpoint.base_url:
        raise WebpithError(
            f"{settings[-1][1]} is not set. Set it to the address of your server.",
            Kind.CONFIG,
            provider=endpoint.name,
        )
    return endpoint.base_url


def _tidy(text: str, endpoint: Endpoint, source: str) -> str:
    try:
        url = urlsplit(text if "://" in text else f"//{text}")
        host = url.hostname or ""
        local = "." not in host or literal_address(host) or url.port not in (None, 443)
        url = url._replace(scheme=url.scheme or ("http" if local else "https"), fragment="")
        if host and url.scheme in ("http", "https"):
            return url._replace(path=url.path.rstrip("/") or urlsplit(endpoint.base_url).path).geturl()
    except ValueError:
        pass
    raise WebpithError(f"{source} must be an http or https address.", Kind.CONFIG, provider=endpoint.name)


async def connect(rt: Runtime, endpoint: Endpoint, key: str | None = None) -> "Vendor":
    """Look up the address and the key. `key` stands in for the lookup, and is taken literally."""
    base = base_url(rt.config, endpoint)
    if key and key.strip():
        key = checked_key(key.strip(), "The key of this call")
    elif endpoint.key and not (key := await find_key(rt.config, endpoint.key)):
        raise endpoint.key.missing()
    return Vendor(rt, endpoint, base, key)


class Vendor:
    def __init__(self, rt: Runtime, endpoint: Endpoint, base: str, key: str | None = None) -> None:
        self._rt = rt
        self.endpoint = endpoint
        self.base_url = base
        self.headers = {"Accept": "application/json", **endpoint.headers}
        """With the key."""
        if key:
            bearer = endpoint.key_header == "Authorization"
            self.headers[endpoint.key_header] = f"Bearer {key}" if bearer else key

    def url(self, path: str) -> str:
        """`path` under the base URL. Leading segments that the base already ends in are not repeated."""
        base = urlsplit(self.base_url)
        path, _, query = path.partition("?")
        cuts = [end for end in range(len(path), 1, -1) if path[end : end + 1] in ("", "/")]
        shared = next((end for end in cuts if base.path.endswith(path[:end])), 0)
        query = "&".join(filter(None, [base.query, query]))
        return base._replace(path=base.path + path[shared:], query=query).geturl()

    def prepare(self, request: Request) -> tuple[Request, bool]:
        """The request as it is sent, and whether it goes to the vendor. No other host gets the key."""
        url = request.url
        other = next((host for host in self.endpoint.other_hosts if url.startswith(f"{host}/")), None)
        if other and self.base_url != self.endpoint.base_url:
            url = url.removeprefix(other)
        if url.startswith("/"):
            url = self.url(url)
        elif not other and urlsplit(url)[:2] != urlsplit(self.base_url)[:2]:
            return request, False
        return replace(request, url=url, headers={**self.headers, **request.headers}), True

    @asynccontextmanager
    async def open(self, request: Request) -> AsyncIterator["Stream"]:
        """A good reply whose body is still on the wire."""
        request, own = self.prepare(request)
        with self._named():
            async with self._rt.http.open(request, trusted=own) as stream:
                if not stream.head.ok:
                    check(self.endpoint, await stream.read())
                yield stream

    async def send(self, request: Request, *, inside: bool = False) -> Response:
        """A good reply. `inside` also takes an `error` field in a 200 as a refusal."""
        async with self.open(request) as stream:
            reply = await stream.read()
            check(self.endpoint, reply, inside=inside)
            return reply

    async def run(self, exchange: Exchange[T], *, inside: bool = False) -> T:
        """Send each request that `exchange` yields. A failure is raised inside it, where it may be caught."""
        outcome: Response | WebpithError | None = None
        with self._named():
            while True:
                try:
                    if outcome is None:
                        request = next(exchange)
                    elif isinstance(outcome, Response):
                        request = exchange.send(outcome)
                    else:
                        request = exchange.throw(outcome)
                except StopIteration as end:
                    result: T = end.value
                    return result
                except (LookupError, TypeError, AttributeError, ValueError) as error:
                    # The code that reads a reply met a value of another type than the vendor documents.
                    raise malformed(f"{type(error).__name__}: {str(error)[:100]}") from None
                try:
                    outcome = await self.send(request, inside=inside)
                except WebpithError as error:
                    outcome = error

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except WebpithError as error:
            error.provider = error.provider or self.endpoint.name
            raise

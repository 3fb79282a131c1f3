"""The one HTTP client: pooled, guarded at every hop, proxied, and bounded in size.

It has no timeouts of its own. The caller's `deadline` covers all stages and cancels it.
"""

import logging
import re
import ssl
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from urllib.parse import SplitResult, quote

import httpcore2
import httpx2
import msgspec
from socksio import SOCKSError

from ..config.load import Config
from ..errors import Kind, WebpithError
from ..redaction import redact
from ..version import VERSION
from .dial import Dialler, check_for_proxy
from .failures import connection_error
from .guard import Guard
from .messages import Request, Response, with_slashes
from .proxies import Proxies, login_of, port_of

USER_AGENT = f"Mozilla/5.0 (compatible; webpith/{VERSION})"
BODY_LIMIT = 20 << 20
MAX_REDIRECTS = 10

_BROKEN = (httpcore2.NetworkError, httpcore2.ProtocolError, httpcore2.TimeoutException, ssl.SSLError)


def _mask_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = redact(record.getMessage()), ()
    return True


# At debug level these log the headers of replies, which can echo a key, and a proxy's login.
logging.getLogger("httpcore2.http11").addFilter(_mask_record)
logging.getLogger("httpcore2.socks").addFilter(_mask_record)


@contextmanager
def translated(host: str, proxy: SplitResult | None) -> Iterator[None]:
    """Turn the transport's exceptions into ours, with no chained traceback that could show a header."""
    try:
        yield
    except (httpcore2.ProxyError, SOCKSError) as error:
        raise WebpithError(
            f"The proxy would not connect to {host}: {error}. Check its login and the address.", Kind.NETWORK
        ) from None
    except httpx2.DecodingError as error:
        raise WebpithError(
            f"{host} sent a body that cannot be unpacked: {error}", Kind.INVALID_RESPONSE
        ) from None
    except httpx2.SSEError as error:
        raise WebpithError(f"{host} sent a wrong event stream: {error}", Kind.INVALID_RESPONSE) from None
    except httpcore2.LocalProtocolError:
        raise WebpithError(
            f"A header for {host} holds a line break. Check the settings.", Kind.CONFIG
        ) from None
    except _BROKEN as error:
        peer = f"{host} through the proxy {proxy.hostname}:{port_of(proxy)}" if proxy else host
        raise connection_error(error, peer) from None


class _Body(httpx2.AsyncByteStream):
    def __init__(self, source: httpcore2.Response) -> None:
        self._source = source

    async def __aiter__(self) -> AsyncIterator[bytes]:
        assert isinstance(self._source.stream, AsyncIterable)
        async for chunk in self._source.stream:
            yield chunk

    async def aclose(self) -> None:
        await self._source.aclose()


class Stream:
    """A reply whose body is still on the wire. `head` has everything else."""

    def __init__(self, reply: httpx2.Response, proxy: SplitResult | None) -> None:
        self._reply = reply
        self._proxy = proxy
        self._host = reply.url.netloc.decode()
        self._chunks = reply.aiter_bytes()
        self.head = Response(reply.status_code, dict(reply.headers), str(reply.url.copy_with(userinfo=b"")))
        self.received = bytearray()
        """The decoded body so far. It outlasts a broken connection."""

    async def read_at_least(self, size: int) -> bool:
        """Receive until there are `size` bytes. False if the body ended first."""
        with translated(self._host, self._proxy):
            while len(self.received) < size:
                if (chunk := await anext(self._chunks, None)) is None:
                    return False
                self.received += chunk
        return True

    async def read(self, limit: int = BODY_LIMIT) -> Response:
        declared = self.head.headers.get("content-length", "")
        announced = declared.isdecimal() and float(declared) > limit and self._reply.request.method != "HEAD"
        if announced or await self.read_at_least(limit + 1):
            raise WebpithError(
                f"The reply of {self._host} is over the size limit of {limit / 2**20:.3g} MB. "
                "Look for a smaller form of it.",
                Kind.TOO_LARGE,
            )
        return msgspec.structs.replace(self.head, body=bytes(self.received))

    async def events(self) -> AsyncIterator[httpx2.ServerSentEvent]:
        """The body as server-sent events, each as it arrives."""
        with translated(self._host, self._proxy):
            async for event in httpx2.EventSource(self._reply, max_event_size=BODY_LIMIT):
                yield event


def _origin(url: httpx2.URL) -> tuple[str, str, int]:
    return url.scheme, url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)


def _web_url(text: str, base: httpx2.URL | None = None) -> httpx2.URL:
    try:
        url = base.join(text) if base else httpx2.URL(text)
        if url.scheme in ("http", "https") and url.host and 0 < _origin(url)[2] < 65536:
            return url
    except (httpx2.InvalidURL, ValueError):
        pass
    if base:
        raise WebpithError(f"The site redirects to {text[:200]!r}, which is not a web address.", Kind.GUARDED)
    raise WebpithError(f"{text[:200]!r} is not a valid http or https address.", Kind.USAGE)


def _location(reply: httpx2.Response) -> str:
    """Servers send a host's name in UTF-8, and a path in any encoding, which must go back unchanged."""
    raw = next(value for name, value in reply.headers.raw if name.lower() == b"location")
    text = with_slashes(raw.decode(errors="surrogateescape"))
    return re.sub("[\0-\x20\x7f\udc80-\udcff]", lambda odd: quote(odd[0], errors="surrogateescape"), text)


class Http:
    def __init__(self, config: Config) -> None:
        self.guard = Guard(config.settings)
        self.proxies = Proxies(config)
        self.user_agent = config.settings.user_agent or USER_AGENT
        self._pools: dict[tuple[bool, SplitResult | None, bool], httpcore2.AsyncConnectionPool] = {}
        self._tls: ssl.SSLContext | None = None
        for warning in self.proxies.warnings:
            logging.getLogger("webpith").warning(warning)

    async def send(
        self, request: Request, *, trusted: bool = False, redirects: bool = True, limit: int = BODY_LIMIT
    ) -> Response:
        """The whole reply, whatever its status. See `open` for `trusted`."""
        async with self.open(request, trusted=trusted, redirects=redirects) as stream:
            return await stream.read(limit)

    @asynccontextmanager
    async def open(
        self, request: Request, *, trusted: bool = False, redirects: bool = True
    ) -> AsyncIterator[Stream]:
        """Send `request`. `trusted` exempts its own origin from the guard, but no other that it leads to."""
        url = _web_url(request.url)
        if request.params:
            url = url.copy_merge_params(request.params)
        home = _origin(url)
        cookies: httpx2.Cookies | None = None  # Some sites set one and redirect; it lasts for this call.
        for _ in range(MAX_REDIRECTS + 1):
            at_home = _origin(url) == home
            outgoing = self._build(request, url, at_home)
            if cookies:
                outgoing.headers.encoding = "latin-1"  # A cookie goes back byte for byte.
                cookies.set_cookie_header(outgoing)
            reply, proxy = await self._exchange(outgoing, trusted and at_home)
            try:
                if not (redirects and reply.has_redirect_location):
                    yield Stream(reply, proxy)
                    return
            finally:
                await reply.aclose()
            reply.headers.encoding = "latin-1"
            if "set-cookie" in reply.headers:
                cookies = cookies or httpx2.Cookies()
                cookies.extract_cookies(reply)
            url = _web_url(_location(reply), url)
            if reply.status_code in (301, 302, 303) and request.method == "POST":
                request = Request("GET", request.url, request.headers)
            elif request.method not in ("GET", "HEAD") and _origin(url) != home:
                raise WebpithError(
                    f"{home[1]} redirects to {url.host}, and a request's body is not sent to another origin. "
                    "If the service has moved, change its base URL.",
                    Kind.INVALID_RESPONSE,
                )
        raise WebpithError(
            f"More than {MAX_REDIRECTS} redirects, the last to {url.host}. It loops; try another source.",
            Kind.INVALID_RESPONSE,
        )

    def _build(self, request: Request, url: httpx2.URL, at_home: bool) -> httpx2.Request:
        headers = {
            "user-agent": self.user_agent,
            "accept": "*/*",
            "accept-language": "en, *;q=0.5",
            "accept-encoding": "gzip, deflate",
        }
        headers |= {k.lower(): v for k, v in request.headers.items() if at_home or k.lower() == "accept"}
        content = request.content
        if request.json is not None:
            content = msgspec.json.encode(request.json)
            headers.setdefault("content-type", "application/json")
        outgoing = httpx2.Request(
            request.method,
            url,
            headers=[(name.title().encode(), value.encode()) for name, value in headers.items()],
            content=content,
            data=request.form,
        )
        if url.userinfo and "authorization" not in headers:
            return next(httpx2.BasicAuth(url.username, url.password).auth_flow(outgoing))
        return outgoing

    async def _exchange(
        self, outgoing: httpx2.Request, trusted: bool
    ) -> tuple[httpx2.Response, SplitResult | None]:
        url = outgoing.url
        scheme, host, port = _origin(url)
        proxy = self.proxies.choose(scheme, host, port)
        if not trusted:
            self.guard.check_name(host)
            if proxy:
                await check_for_proxy(self.guard, host, port, proxy)
        pool = self._pool(trusted or proxy is not None, proxy, scheme == "https")
        target = httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
        message = httpcore2.Request(
            outgoing.method, target, headers=outgoing.headers.raw, content=outgoing.stream
        )
        with translated(url.netloc.decode(), proxy):
            reused = bool(pool.connections)
            try:
                reply = await pool.handle_async_request(message)
            except (httpcore2.RemoteProtocolError, httpcore2.ReadError):
                # A server may close a kept connection just as we use it. Only a read is safe to repeat.
                if not reused or trusted or outgoing.method != "GET":
                    raise
                reply = await pool.handle_async_request(message)
        answer = httpx2.Response(reply.status, headers=reply.headers, stream=_Body(reply), request=outgoing)
        if answer.headers.get("content-encoding") == "x-gzip":  # Its older name.
            answer.headers["content-encoding"] = "gzip"
        return answer, proxy

    def tls(self) -> ssl.SSLContext:
        """The system's certificates, loaded on first use since that costs more than a whole request."""
        if self._tls is None:
            try:
                self._tls = httpcore2.default_ssl_context()
            except OSError as error:
                raise WebpithError(
                    f"Cannot load the certificates of SSL_CERT_FILE: {error}", Kind.CONFIG
                ) from None
        return self._tls

    def _pool(self, trusted: bool, proxy: SplitResult | None, secure: bool) -> httpcore2.AsyncConnectionPool:
        # Trusted connections have pools of their own, or a fetch could reuse one and so pass the guard.
        key = (trusted, proxy, secure)
        if key not in self._pools:
            self._pools[key] = httpcore2.AsyncConnectionPool(
                ssl_context=self.tls() if secure else None,
                proxy=self._proxy(proxy) if proxy else None,
                max_connections=None,  # With a cap, stalled sites would hold up all others.
                max_keepalive_connections=32,
                keepalive_expiry=30,
                network_backend=Dialler(None if trusted else self.guard),
            )
        return self._pools[key]

    def _proxy(self, proxy: SplitResult) -> httpcore2.Proxy:
        url = httpcore2.URL(scheme=proxy.scheme, host=proxy.hostname or "", port=port_of(proxy), target="/")
        return httpcore2.Proxy(
            url, login_of(proxy), ssl_context=self.tls() if proxy.scheme == "https" else None
        )

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()

"""One page in a fresh browser context: load it, wait until its text has settled, read it."""

import asyncio
import time
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from playwright.async_api import BrowserContext, Error, Page, Request
from playwright.async_api import Response as Answer

from ...calls import deadline, stage, time_left
from ...errors import Kind, WebpithError
from ...model.document import Document
from ...net.failures import status_error
from ...net.gate import Gate, open_gate
from ...net.messages import Response
from ...runtime import Runtime
from ..convert import TEXT_LIMIT, convert
from .chromium import borrow_browser

# In seconds.
_MOST = 25
_PATIENCE = 10  # For a page that stays empty or never rests.
_REST = 0.4  # With no change of text and no request under way.
_LONG_POLL = 4  # A request that has been open this long is taken to stay open.

# The page as HTML, with what open shadow roots show put in their hosts' place.
_SNAPSHOT = """limit => {
  const root = document.documentElement;
  const inert = document.implementation.createHTMLDocument();
  const flat = node => {
    const copy = inert.importNode(node, false);
    const slotted = node.assignedNodes?.({flatten: true});
    for (const child of slotted?.length ? slotted : (node.shadowRoot ?? node).childNodes)
      copy.appendChild(flat(child));
    return copy;
  };
  const shadowed = [...root.querySelectorAll("*")].some(element => element.shadowRoot);
  return (shadowed ? flat(root) : root).outerHTML.slice(0, limit);
}"""
_TEXT_LENGTH = "() => document.body?.innerText.length ?? 0"


async def visit(rt: Runtime, url: str, variant: str) -> Document:
    stage("starting the browser")
    async with borrow_browser(rt) as browser, open_gate(rt.http) as gate:
        stage("rendering the page in the browser")
        context: BrowserContext | None = None
        try:
            async with deadline(min(_MOST, time_left() * 0.9), "rendering the page in the browser"):
                parts = urlsplit(url)
                address = parts._replace(netloc=parts.netloc.rpartition("@")[2])
                context = await browser.new_context(
                    proxy={"server": gate.url, "bypass": "<-loopback>"},
                    user_agent=rt.http.user_agent,
                    accept_downloads=False,
                    service_workers="block",
                    http_credentials=None
                    if parts.username is None
                    else {
                        "username": unquote(parts.username),
                        "password": unquote(parts.password or ""),
                        "origin": f"{address.scheme}://{address.netloc}",
                    },
                )
                document = await _Visit(rt, await context.new_page(), gate).read(address.geturl(), variant)
        except Error as error:
            reason = gate.errors[0] if gate.errors else error.message.partition("\n")[0][:160]
            raise WebpithError(f"The browser could not load it: {reason}", Kind.NETWORK) from None
        finally:
            if context:
                with suppress(Error, TimeoutError):
                    await asyncio.wait_for(context.close(), 3)
    if parts.fragment:  # It chose what the page shows, and is no place in the text.
        document.anchors.setdefault(parts.fragment, 0)
    return document


class _Visit:
    def __init__(self, rt: Runtime, page: Page, gate: Gate) -> None:
        self._rt, self._page, self._gate = rt, page, gate
        self._open: dict[Request, float] = {}
        self._active_at = time.monotonic()
        self._status = 200
        page.on("request", self._began)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)
        page.on("response", self._answered)

    def _began(self, request: Request) -> None:
        if request.resource_type in ("document", "script", "xhr", "fetch"):
            self._open[request] = self._active_at = time.monotonic()

    def _ended(self, request: Request) -> None:
        if self._open.pop(request, None):
            self._active_at = time.monotonic()

    def _answered(self, answer: Answer) -> None:
        request = answer.request
        if request.is_navigation_request() and request.frame is self._page.main_frame:
            self._status = answer.status

    async def read(self, url: str, variant: str) -> Document:
        await self._page.goto(url, wait_until="commit", timeout=0)
        give_up = time.monotonic() + min(_PATIENCE, time_left() * 0.7)
        length = -1
        while True:
            await asyncio.sleep(0.1)
            now = time.monotonic()
            late = now > give_up
            try:
                if length != (length := await self._page.evaluate(_TEXT_LENGTH)):
                    self._active_at = now
                busy = now - self._active_at < _REST or any(
                    now - at < _LONG_POLL for at in self._open.values()
                )
                if busy and not late:
                    continue
                document = await self._document(variant)
            except Error:  # The page went to another address just then.
                if late or self._page.is_closed():
                    raise
                continue
            except WebpithError as error:
                if error.kind not in (Kind.NEEDS_SCRIPT, Kind.UNREADABLE):
                    raise
                if late and error.kind is Kind.UNREADABLE:
                    raise
                if late:
                    reason = f" {self._gate.errors[0]}" if self._gate.errors else ""
                    raise WebpithError(f"It stayed empty in the browser too.{reason}", error.kind) from None
                self._active_at = now
                continue
            if busy or self._open:
                document.notes.append("The page was still loading or changing when it was read.")
            if refusal := self._refusal():
                document.notes.append(f"Part of the page may be missing. {refusal}")
            return document

    def _refusal(self) -> WebpithError | None:
        return next((error for error in self._gate.errors if error.kind is Kind.GUARDED), None)

    async def _document(self, variant: str) -> Document:
        url = self._page.url
        if self._status >= 400 or not url.startswith(("http://", "https://")):
            if self._gate.errors and self._status in (200, 502):
                raise self._gate.errors[-1]
            if self._status >= 400:
                raise status_error(Response(self._status, {}, url))
            raise WebpithError("The page sent the browser to an address that did not load.", Kind.NETWORK)
        html = str(await self._page.evaluate(_SNAPSHOT, TEXT_LIMIT + 1))
        if len(html) > TEXT_LIMIT:
            raise WebpithError(
                f"The rendered page is over {TEXT_LIMIT >> 20} MB. Try another source.", Kind.TOO_LARGE
            )
        body = html.encode(errors="replace")
        reading = await convert(self._rt, body, "html", url, charset="utf-8", variant=variant)
        if reading.refresh_url:
            raise WebpithError("The page only leads on to another.", Kind.UNREADABLE)
        reading.document.served_by = "browser"
        return reading.document

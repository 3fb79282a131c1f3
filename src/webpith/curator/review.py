"""A review from start to end: serve the page on loopback, wait for the person, give their choice."""

import asyncio
import secrets
import socket
import sys
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import uvicorn

from ..arguments.requests import SearchRequest
from ..calls import stage
from ..config.load import Config
from ..errors import Kind, WebpithError
from ..model.summary import Summarized
from ..runtime import Runtime
from .app import make_app
from .session import Search, Session


class _Guest(uvicorn.Server):
    """A server inside another program, whose signals are not ours to take."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


@asynccontextmanager
async def _served(session: Session) -> AsyncIterator[str]:
    secret = secrets.token_urlsafe(16)
    config = uvicorn.Config(
        make_app(session, secret),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=1,
    )
    server = _Guest(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/{secret}/"
        finally:
            session.end("cancelled")
            server.should_exit = True
            await session.stop_work()
            await serving


def _open_browser(config: Config, url: str) -> None:
    has_screen = sys.platform in ("darwin", "win32") or config.variable("DISPLAY", "WAYLAND_DISPLAY")
    if config.settings.auto_open_browser and has_screen and not config.variable("SSH_CONNECTION"):
        import webbrowser

        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


async def review(rt: Runtime, request: SearchRequest, search: Search) -> Summarized:
    session = Session(rt, request, search)
    async with _served(session) as url:
        stage(f"Review the results at {url}", must_see=True)
        _open_browser(rt.config, url)
        for query in request.queries:
            session.add_query(query.text)
        while not session.ending and (left := session.seconds_left()) != 0:
            if left:
                stage("waiting for the review")
            with suppress(TimeoutError):
                async with asyncio.timeout(left):
                    await session.change(session.version)
        session.end("expired")
    if session.ending == "approved":
        return session.result()
    if session.fault:
        raise session.fault
    if session.ending == "cancelled":
        raise WebpithError("The user cancelled the review, so no results are sent.", Kind.CANCELLED)
    errors = [group.outcome for group in session.groups if isinstance(group.outcome, WebpithError)]
    if not session.groups:
        raise WebpithError("Nobody came to the review page, and no query was given.", Kind.CANCELLED)
    if len(errors) == len(session.groups):
        raise WebpithError.of_all(errors)
    return await session.unreviewed()

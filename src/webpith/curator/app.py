"""The review page's routes, and the checks that keep every other site and user out."""

import hmac
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Literal

import msgspec
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..errors import WebpithError
from .preview import preview
from .session import Session

_STATIC = Path(__file__).parent / "static"
# Named here because Windows can map `.js` to a type that browsers refuse.
_FILES = {
    "": "text/html",
    "review.js": "text/javascript",
    "review.css": "text/css",
    "icon.svg": "image/svg+xml",
}
_MAX_ACTION_BYTES = 1 << 20
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Action(msgspec.Struct):
    action: Literal["stay", "search", "tick", "edit", "redraft", "approve", "cancel"]
    text: str = ""
    numbers: list[int] = []
    ticked: bool = True


def _apply(session: Session, action: _Action) -> None:
    match action.action:
        case "search":
            session.add_query(action.text)
        case "tick":
            session.tick(action.numbers, action.ticked)
        case "edit":
            session.edit(action.text)
        case "redraft":
            session.redraft(action.text)
        case "approve":
            session.approve(action.text, action.numbers)
        case "cancel":
            session.end("cancelled")
    session.attend()


def _routes(session: Session) -> list[Route]:
    async def events(request: Request) -> Response:
        async def states() -> AsyncIterator[bytes]:
            while True:
                view = session.view()
                yield b"data: " + msgspec.json.encode(view) + b"\n\n"
                if view["ending"]:
                    return
                await session.change(view["version"])

        return StreamingResponse(states(), media_type="text/event-stream")

    async def act(request: Request) -> Response:
        try:
            if not 0 < int(request.headers.get("content-length", 0)) <= _MAX_ACTION_BYTES:
                raise WebpithError("That is over the limit of 1 MB. Shorten the text.")
            action = msgspec.json.decode(await request.body(), type=_Action)
            if not session.ending:
                _apply(session, action)
        except (WebpithError, msgspec.DecodeError) as error:
            return JSONResponse({"error": str(error)}, 400)
        return JSONResponse(session.view())

    async def show_source(request: Request) -> Response:
        if not (hit := session.sources.get(request.path_params["number"])):
            return JSONResponse({"error": "No such source."}, 404)
        try:
            return JSONResponse({"blocks": await preview(session.rt, hit)})
        except WebpithError as error:
            return JSONResponse({"error": f"This page cannot be read. {error}"})

    async def file(request: Request) -> Response:
        name = request.url.path.rpartition("/")[2]
        return FileResponse(_STATIC / (name or "index.html"), media_type=_FILES[name])

    return [
        Route("/events", events),
        Route("/actions", act, methods=["POST"]),
        Route("/previews/{number:int}", show_source),
        *(Route(f"/{name}", file) for name in _FILES),
    ]


def _admitted(scope: Scope, secret: str) -> bool:
    headers = Headers(scope=scope)
    host, origin = headers.get("host", ""), headers.get("origin")
    # Any port: an SSH tunnel may bring the page to another one.
    on_loopback = host.rstrip("0123456789") in ("127.0.0.1:", "localhost:", "[::1]:")
    from_here = origin == f"http://{host}" or (origin is None and scope["method"] == "GET")
    given = scope["path"][1:].partition("/")[0]
    return on_loopback and from_here and hmac.compare_digest(given.encode(), secret.encode())


def make_app(session: Session, secret: str) -> ASGIApp:
    inner = Starlette(routes=[Mount(f"/{secret}", routes=_routes(session))])

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = Response("Open the whole address that webpith printed.", 403, media_type="text/plain")
        await (inner if _admitted(scope, secret) else refusal)(scope, receive, send_with_headers)

    return app

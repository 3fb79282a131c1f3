"""The client's methods as plain functions. They run on a loop of their own, so they work inside another."""

import asyncio
import atexit
import os
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar, overload

from ..errors import WebpithError
from ..model.document import Document
from ..model.fetch import Outcome
from ..model.search import Answer, SearchResult
from .facade import Client, Target

T = TypeVar("T")


class _Background:
    """One client, kept between calls for its connections and workers, until the environment changes."""

    def __init__(self) -> None:
        self.pid = os.getpid()
        self.loop = asyncio.new_event_loop()
        self._client = Client()
        self._calls: dict[Client, int] = {self._client: 0}
        threading.Thread(target=self.loop.run_forever, name="webpith", daemon=True).start()
        atexit.register(self._close)

    async def call(self, method: Callable[[Client], Coroutine[Any, Any, T]]) -> T:
        if self._client.runtime.env != dict(os.environ):
            self._client = Client()
        client = self._client
        self._calls[client] = self._calls.get(client, 0) + 1
        try:
            return await method(client)
        finally:
            self._calls[client] -= 1
            for old in [old for old, calls in self._calls.items() if not calls and old is not self._client]:
                if self._calls.pop(old, None) is not None:
                    await old.aclose()

    def _close(self) -> None:
        if self.pid == os.getpid():
            asyncio.run_coroutine_threadsafe(self._client.aclose(), self.loop).result(5)


_background: _Background | None = None
_starting = threading.Lock()


def _wait(method: Callable[[Client], Coroutine[Any, Any, T]]) -> T:
    global _background
    with _starting:
        if _background is None or _background.pid != os.getpid():  # A fork does not bring the thread along.
            _background = _Background()
    future = asyncio.run_coroutine_threadsafe(_background.call(method), _background.loop)
    try:
        return future.result()
    finally:
        future.cancel()  # After Ctrl+C the work must not go on.


@overload
def search(query: str, **arguments: Any) -> SearchResult: ...
@overload
def search(query: list[str], **arguments: Any) -> list[SearchResult | WebpithError]: ...
def search(query: str | list[str], **arguments: Any) -> Any:
    """See `Client.search`."""
    return _wait(lambda client: client.search(query, **arguments))


@overload
def fetch(url: Target, **arguments: Any) -> Document: ...
@overload
def fetch(url: list[str] | list[Target], **arguments: Any) -> list[Outcome]: ...
def fetch(url: Target | list[str] | list[Target], **arguments: Any) -> Any:
    """See `Client.fetch`."""
    return _wait(lambda client: client.fetch(url, **arguments))


def read(url: Target | list[str] | list[Target], **arguments: Any) -> str:
    """See `Client.read`."""
    return _wait(lambda client: client.read(url, **arguments))


def answer(query: str, **arguments: Any) -> Answer:
    """See `Client.answer`."""
    return _wait(lambda client: client.answer(query, **arguments))


def code(query: str, **arguments: Any) -> SearchResult:
    """See `Client.code`."""
    return _wait(lambda client: client.code(query, **arguments))

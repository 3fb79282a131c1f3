"""What the calls of one client share: settings, connections, the store and the workers."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Mapping
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from . import calls
from .config.load import Config
from .net.guard import Guard
from .store import pages
from .store.database import Database, Schema
from .workers.pool import Workers

if TYPE_CHECKING:
    from .net.http import Http

T = TypeVar("T")


class Access(Enum):
    """Who makes the calls, and so what of this machine they may see."""

    OWNER = "owner"  # The CLI and the library: any path.
    AGENT = "agent"  # A model over stdio: of local files, only videos and PDFs.
    REMOTE = "remote"  # A client over HTTP: no files, paths, cookies, private repositories or review page.


class Runtime:
    """Belongs to one event loop. Each part starts on first use."""

    def __init__(
        self,
        settings: Mapping[str, Any] | None = None,
        *,
        env: Mapping[str, str] | None = None,
        access: Access = Access.OWNER,
    ) -> None:
        self.access = access
        self.env = dict(os.environ if env is None else env)
        self._given = settings
        self._config: Config | None = None
        self._network: tuple[object, Http] | None = None
        self._databases: dict[str, Database] = {}
        self._shared: dict[object, Any] = {}
        self._closers: list[Callable[[], Awaitable[None]]] = []

    @property
    def config(self) -> Config:
        """The settings in force. A change to a settings file shows here at once."""
        if self._config is None or self._config.stale():
            self._config = Config(self._given, self.env)
        return self._config

    @property
    def guard(self) -> Guard:
        return Guard(self.config.settings)

    @property
    def http(self) -> "Http":
        config = self.config
        settings = config.settings
        # Kept connections passed the old rules, so new rules get a new client.
        rules = (settings.ssrf, settings.fetch_content, settings.proxy, settings.user_agent)
        if self._network is None or self._network[0] != rules:
            from .net.http import Http

            self._network = (rules, Http(config))
            self.on_close(self._network[1].aclose)
        return self._network[1]

    @cached_property
    def workers(self) -> Workers:
        workers = Workers()
        self.on_close(workers.aclose)
        return workers

    def database(self, schema: Schema) -> Database:
        if schema.name not in self._databases:
            self._databases[schema.name] = Database(self.env, schema)
            self.on_close(self._databases[schema.name].aclose)
        return self._databases[schema.name]

    @property
    def pages(self) -> pages.Pages:
        return pages.Pages(self.database(pages.SCHEMA), self.config.settings.cache_size_mb * 2**20)

    def shared(self, make: Callable[[], T]) -> T:
        """The one object that `make` gives for this runtime: a place for a layer's own state."""
        if make not in self._shared:
            self._shared[make] = make()
        found: T = self._shared[make]
        return found

    def allow_time(self, seconds: float) -> None:
        """Let the current call, which is slow by nature, take `seconds`, unless the user set a timeout."""
        if self.config.settings.timeout_seconds is None:
            calls.extend(seconds)

    def on_close(self, closer: Callable[[], Awaitable[None]]) -> None:
        self._closers.append(closer)

    async def aclose(self) -> None:
        closers, self._closers = self._closers, []
        await asyncio.gather(*(close() for close in closers))
        self._network = None
        self._databases.clear()
        self._shared.clear()
        self.__dict__.pop("workers", None)

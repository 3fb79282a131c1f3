"""`webpith.Client`."""

import os
import sys
from collections.abc import Awaitable, Mapping
from typing import TYPE_CHECKING, Any, Self, TypeVar, overload

from ..arguments import tables
from ..arguments.requests import fetch_request, search_request
from ..calls import Progress, reporting
from ..errors import Kind, WebpithError
from ..model.document import Document
from ..model.fetch import Outcome
from ..model.search import Answer, SearchResult
from ..render.frame import spell_call
from ..runtime import Runtime
from . import jobs, replies

if TYPE_CHECKING:
    from ..library.manage import Library
    from ..research.exa import Exa
    from ..research.runs import Research

T = TypeVar("T")
Target = str | os.PathLike[str]


class Client:
    """Search and read the web. Use it as `async with Client() as web`, or call `aclose` when done.

    `settings` are those of `config.json` and win over it and over the environment. `progress` is told each
    stage of a call. Every method takes the arguments of the command of its name, with `_` for `-`, and
    raises `WebpithError`.
    """

    def __init__(
        self, settings: Mapping[str, Any] | None = None, *, progress: Progress | None = None
    ) -> None:
        self.runtime = Runtime(settings)
        self._progress = progress

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self.runtime.aclose()

    async def _run(self, job: Awaitable[T]) -> T:
        with reporting(self._progress or _tell_person):
            return await job

    @overload
    async def search(self, query: str, **arguments: Any) -> SearchResult: ...
    @overload
    async def search(self, query: list[str], **arguments: Any) -> list[SearchResult | WebpithError]: ...
    async def search(
        self, query: str | list[str], **arguments: Any
    ) -> SearchResult | list[SearchResult | WebpithError]:
        """The hits for a query. A list of queries runs at once and gives a result or an error for each."""
        outcomes = await self._run(jobs.search(self.runtime, search_request({"query": query, **arguments})))
        if isinstance(query, str) and len(outcomes) == 1 and isinstance(outcomes[0], SearchResult):
            return outcomes[0]
        return outcomes

    @overload
    async def fetch(self, url: Target, **arguments: Any) -> Document: ...
    @overload
    async def fetch(self, url: list[str] | list[Target], **arguments: Any) -> list[Outcome]: ...
    async def fetch(
        self, url: Target | list[str] | list[Target], **arguments: Any
    ) -> Document | list[Outcome]:
        """The whole document at an address or path. A list is fetched at once and gives an outcome each."""
        request = fetch_request({"url": url, **arguments})
        options = request.options
        asked = options.query and options.mode != "answer"
        if (
            asked
            or options.tokens
            or options.find
            or options.section
            or options.offset
            or options.mode == "outline"
        ):
            raise WebpithError(
                "fetch returns whole documents. For a part of one, call read with these arguments."
            )
        outcomes = await self._run(jobs.fetch(self.runtime, request))
        if isinstance(url, list | tuple) or len(outcomes) > 1:
            return outcomes
        return outcomes[0].unwrap()

    async def read(self, url: Target | list[str] | list[Target], **arguments: Any) -> str:
        """Pages as text for a model: all, or the part that `query`, `find`, `section` or `tokens` selects."""
        from ..render.page import page_views, render_pages

        request = fetch_request({"url": url, **arguments})
        outcomes = await self._run(jobs.fetch(self.runtime, request))
        if not any(outcome.document for outcome in outcomes):
            outcomes[0].unwrap()
        reply = await replies.shown(render_pages, outcomes, request.options, _next_call)
        if reply.failed:
            failure = page_views(outcomes, request.options, _next_call)[0]["error"]
            assert isinstance(failure, dict)
            raise WebpithError(failure["message"], Kind(failure["kind"]))
        return reply.text

    async def answer(self, query: str, **arguments: Any) -> Answer:
        """A provider's cited answer, or else the best quoted passages."""
        request = search_request({"query": query, **arguments}, tables.ANSWER)
        return await self._run(jobs.answer(self.runtime, request))

    async def code(self, query: str, **arguments: Any) -> SearchResult:
        """Examples and documentation excerpts within `tokens`. Each hit's `text` holds its own."""
        request = search_request({"query": query, **arguments}, tables.CODE)
        return await self._run(jobs.code(self.runtime, request))

    @property
    def research(self) -> "Research":
        """Long research runs."""
        from ..research.runs import Research

        return Research(self.runtime)

    @property
    def exa(self) -> "Exa":
        """Exa's search, contents and answer calls, with every parameter."""
        from ..research.exa import Exa

        return Exa(self.runtime)

    @property
    def library(self) -> "Library":
        """What has been read and indexed."""
        from ..library.manage import Library

        return Library(self.runtime)


def _next_call(action: str, arguments: Mapping[str, object]) -> str:
    return spell_call("read" if action == "fetch" else action, arguments)


def _tell_person(doing: str, must_see: bool) -> None:
    if must_see:
        print(doing, file=sys.stderr)

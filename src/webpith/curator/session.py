"""One review: its searches, ticks, summary and clock. The page only shows this state and asks for changes."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec.structs import replace

from ..arguments.requests import MAX_QUERIES, SearchRequest
from ..arguments.tables import SEARCH_TOKENS
from ..errors import WebpithError
from ..model.search import Hit, SearchResult
from ..model.summary import Summarized, as_result
from ..render.frame import TOKEN_BYTES, one_line, size
from ..render.summary import render_summary
from ..routing.choice import choose
from ..routing.generate import chosen_model
from ..routing.tidy import page_key
from ..runtime import Runtime
from ..tasks.summary import Draft, cited, draft, only_citing, together

Search = Callable[[SearchRequest], Awaitable[list[SearchResult | WebpithError]]]
Ending = Literal["approved", "cancelled", "expired", "failed"]

IDLE_SECONDS = 600  # How long a person who has come may be still.


@dataclass
class Group:
    """One query to one provider."""

    query: str
    provider: str | None
    outcome: SearchResult | WebpithError | None = None
    numbers: list[int] = field(default_factory=list)
    """Of the sources that it was the first to find."""

    @property
    def status(self) -> str:
        if isinstance(self.outcome, SearchResult):
            seen = len(self.outcome) - len(self.numbers)
            found = f"{len(self.outcome)} found" + (f", {seen} already above" if seen else "")
            return f"{', '.join(self.outcome.providers)} · {found}"
        return " · ".join(filter(None, [self.provider, "failed" if self.outcome else "searching…"]))


class Session:
    def __init__(self, rt: Runtime, request: SearchRequest, search: Search) -> None:
        self.rt, self._request, self._search = rt, request, search
        self._budget = request.tokens or SEARCH_TOKENS
        self._providers = self._providers_apart()
        self._has_model = chosen_model(rt) is not None
        self.groups: list[Group] = []
        self.sources: dict[int, Hit] = {}
        self._pages: set[str] = set()
        self._ticked: set[int] = set()
        self._draft, self._drafts, self._text = Draft(), 0, ""
        self._drafting: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._attended = False
        self._quiet_since = time.monotonic()
        self._changed = asyncio.Event()
        self.version = 0
        self.ending: Ending | None = None
        self.fault: BaseException | None = None

    def _providers_apart(self) -> list[str | None]:
        """Providers that would be fused are asked apart, so that each one's results show as they come."""
        provider = self._request.provider
        if self._request.is_local or not (route := choose(self.rt, provider)).together:
            return [provider]
        return list(dict.fromkeys(listing.name for listing in route.listings))

    def _notify(self) -> None:
        self.version += 1
        self._changed.set()
        self._changed = asyncio.Event()

    async def change(self, since: int) -> None:
        """Returns once the state is newer than that version."""
        while self.version == since:
            await self._changed.wait()

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        self._notify()
        return task

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (fault := task.exception()):
            self.fault = fault
            self.end("failed")
        self._quiet_since = time.monotonic()
        self._notify()

    def add_query(self, text: str) -> None:
        asked = {group.query for group in self.groups if not isinstance(group.outcome, WebpithError)}
        if not (text := text.strip()) or text in asked:
            return
        if len(asked) >= MAX_QUERIES:
            raise WebpithError(f"A review takes at most {MAX_QUERIES} queries.")
        for provider in self._providers:
            self.groups.append(Group(text, provider))
            self._start(self._fill(self.groups[-1]))

    async def _fill(self, group: Group) -> None:
        query = replace(self._request.queries[0], text=group.query)
        try:
            (group.outcome,) = await self._search(
                replace(self._request, queries=[query], provider=group.provider)
            )
        except WebpithError as error:
            group.outcome = error
        for hit in group.outcome if isinstance(group.outcome, SearchResult) else ():
            if (key := page_key(hit.url)) not in self._pages:
                self._pages.add(key)
                group.numbers.append(len(self.sources) + 1)
                self.sources[group.numbers[-1]] = hit
        self._ticked.update(group.numbers)
        if all(isinstance(each.outcome, WebpithError) for each in self.groups) and not self._attended:
            self.end("failed")
        elif all(each.outcome is not None for each in self.groups) and not self._edited:
            self.redraft()

    @property
    def _edited(self) -> bool:
        return self._text != self._draft.text

    @property
    def _chosen(self) -> dict[int, Hit]:
        return {number: hit for number, hit in self.sources.items() if number in self._ticked}

    def tick(self, numbers: Iterable[int], ticked: bool) -> None:
        self._ticked = self._ticked.union(numbers) if ticked else self._ticked.difference(numbers)
        # Quotations cost nothing, so they follow the ticks. A model's draft is billed and waits to be asked.
        if not self._edited and not self._draft.generated_by:
            self.redraft(model=self._drafting is not None and not self._drafts)

    def edit(self, text: str) -> None:
        if self._drafting:
            self._drafting.cancel()
        self._text, self._drafting = text, None

    def redraft(self, wish: str = "", *, model: bool = True) -> None:
        if self._drafting:
            self._drafting.cancel()
        self._drafting = self._start(self._write(wish, model))

    async def _write(self, wish: str, model: bool) -> None:
        topic = " ".join(dict.fromkeys(group.query for group in self.groups))
        self._draft = await draft(self.rt, topic, self._chosen, self._budget, wish=wish, model=model)
        self._text, self._drafts, self._drafting = self._draft.text, self._drafts + 1, None

    def attend(self) -> None:
        """A person did something."""
        self._attended, self._quiet_since = True, time.monotonic()
        self._notify()

    def approve(self, text: str, numbers: Iterable[int]) -> None:
        self.edit(text)
        self._ticked = set(numbers)
        if problem := self._obstacle(self._tokens()):
            raise WebpithError(problem)
        self.end("approved")

    def end(self, ending: Ending) -> None:
        self.ending = self.ending or ending
        self._notify()

    def seconds_left(self) -> float | None:
        """Until the automatic summary is sent; None while work is under way."""
        allowed = max(self.rt.config.settings.curator_timeout_seconds, IDLE_SECONDS * self._attended)
        return None if self._tasks else max(self._quiet_since + allowed - time.monotonic(), 0)

    async def stop_work(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def unreviewed(self) -> Summarized:
        """The automatic summary of what is ticked. An edit that nobody approved is not sent."""
        if cited(self._draft.text) & (self.sources.keys() - self._ticked):
            await self._write("", model=False)
        self._text = self._draft.text
        return replace(self.result(), reviewed=False)

    def result(self) -> Summarized:
        text = self._text
        if self._edited or self._draft.generated_by:
            text = only_citing(text, cited(text) - (self.sources.keys() - self._ticked))
        results = [
            as_result(group.query, group.outcome) for group in self.groups if group.outcome is not None
        ]
        whole = together(results, self._chosen, replace(self._draft, text=text))
        return replace(whole, reviewed=True, edited=self._edited)

    def _tokens(self) -> int:
        return -(-size(render_summary(self.result(), None).text) // TOKEN_BYTES)

    def _obstacle(self, tokens: int) -> str:
        if tokens > self._budget:
            return f"{tokens - self._budget:,} tokens over the budget. Shorten the summary or untick sources."
        return "" if self._text.strip() or self._chosen else "Nothing to send yet."

    def view(self) -> dict[str, Any]:
        """What the page shows."""
        tokens = self._tokens()
        obstacle = self._obstacle(tokens)
        dropped = sorted(cited(self._text) & (self.sources.keys() - self._ticked))
        follows_ticks = not self._edited and not self._draft.generated_by
        warnings = [
            obstacle if self.sources else "",
            *(f"Quotations, as {note}" for note in self._draft.notes if not self._draft.generated_by),
        ]
        if dropped and not follows_ticks:
            warnings.append(
                f"The summary still draws on {', '.join(f'[{n}]' for n in dropped)}. Edit or redraft it."
            )
        origin = f"by {self._draft.generated_by}" if self._draft.generated_by else "quotations"
        return {
            "version": self.version,
            "ending": self.ending,
            "seconds_left": self.seconds_left(),
            "groups": [self._group_view(group) for group in self.groups],
            "summary": self._text,
            "draft": self._drafts,
            "drafting": self._drafting is not None,
            "origin": "edited" if self._edited else origin if self._text else "",
            "model": self._has_model,
            "warning": " ".join(filter(None, warnings)),
            "approvable": not obstacle and not (follows_ticks and self._drafting and self._text),
            "ticked": len(self._chosen),
            "total": len(self.sources),
            "tokens": tokens,
            "budget": self._budget,
        }

    def _group_view(self, group: Group) -> dict[str, Any]:
        sources = [
            {
                "number": number,
                "ticked": number in self._ticked,
                "title": one_line(hit.title, 300),
                "url": one_line(hit.url),
                "snippet": one_line(hit.snippet or hit.text or "", 500),
                "published": (hit.published or "")[:10],
            }
            for number in group.numbers
            for hit in [self.sources[number]]
        ]
        problem = str(group.outcome) if isinstance(group.outcome, WebpithError) else ""
        searching = group.outcome is None
        return {
            "query": group.query,
            "status": group.status,
            "searching": searching,
            "problem": problem,
            "sources": sources,
        }

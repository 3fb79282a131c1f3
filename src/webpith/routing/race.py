"""Turns in order, with the next started beside one that is slow. The first good reply wins."""

import asyncio
import time

from ..calls import time_left
from ..errors import Kind, WebpithError
from ..model.search import Attempt
from ..providers.spec import Found
from .turn import Deferred, Turn


class Race:
    def __init__(self, turns: list[Turn], fallback_on: frozenset[str] | None = None) -> None:
        self._waiting = list(turns)
        self._fallback_on = fallback_on
        self._deferred: list[Turn] = []
        self._running: dict[asyncio.Task[Found], tuple[Turn, float]] = {}
        self._newest: tuple[Turn, float] | None = None
        """The turn that started last, while it runs, and when its patience ends."""
        self.attempts: list[Attempt] = []
        self.errors: list[WebpithError] = []

    @property
    def passed_over(self) -> list[str]:
        """Those that had been failing, and were not needed."""
        return [turn.name for turn in self._deferred if turn.ailing and turn in self._waiting]

    async def run(self) -> tuple[Turn, Found] | None:
        """The winner; None if all failed."""
        try:
            while self._running or (self._waiting and (not self.errors or time_left() > 0.1)):
                if not self._running:
                    self._start(self._waiting[0])
                spare = self._spare()
                patience = self._patience_left() if spare else None
                done, _ = await asyncio.wait(self._running, timeout=patience, return_when="FIRST_COMPLETED")
                for task in [task for task in self._running if task in done]:
                    if won := self._settle(task):
                        await self._give_up_on_rest()
                        return won
                if self._running and (spare := self._spare()) and not self._patience_left():
                    self._start(spare)
            return None
        finally:
            for task in self._running:
                task.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)

    def _spare(self) -> Turn | None:
        """Who may start beside those running: an index only, since a model's work is dear."""
        if (self._fallback_on is None or Kind.TIMEOUT in self._fallback_on) and time_left() > 0.2:
            return next((turn for turn in self._waiting if not (turn.provider.model or turn.answering)), None)
        return None

    def _start(self, turn: Turn) -> None:
        self._waiting.remove(turn)
        left, now = time_left(), time.monotonic()
        # Those that cannot start beside this one need some of the time for themselves.
        seconds = (
            left * 2 / 3 if self._waiting and not self._spare() and self._falls_back(Kind.TIMEOUT) else left
        )
        last = not (self._waiting and self._falls_back(Kind.QUOTA))
        may_defer = self._waiting and turn not in self._deferred
        defer_on = [kind for kind in Kind if may_defer and self._falls_back(kind)]
        task = asyncio.create_task(turn.take(seconds, last=last, defer_on=defer_on))
        self._running[task] = (turn, now)
        self._newest = (turn, now + min(turn.patience, left / 2))

    def _patience_left(self) -> float:
        return max(self._newest[1] + self._newest[0].queued - time.monotonic(), 0) if self._newest else 0

    def _falls_back(self, kind: Kind) -> bool:
        return self._fallback_on is None or kind in self._fallback_on

    def _settle(self, task: asyncio.Task[Found]) -> tuple[Turn, Found] | None:
        turn, started = self._running.pop(task)
        seconds = round(time.monotonic() - started, 3)
        if self._newest and self._newest[0] is turn:
            self._newest = None  # Any that still run have used up their patience.
        try:
            found = task.result()
        except Deferred:
            self._deferred.append(turn)
            self._waiting.append(turn)
        except WebpithError as error:
            self.errors.append(error)
            self.attempts.append(
                Attempt(provider=turn.name, seconds=seconds, kind=error.kind, error=str(error))
            )
            if not self._falls_back(error.kind):
                self._waiting.clear()
        else:
            self.attempts.append(Attempt(provider=turn.name, seconds=seconds))
            return turn, found
        return None

    async def _give_up_on_rest(self) -> None:
        winner = self.attempts[-1]
        slow = []
        for turn, started in self._running.values():
            if (seconds := round(time.monotonic() - started, 3)) > winner.seconds:
                error = f"No reply within {seconds:.1f} s."
                slow.append(Attempt(provider=turn.name, seconds=seconds, kind=Kind.TIMEOUT, error=error))
                await turn.note_slow()
        self.attempts[:0] = slow


def all_failed(errors: list[WebpithError], what: str) -> WebpithError:
    """One error that holds every provider's reason."""
    first = errors[0]
    kinds = {error.kind for error in errors}
    if len(errors) == 1:
        message = f"{first.provider}: {first}"
    elif kinds == {Kind.NETWORK}:
        names = ", ".join(str(error.provider) for error in errors)
        message = f"No provider can be reached ({names}); is the network down? {first}"
    else:
        message = f"Every provider failed to {what}:" + "".join(
            f"\n- {error.provider} ({error.kind}): {error}" for error in errors
        )
    waits = [error.retry_after for error in errors if error.retry_after is not None]
    return WebpithError(
        message,
        first.kind,
        provider=None if errors[1:] else first.provider,
        status=None if errors[1:] else first.status,
        retry_after=min(waits, default=None),
        causes=tuple(errors),
    )

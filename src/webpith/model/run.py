"""A research run, which goes on at the vendor whether or not anyone waits for it."""

from typing import Any

from msgspec import Struct

ENDS = ("completed", "failed", "cancelled")


class Citation(Struct, frozen=True):
    url: str
    title: str | None = None


class Grounding(Struct, frozen=True):
    """The pages behind one field of the output."""

    field: str
    citations: list[Citation] = []
    confidence: str | None = None


class Run(Struct, kw_only=True):
    id: str
    status: str
    """queued, running, then one of `ENDS`. The vendor may add others."""
    query: str = ""
    stop_reason: str | None = None
    partial: bool = False
    """It completed, but a limit or a person stopped it before its work was done."""
    timed_out: bool = False
    """Our wait ended; the run goes on."""
    created_at: str | None = None
    completed_at: str | None = None
    text: str | None = None
    structured: Any = None
    grounding: list[Grounding] = []
    usage: dict[str, Any] = {}
    cost: float | None = None
    """Dollars in all."""
    costs: dict[str, Any] = {}
    """Dollars by kind of work."""
    error: str | None = None
    request: dict[str, Any] = {}
    """What was asked, under the vendor's names."""
    notes: list[str] = []

    @property
    def done(self) -> bool:
        return self.status in ENDS

    @property
    def has_output(self) -> bool:
        return bool(self.text) or self.structured is not None

    @property
    def fruitless(self) -> bool:
        """It has ended, and there is no result."""
        return self.done and not (self.status == "completed" and self.has_output)


class Runs(Struct, kw_only=True):
    runs: list[Run]
    """Newest first."""
    next_cursor: str | None = None
    notes: list[str] = []


class Event(Struct, frozen=True, kw_only=True):
    id: str | None
    name: str
    message: str
    """One line for a person. It may hold words from the web."""
    data: dict[str, Any] = {}
    created_at: str | None = None


class Events(Struct, kw_only=True):
    id: str
    """The run's."""
    events: list[Event]
    next_cursor: str | None = None


class Update(Struct, frozen=True, kw_only=True):
    """What a watcher learns of a run."""

    id: str
    status: str
    query: str
    message: str
    done: bool
    announce: bool = False
    """Nobody has been told that the run ended, and nobody else will be."""

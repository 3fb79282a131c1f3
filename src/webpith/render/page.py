"""Fetched pages as one reply, in one budget."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..errors import WebpithError
from ..model.fetch import FetchOptions, Outcome
from .budget import count, fitted_notice, in_bytes
from .frame import NextCall, Reply, clip, size
from .select import select
from .view import Painter, Source, View

FOCUSED_TOKENS = 5000
_BETWEEN = "\n\n"
_LEAST_SHARE = 260  # Bytes in which a source's two lines and a little of its text still fit.
_LEFT_OUT_LINE = 120


class _Entry:
    """One outcome, and how it is shown once the budget is shared out."""

    def __init__(self, outcome: Outcome, options: FetchOptions, next_call: NextCall) -> None:
        self.outcome = outcome
        self.error = outcome.error
        self.notes = list(outcome.document.notes) if outcome.document else []
        self.view: View | None = None
        self.paint: Painter = self._failure
        if outcome.document is not None:
            try:
                self.paint = select(Source(outcome.target, outcome.document, options, next_call, self.notes))
            except WebpithError as error:
                self.error = error

    def _failure(self, limit: int) -> View:
        kind = f"Failed ({self.error.kind})" if self.error else "Failed"
        return View(text=fitted_notice(limit, kind, self.outcome.target, str(self.error)))


def _lay_out(
    outcomes: Sequence[Outcome], options: FetchOptions, next_call: NextCall
) -> tuple[list[_Entry], int]:
    """The entries, each with a view unless it found no room, and the bytes left."""
    focused = options.tokens is None and options.query
    limit = in_bytes(FOCUSED_TOKENS if focused else options.tokens)
    entries = [_Entry(outcome, options, next_call) for outcome in outcomes]
    views = [entry.paint(limit) for entry in entries]
    wants = [size(view.text) + len(_BETWEEN) for view in views]
    left = limit + len(_BETWEEN)
    shown = len(entries)
    least = [min(want, _LEAST_SHARE) for want in wants]
    reserved = _LEFT_OUT_LINE if shown > 1 and sum(least) > left else 0
    left -= reserved
    while shown > 1 and sum(least[:shown]) > left:
        shown -= 1
    for done, index in enumerate(sorted(range(shown), key=wants.__getitem__)):
        share = left // (shown - done)
        view = views[index] if wants[index] <= share else entries[index].paint(share - len(_BETWEEN))
        view = (
            replace(view, text=clip(view.text, share - len(_BETWEEN)))
            if size(view.text) > share - 2
            else view
        )
        entries[index].view = view
        left -= size(view.text) + len(_BETWEEN)
    return entries, left + reserved - len(_BETWEEN)


def render_pages(outcomes: Sequence[Outcome], options: FetchOptions, next_call: NextCall) -> Reply:
    entries, left = _lay_out(outcomes, options, next_call)
    blocks = [entry.view.text for entry in entries if entry.view]
    if rest := [entry for entry in entries if not entry.view]:
        failed = sum(entry.error is not None for entry in rest)
        summary = f"No room for the last {count(len(rest), 'address', 'addresses')}"
        call = next_call("fetch", {"url": rest[0].outcome.target})
        advice = f"next: {call}" if size(call) + 80 <= left else "fetch them apart, or raise tokens"
        blocks.append(fitted_notice(left, summary, f"{failed} of them failed" if failed else None, advice))
    pictured = [entry.outcome.document for entry in entries if entry.view and not entry.error]
    images = [image for document in pictured if document and not options.offset for image in document.images]
    return Reply(_BETWEEN.join(blocks), images, failed=all(entry.error for entry in entries))


def page_views(
    outcomes: Sequence[Outcome], options: FetchOptions, next_call: NextCall
) -> list[dict[str, object]]:
    """What `render_pages` shows, as data: one object for each outcome."""
    return [_as_data(entry) for entry in _lay_out(outcomes, options, next_call)[0]]


def _as_data(entry: _Entry) -> dict[str, object]:
    document, target = entry.outcome.document, entry.outcome.target
    if entry.error or document is None:
        return {"url": target, "error": entry.error and entry.error.as_dict()}
    view = entry.view or View(text="", next_offset=0)
    names = (
        "title",
        "author",
        "published",
        "language",
        "kind",
        "served_by",
        "generated_by",
        "age",
        "next_page",
    )
    return {
        "url": document.url or target,
        **{name: getattr(document, name) for name in names},
        "notes": entry.notes,
        "total": len(document.markdown),
        "rev": document.revision,
        "markdown": view.markdown,
        **view.facts,
        "next_offset": view.next_offset,
    }

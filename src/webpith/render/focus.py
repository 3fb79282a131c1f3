"""The passages of a page that answer a query, or that hold the words to find."""

from collections.abc import Callable

from ..passages.choose import choose
from ..passages.excerpts import Basket, Excerpt
from ..passages.find import MOST_MATCHES, find, passage_at
from ..passages.split import split
from .budget import count, label, lines
from .excerpts import excerpt_lines, prices, titles
from .frame import notice, size
from .hits import CUT_BLOCK
from .view import Painter, Source, View

_SHORT_BLOCK = 2000  # A match brings its whole code block up to this many characters, else the lines near it.


def show_passages(source: Source, query: str, start: int, stop: int) -> Painter | None:
    """None if nothing in `markdown[start:stop]` matches."""
    from ..passages.rank import rank

    total = len(source.document.markdown)
    ranking = rank([source.document], query, within=(start, stop) if stop - start < total else None)
    if not ranking.order:
        return None
    missing = ranking.missing and f"not in the page: {label(', '.join(ranking.missing), 80)}"

    def paint(limit: int) -> View:
        def tail(offset: int, more: bool) -> str:
            what = "More matches did not fit; the next" if more else "Read on from any @offset"
            return notice(f"{what}: {source.call(limit // 4, offset=offset, rev=source.document.revision)}")

        room = limit - size(tail(total, True)) - size(f" · {CUT_BLOCK}") - 1
        head = source.head(room // 3, f"best passages of {total} characters", missing or None)
        room -= size(head)
        choice = choose(ranking, room, prices(total, titles(source.document), room))
        (excerpts,) = choice.excerpts
        best = max(excerpts, key=lambda excerpt: excerpt.relevance, default=None)
        onward = start if best is None else best.end if best.end < total else best.start
        last = tail(onward, False) if choice.more_at is None else tail(choice.more_at, True)
        return _view(source, head, excerpts, room, last, {"missing": ranking.missing})

    return paint


def show_matches(source: Source, start: int, stop: int) -> tuple[str, Painter | None]:
    """How often each term occurs in `markdown[start:stop]`, and the matches if there are any."""
    document, options = source.document, source.options
    passages = [passage for passage in split(document) if passage.end > start and passage.start < stop]
    found = {term: find(document.markdown, passages, term, options.find_mode) for term in options.find}
    found = {term: [span for span in spans if span[1] > start] for term, spans in found.items()}
    counts = ", ".join(
        f'"{label(term, 40)}": {count(len(spans), "match", "matches") if spans else "no match"}'
        + " or more" * (len(spans) == MOST_MATCHES)
        for term, spans in found.items()
    )
    if not any(found.values()):
        return counts + (
            "" if options.find_mode == "fuzzy" else " (find mode fuzzy allows for spelling)"
        ), None
    firsts = [spans[0] for spans in found.values() if spans]
    in_order = sorted({span for spans in found.values() for span in spans})
    total = len(document.markdown)
    mode = {} if options.find_mode == "case-insensitive" else {"find_mode": options.find_mode}

    def paint(limit: int) -> View:
        def tail(offset: int) -> str:
            call = source.call_at(limit // 3, offset, find=list(options.find), **mode)
            return notice("More matches", f"continue: {call}")

        room = limit - size(tail(total)) - size(f" · {CUT_BLOCK}") - 1
        head = source.head(room // 3, counts)
        room -= size(head)
        basket = Basket(
            [document],
            passages,
            [0] * len(passages),
            room,
            prices(total, titles(document), room),
            _SHORT_BLOCK,
        )
        take = _taker(basket)
        if not take(in_order[0]):
            (excerpts,) = basket.window(passage_at(passages, in_order[0][0]), max(in_order[0][0], start))
            rest = [span for span in in_order[1:] if not excerpts or span[1] > excerpts[0].end]
        else:
            for span in firsts:  # A rare term is not crowded out by a common one.
                take(span)
            rest = [span for span in [next((span for span in in_order if not take(span)), None)] if span]
            (excerpts,) = basket.excerpts()
        matches = {term: len(spans) for term, spans in found.items()}
        view = _view(source, head, excerpts, room, tail(rest[0][0]) if rest else "", {"matches": matches})
        view.next_offset = rest[0][0] if rest else None
        return view

    return counts, paint


def _taker(basket: Basket) -> Callable[[tuple[int, int]], bool]:
    passages = basket.passages

    def take(span: tuple[int, int]) -> bool:
        first, last = passage_at(passages, span[0]), passage_at(passages, span[1] - 1)
        if not basket.take(first):
            return False
        if all(basket.take(at) for at in range(first + 1, last + 1)):
            basket.complete(last)
        return True

    return take


def _view(
    source: Source, head: str, excerpts: list[Excerpt], room: int, last: str, facts: dict[str, object]
) -> View:
    if any(excerpt.cut for excerpt in excerpts):
        head += f" · {CUT_BLOCK}"
    passages = [
        {"start": each.start, "end": each.end, "path": list(each.path), "mark": each.mark, "text": each.text}
        for each in excerpts
    ]
    return View(
        text=lines(head, *excerpt_lines(excerpts, titles(source.document), room), last),
        markdown="\n\n…\n\n".join(excerpt.text for excerpt in excerpts),
        facts={"passages": passages, **facts},
    )

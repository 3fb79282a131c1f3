"""The best passages of a ranking that fit in a number of bytes, with repeats left out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from ..model.document import Document
from .excerpts import Basket, Excerpt, Prices
from .repeats import Repeats
from .terms import telling_tokens

if TYPE_CHECKING:
    from .rank import Ranking

RELEVANT = 0.2
"""The share of the best passage's score below which a passage is not worth its tokens."""
_STRONG = 0.6
_CODE_SHARE = 0.75
_MISSES = 40  # After this many passages did not fit, the basket is taken to be full.
_REPEATS = 5000
_GAP = " … "
_GAP_AT_EDGE = re.compile(r"\A\s*…(?:[ ]|\s*\n|\Z)|(?<!\S)…\Z")


class Choice(Struct):
    excerpts: list[list[Excerpt]]
    """For each document, in page order."""
    more_at: int | None = None
    """The offset of the best strong match that found no room."""

    @property
    def best(self) -> list[float]:
        """For each document, the relevance of its best excerpt."""
        return [max((excerpt.relevance for excerpt in found), default=0.0) for found in self.excerpts]


def choose(
    ranking: Ranking,
    limit: int,
    prices: Prices = Prices(),  # noqa: B008  It is frozen.
    *,
    floor: float = RELEVANT,
    code_first: bool = False,
) -> Choice:
    """`code_first` gives whole code blocks the first claim on most of the room."""
    basket = Basket(ranking.documents, ranking.passages, ranking.owners, limit, prices)
    repeats = Repeats()
    choice = Choice([])
    ranked = list(zip(ranking.order, ranking.relevance, strict=True))
    relevant = [(at, relevance) for at, relevance in ranked if relevance >= floor]

    def fill(candidates: Sequence[tuple[int, float]]) -> None:
        misses = repeated = 0
        judged: set[int] = set()
        for at, relevance in candidates:
            if at in basket.taken:
                basket.take(at, relevance)
            if at in basket.taken or at in judged:
                continue
            unit, owner, passage = basket.unit(at), ranking.owners[at], ranking.passages[at]
            judged.update(unit)
            text, code = basket.text(unit[0], unit[-1]), passage.kind != "prose"
            if repeats.is_repeat(owner, text, code=code):
                if (repeated := repeated + 1) >= _REPEATS:
                    return
                continue
            if basket.take(at, relevance):
                repeats.add(owner, text, code=code)
                basket.complete(at)
                continue
            if choice.more_at is None and relevance >= _STRONG:
                choice.more_at = ranking.passages[unit[0]].start
            if (misses := misses + 1) >= _MISSES:
                return

    if code_first:
        kept_back = limit - int(limit * _CODE_SHARE)
        blocks = [(at, r) for at, r in ranked if r >= floor / 2 and ranking.passages[at].kind == "code"]
        basket.left -= kept_back
        fill([(at, r) for at, r in blocks if r >= _STRONG or _is_whole(basket, at)])
        basket.left += kept_back
        choice.more_at = None
    elif relevant:
        top = max(relevant[:20], key=lambda pair: pair[1])[0]
        if not Basket(ranking.documents, ranking.passages, ranking.owners, limit, prices).take(top):
            choice.excerpts = basket.window(top, _first_word_at(ranking, top))
            return choice
        fill([pair for pair in relevant[:20] if pair[0] == top])
    fill(relevant)
    choice.excerpts = basket.excerpts()
    return choice


def _is_whole(basket: Basket, at: int) -> bool:
    unit, whole = basket.unit(at), basket.passages[at].whole
    return whole is not None and len(basket.text(unit[0], unit[-1])) >= whole[1] - whole[0] - 1


def _first_word_at(ranking: Ranking, at: int) -> int:
    passage = ranking.passages[at]
    text = ranking.documents[ranking.owners[at]].markdown[passage.start : passage.end].lower()
    for word in sorted(telling_tokens(ranking.query), key=len, reverse=True):
        if (found := text.find(word.lower()[:6])) >= 0:
            return min(passage.start + found, passage.end - 1)
    return passage.start


def narrowed(excerpt: Excerpt, query: str, limit: int) -> Excerpt | None:
    """The one stretch of `excerpt`, of at most `limit` bytes, that matters most for `query`."""
    from .rank import rank

    ranking = rank([Document(markdown=excerpt.text, kind="markdown")], query)
    if not ranking.order and ranking.passages:
        ranking.order, ranking.relevance = [0], [1.0]
    if not (pieces := choose(ranking, limit, floor=0.0).excerpts[0]):
        return None
    best = max(reversed(pieces), key=lambda piece: piece.relevance)  # Of a header and its row, the row.
    start, end = excerpt.start + best.start, excerpt.start + best.end
    return replace(excerpt, start=start, end=end, text=best.text, cut=excerpt.cut or best.cut)


def best_of(document: Document, query: str, limit: int) -> str | None:
    """What matters most for `query` in at most `limit` UTF-8 bytes, gaps marked. None if nothing matches."""
    from .rank import rank

    text, gap = document.markdown, len(_GAP.encode())
    (excerpts,) = choose(rank([document], query), limit - gap, Prices(excerpt=gap), floor=0.0).excerpts
    if not excerpts:
        return None
    between = _GAP.replace(" ", "\n") if "\n" in text.strip() else _GAP
    before = between[1:] if text[: excerpts[0].start].strip() else ""
    after = between[:-1] if text[excerpts[-1].end :].strip() else ""
    # A text that was cut before has gap marks of its own.
    pieces = [piece for each in excerpts if (piece := _GAP_AT_EDGE.sub("", each.text).rstrip())]
    return before + between.join(pieces) + after

"""Candidates as hits: the ranker orders the pages and chooses the passages that fit the budget."""

from collections.abc import Sequence
from pathlib import PurePath

from msgspec.structs import replace

from ..model.search import Hit, Query
from ..passages.choose import choose
from ..passages.excerpts import Excerpt, Place, Prices
from ..passages.rank import Ranking, rank
from .digest import Digest
from .lookup import Candidate

_DEFAULT_TOKENS = 2000
_TOKENS_A_HIT = 150
_NO_LIMIT = 1 << 30
_OUR_LINES = 600  # Bytes of the reply's first and last lines.
_LINKS = 0.4  # What a passage is worth in a list of links.
# The ranker's share in a score. The rest is FTS5's, which knows how rare a word is in all pages.
_FOR_PAGES, _FOR_PASSAGES = 0.4, 0.6
_WORTH_LISTING, _WORTH_READING = 0.35, 0.4


def hits_of(candidates: Sequence[Candidate], query: Query, tokens: int | None) -> list[Hit]:
    digests = [Digest([run for _, run in page.runs], page.facts.kind) for page in candidates]
    ranking = rank([digest.document for digest in digests], query.text)
    listed = _pages(ranking, _worth(ranking, candidates, digests, _FOR_PAGES))[: query.count]
    if not listed:
        return []
    worth = _worth(ranking, candidates, digests, _FOR_PASSAGES)
    # Each page gets its best passage; what room is left goes to the best of all, and most to the first pages.
    share = {number: 0.7 + 0.3 / (1 + place) for place, number in enumerate(listed)}
    rest = {
        at: value * share[ranking.owners[at]] for at, value in worth.items() if ranking.owners[at] in share
    }
    order = sorted(rest, key=rest.__getitem__, reverse=True)
    firsts = [next(at for at in order if ranking.owners[at] == number) for number in listed]
    ranking.order = [*firsts, *(at for at in order if rest[at] >= _WORTH_READING * rest[order[0]])]
    ranking.relevance = [rest[at] / rest[order[0]] for at in ranking.order]
    limit = 4 * (tokens or max(_DEFAULT_TOKENS, _TOKENS_A_HIT * query.count))
    lines = [len(f"{page.facts.title} {page.address}".encode()) + 50 for page in candidates]
    prices = Prices(excerpt=24, place=_place_price, documents=lines)
    chosen = choose(ranking, max(limit - _OUR_LINES, limit // 2, 400), prices, floor=0).excerpts
    if not all(chosen[number] for number in listed):
        # A page that found no room is still a hit; one that only repeats another is not.
        alone = choose(
            replace(ranking, order=firsts, relevance=ranking.relevance[: len(firsts)]), _NO_LIMIT, floor=0
        )
        chosen = [own or other for own, other in zip(chosen, alone.excerpts, strict=True)]
    found = []
    for number, first in zip(listed, firsts, strict=True):
        if excerpts := digests[number].in_page(chosen[number]):
            anchor = digests[number].run_at(ranking.passages[first].start).anchor
            found.append(_hit(candidates[number], excerpts, anchor))
    return found


def _worth(
    ranking: Ranking, candidates: Sequence[Candidate], digests: list[Digest], share: float
) -> dict[int, float]:
    """For each matching passage, a value from 0 to 1."""
    top = max(score for page in candidates for score, _ in page.runs) or 1.0
    scores = [{run.start: score / top for score, run in page.runs} for page in candidates]
    worth = {}
    for at, relevance in zip(ranking.order, ranking.relevance, strict=True):
        owner = ranking.owners[at]
        passage = ranking.passages[at]
        if not any(map(str.isalnum, digests[owner].document.markdown[passage.start : passage.end])):
            continue
        run = digests[owner].run_at(passage.start)
        worth[at] = relevance**share * scores[owner][run.start] ** (1 - share) * (_LINKS if run.links else 1)
        worth[at] *= candidates[owner].weight
    return worth


def _pages(ranking: Ranking, worth: dict[int, float]) -> list[int]:
    """Those worth listing, best first."""
    best: dict[int, float] = {}
    for at, value in worth.items():
        best[ranking.owners[at]] = max(best.get(ranking.owners[at], 0), value)
    least = _WORTH_LISTING * max(best.values(), default=0)
    return sorted((number for number in best if best[number] >= least), key=best.__getitem__, reverse=True)


def _place_price(place: Place) -> int:
    return min(len(" > ".join(place.path).encode()), 160) + (60 if place.entry else 5)


def _hit(page: Candidate, excerpts: list[Excerpt], anchor: str | None) -> Hit:
    facts = page.facts
    extra = {"passages": excerpts if facts.offsets else None, "anchor": anchor}
    return Hit(
        title=facts.title or PurePath(page.address).name,
        url=page.address,
        text="\n\n…\n\n".join(excerpt.text for excerpt in excerpts),
        published=facts.published,
        author=facts.author,
        providers=["local"],
        extra={name: value for name, value in extra.items() if value},
    )

"""Candidates as hits: the ranker orders the pages and chooses the passages that fit the budget."""

from collections.abc import Sequence
from pathlib import PurePath

from msgspec.structs import replace

from ..model.search import PASSAGES, Hit, Query, SearchResult
from ..passages.choose import choose
from ..passages.excerpts import Excerpt
from ..passages.rank import Ranking, rank
from ..render.budget import in_bytes
from ..render.excerpts import prices
from ..render.frame import size
from ..render.hits import hit_line
from ..render.search import room_for_text
from .digest import Digest
from .lookup import Candidate

_DEFAULT_TOKENS = 2000
_TOKENS_A_HIT = 150
_NO_LIMIT = 1 << 30
_BYTES_A_HIT = 700  # With less room than this for each, fewer pages say more.
_LINKS = 0.4  # What a passage is worth in a list of links.
# The ranker's share in a score. The rest is FTS5's, which knows how rare a word is in all pages.
_FOR_PAGES, _FOR_PASSAGES = 0.4, 0.6
_WORTH_LISTING, _WORTH_READING = 0.55, 0.35


def hits_of(
    candidates: Sequence[Candidate], query: Query, bare: SearchResult, tokens: int | None
) -> list[Hit]:
    """`bare` is the result without its hits. Those that find no room in `tokens` come last."""
    digests = [Digest([run for _, run in page.runs], page.facts.kind) for page in candidates]
    ranking = rank([digest.document for digest in digests], query.text)
    listed = _pages(ranking, _worth(ranking, candidates, digests, _FOR_PAGES))[: query.count]
    if not listed:
        return []
    worth = _worth(ranking, candidates, digests, _FOR_PASSAGES)
    room = room_for_text(bare, in_bytes(tokens or max(_DEFAULT_TOKENS, _TOKENS_A_HIT * query.count)))
    shown = listed[: max(room // _BYTES_A_HIT, 1)]
    # Each of these gets its best passage; what room is left goes to the best of all, most to the first pages.
    share = {number: 0.7 + 0.3 / (1 + place) for place, number in enumerate(listed)}
    rest = {
        at: value * share[ranking.owners[at]] for at, value in worth.items() if ranking.owners[at] in share
    }
    order = sorted(rest, key=rest.__getitem__, reverse=True)
    firsts = [next(at for at in order if ranking.owners[at] == number) for number in listed]
    strong = [
        at for at in order if rest[at] >= _WORTH_READING * rest[order[0]] and ranking.owners[at] in shown
    ]

    def of(passages: list[int]) -> Ranking:
        return replace(ranking, order=passages, relevance=[rest[at] / rest[order[0]] for at in passages])

    lines = [size(hit_line(len(listed), _hit(page, [], None))) + 1 for page in candidates]
    longest = max(run.start + len(run.text) for page in candidates for _, run in page.runs)
    chosen = choose(
        of(firsts[: len(shown)] + strong), room, prices(longest, documents=lines), floor=0
    ).excerpts
    # A page that found no room is still a hit; one that only repeats another is not.
    alone = choose(of(firsts), _NO_LIMIT, floor=0).excerpts
    found = []
    for number, first in sorted(zip(listed, firsts, strict=True), key=lambda pair: not chosen[pair[0]]):
        if excerpts := digests[number].in_page(chosen[number] or alone[number]):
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


def _hit(page: Candidate, excerpts: list[Excerpt], anchor: str | None) -> Hit:
    facts = page.facts
    extra = {PASSAGES: excerpts if facts.offsets else None, "anchor": anchor}
    return Hit(
        title=facts.title or PurePath(page.address).name,
        url=page.address,
        text="\n\n…\n\n".join(excerpt.text for excerpt in excerpts),
        published=facts.published,
        author=facts.author,
        providers=["local"],
        extra={name: value for name, value in extra.items() if value},
    )

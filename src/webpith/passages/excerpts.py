"""Passages gathered into excerpts within a number of bytes. Code blocks and table rows go in whole."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import astuple

from ..model.document import Document
from .sections import mark_at
from .split import Passage

_WIDEST_JOIN = 16  # Characters of white space that two passages of one excerpt may have between them.
_MOST_TERMS = 4  # That share one description.
_LONGEST_SEQUEL = 500
_LONGEST_LISTING = 2500  # In a repository, a longer fenced block is a file, not an example.


class Place(Struct, frozen=True):
    path: tuple[str, ...] = ()
    """The headings above, outermost first."""
    mark: str | None = None
    """The page, file or time."""
    entry: str | None = None
    """The function or option that a manual last named."""


class Excerpt(Place, frozen=True, kw_only=True):
    """`text` is exactly `markdown[start:end]` of its document."""

    start: int
    end: int
    text: str
    relevance: float = 0.0
    """Of its best passage, from 0 to 1 for the best of the ranking."""
    has_code: bool = False
    cut: bool = False
    """It holds only a piece of a code block, row or sentence that was too long."""


def _utf8_size(text: str) -> int:
    return len(text.encode(errors="replace"))


class Prices(Struct, frozen=True, kw_only=True):
    """What showing excerpts costs, in bytes."""

    text: Callable[[str], int] = _utf8_size
    excerpt: int = 0
    """The line or sign that sets one excerpt apart."""
    place: Callable[[Place], int] | None = None
    """Naming a place, once."""
    documents: Sequence[int] = ()
    """Naming each document, once."""


class Basket:
    """Takes passages, given by their position in `passages`, while they fit."""

    def __init__(
        self,
        documents: Sequence[Document],
        passages: list[Passage],
        owners: Sequence[int],
        limit: int,
        prices: Prices,
        longest_block: int | None = None,
    ) -> None:
        self._longest_block = limit if longest_block is None else min(longest_block, limit)
        self.documents, self.passages, self.owners, self.prices = documents, passages, owners, prices
        self.limit = self.left = limit
        self.taken: dict[int, float] = {}
        self._named: set[object] = set()

    def text(self, first: int, last: int) -> str:
        return self.documents[self.owners[first]].markdown[
            self.passages[first].start : self.passages[last].end
        ]

    def unit(self, at: int) -> range:
        """The passages that go in with this one: its whole block or row, unless that could never fit."""
        passage = self.passages[at]
        if passage.whole is None:
            return range(at, at + 1)
        start, end = passage.whole
        listing = self.documents[self.owners[at]].kind == "github" and end - start > _LONGEST_LISTING
        if listing or end - start > self._longest_block:
            return range(at, at + 1)
        whole = self._covering(at, start, end)
        return whole if self._alone(whole) <= self.limit else range(at, at + 1)

    def take(self, at: int, relevance: float = 0.0) -> bool:
        """Adds a passage with all that must stand with it. False if that does not fit."""
        if at in self.taken:
            self.taken[at] = max(self.taken[at], relevance)
            return True
        unit = self.unit(at)
        new = [each for each in unit if each not in self.taken]
        if span := self.passages[at].header:
            header = self._covering(at, *span)
            if self._alone(header) + self._alone(unit) <= self.limit:
                new = sorted({*new, *header} - self.taken.keys())
        cost = self._naming(at)
        for before, each in zip([-2, *new], new, strict=False):
            cost += self.prices.text(self.text(each, each)) + self.prices.excerpt
            if each - 1 in self.taken or each - 1 == before:
                cost += self._joining(each - 1)
            if each + 1 in self.taken:
                cost += self._joining(each)
        if cost > self.left:
            return False
        self.left -= cost
        self.taken.update(dict.fromkeys(new, relevance))
        self._named.update(self._names(at))
        return True

    def complete(self, at: int) -> None:
        """After a heading, a term or a line that ends in a colon, adds what it introduces if that fits."""
        for following in range(at + 1, at + 1 + _MOST_TERMS):
            passage = self.passages[following - 1]
            introduces = (
                passage.kind in ("heading", "term") or self.text(following - 1, following - 1)[-1] == ":"
            )
            if not (introduces and self._touches(following - 1)):
                return
            unit = self.unit(following)
            if len(self.text(unit[0], unit[-1])) > _LONGEST_SEQUEL or not self.take(following):
                return

    def excerpts(self) -> list[list[Excerpt]]:
        """For each document, what was taken of it, in page order."""
        found: list[list[Excerpt]] = [[] for _ in self.documents]
        first = None
        for at in sorted(self.taken):
            first = at if first is None else first
            if not (at + 1 in self.taken and self._touches(at)):
                found[self.owners[at]].append(self._excerpt(first, at))
                first = None
        return found

    def window(self, at: int, focus: int) -> list[list[Excerpt]]:
        """In place of `excerpts`, when one passage is too long: as much as fits around the offset `focus`."""
        found: list[list[Excerpt]] = [[] for _ in self.documents]
        passage, document = self.passages[at], self.documents[self.owners[at]]
        text, room = document.markdown, self.left - self._naming(at) - self.prices.excerpt
        start = end = focus
        for step in (1, -1, 1):  # Up to two thirds after the focus, then before it, then after it again.
            share = room * 2 // 3 if start == end else room
            while passage.start <= start + min(step, 0) and end + max(step, 0) <= passage.end:
                if self.prices.text(text[start + min(step, 0) : end + max(step, 0)]) > share:
                    break
                start, end = start + min(step, 0), end + max(step, 0)
        if start > passage.start and (space := text.find(" ", start, focus)) >= 0:
            start = space + 1
        if end < passage.end and (space := text.rfind(" ", (focus + end) // 2, end + 1)) > start:
            end = space
        if start < end and self.prices.text(shown := text[start:end]) <= room:
            excerpt = Excerpt(
                *astuple(self._place(at)), start=start, end=end, text=shown, relevance=1.0, cut=True
            )
            found[self.owners[at]].append(excerpt)
        return found

    def _excerpt(self, first: int, last: int) -> Excerpt:
        start, end = self.passages[first], self.passages[last]
        return Excerpt(
            *astuple(self._place(first)),
            start=start.start,
            end=end.end,
            text=self.text(first, last),
            relevance=round(max(self.taken[at] for at in range(first, last + 1)), 3),
            has_code=any(passage.kind == "code" for passage in self.passages[first : last + 1]),
            cut=bool(
                (
                    start.whole
                    and first
                    and self.passages[first - 1].whole == start.whole
                    and self._same(first - 1)
                )
                or (end.whole and self._same(last) and self.passages[last + 1].whole == end.whole)
            ),
        )

    def _covering(self, at: int, start: int, end: int) -> range:
        low = bisect_left(self.owners, self.owners[at])
        high = bisect_left(self.owners, self.owners[at] + 1)
        first = bisect_left(self.passages, start, low, high, key=attrgetter("start"))
        return range(first, bisect_left(self.passages, end, first, high, key=attrgetter("start")))

    def _alone(self, unit: range) -> int:
        """What these passages would cost in an empty basket."""
        text = self.prices.text(self.text(unit[0], unit[-1]))
        return text + self.prices.excerpt + self._naming(unit[0], again=True)

    def _place(self, at: int) -> Place:
        passage = self.passages[at]
        entry = passage.entry.name if passage.entry and passage.entry.start != passage.block else None
        return Place(passage.path, mark_at(self.documents[self.owners[at]], passage.start), entry)

    def _names(self, at: int) -> dict[object, int]:
        """What has to be named, each once, for this passage to be shown, and the price of each."""
        owner, prices = self.owners[at], self.prices
        names: dict[object, int] = {owner: prices.documents[owner]} if prices.documents else {}
        if prices.place:
            place = self._place(at)
            names[owner, self.passages[at].part] = prices.place(Place(place.path, place.mark))
            if place.entry:
                names[owner, self.passages[at].entry] = prices.place(Place(entry=place.entry))
        return names

    def _naming(self, at: int, *, again: bool = False) -> int:
        return sum(price for name, price in self._names(at).items() if again or name not in self._named)

    def _same(self, at: int) -> bool:
        """Whether the next passage stands under the same heading."""
        follows = at + 1 < len(self.passages) and self.owners[at] == self.owners[at + 1]
        return follows and self.passages[at].part == self.passages[at + 1].part

    def _touches(self, at: int) -> bool:
        if not self._same(at):
            return False
        this, following = self.passages[at], self.passages[at + 1]
        return following.start - this.end <= _WIDEST_JOIN or (this.whole or 0) == following.whole

    def _joining(self, at: int) -> int:
        """What is added, or saved, by showing a passage and the next as one excerpt."""
        if not self._touches(at):
            return 0
        text = self.documents[self.owners[at]].markdown
        return (
            self.prices.text(text[self.passages[at].end : self.passages[at + 1].start]) - self.prices.excerpt
        )

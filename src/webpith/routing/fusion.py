"""Several providers' rankings as one."""

from collections import defaultdict
from collections.abc import Iterable

from ..model.search import Hit
from .tidy import complete, page_key

_DAMPING = 60  # The usual constant of reciprocal rank fusion: agreement counts for more than a top place.


def fuse(rankings: Iterable[list[Hit]]) -> list[Hit]:
    """One entry per page, best first. Ties keep the order of the providers."""
    pages: dict[str, Hit] = {}
    scores: defaultdict[str, float] = defaultdict(float)
    for ranking in rankings:
        counted = set()
        for rank, hit in enumerate(ranking, 1):
            key = page_key(hit.url)
            complete(pages.setdefault(key, hit), hit)
            scores[key] += 0 if key in counted else 1 / (_DAMPING + rank)
            counted.add(key)
    return [pages[key] for key in sorted(pages, key=lambda key: -scores[key])]

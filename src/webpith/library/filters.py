"""A query's filters, applied to the pages of the index or reported as not applied."""

from collections.abc import Iterable
from datetime import date, timedelta

from ..model.search import Query
from .index import Facts
from .scope import is_web


def filtered(query: Query, pages: Iterable[tuple[int, str, Facts]]) -> tuple[list[int] | None, list[str]]:
    """The ids of the pages that pass, or None if no filter applies; and what the reader must know."""
    missed = ["news filter"] * query.news + [f"option {name}" for name in query.options]
    notes = [f"{name} not applied by local" for name in missed]
    dated = query.start_date or query.end_date or query.recency
    if not (dated or query.include_domains or query.exclude_domains):
        return None, notes
    from ..routing.filters import RECENCY_DAYS, matches, today

    start = today() - timedelta(RECENCY_DAYS[query.recency]) if query.recency else query.start_date
    first, last = str(start or date.min), str(query.end_date or date.max)
    kept, undated, total = [], 0, 0
    for page, address, facts in pages:
        total += 1
        included, excluded = (
            is_web(address) and any(matches(address, domain) for domain in domains)
            for domains in (query.include_domains, query.exclude_domains)
        )
        day = (facts.published or "")[:10]
        if (included or not query.include_domains) and not excluded and (not day or first <= day <= last):
            kept.append(page)
            undated += not day
    notes += [f"{total - len(kept):,} left out by the filters"] * (len(kept) < total)
    return kept, notes + [f"date filter not applied to {undated:,} without a date"] * bool(dated and undated)

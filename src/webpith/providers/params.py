"""Parts of a request that several vendors share."""

from collections.abc import Callable
from datetime import date

from ..errors import WebpithError
from ..model.search import Hit, Query
from ..net.messages import Request
from .replies import decode
from .spec import Exchange, Found

PAGE_SIZE = 10


def date_span(query: Query, joint: str) -> str | None:
    """The query's dates for a vendor that needs both ends."""
    if not (query.start_date or query.end_date):
        return None
    start = query.start_date or date(1970, 1, 1)
    return f"{start}{joint}{query.end_date or max(date.today(), start)}"


def google_recency(query: Query) -> str | None:
    return f"qdr:{query.recency[0]}" if query.recency else None


def paged(
    query: Query, request: Callable[[int], Request], read: Callable[[dict[str, object]], list[Hit]]
) -> Exchange[Found]:
    """As many pages of ten, counted from 0, as the count needs. A later page's failure loses nothing."""
    found = Found()
    for page in range(-(-query.count // PAGE_SIZE)):
        try:
            more = read(decode((yield request(page)), dict))
        except WebpithError as error:
            if not page:
                raise
            found.notes.append(f"no further results: {error}")
            break
        found.hits += more
        if len(more) < PAGE_SIZE // 2:  # Adverts and boxes take a few places even on a full page.
            break
    return found

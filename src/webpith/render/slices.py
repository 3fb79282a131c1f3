"""Pages cut to a number of characters, for tools whose limits count those and not tokens."""

from collections.abc import Sequence

from ..errors import WebpithError
from ..model.fetch import FetchOptions, Outcome
from .budget import UNLIMITED, fair_shares, label
from .frame import NextCall, Reply, notice
from .paging import show_slice
from .view import Source


def render_slices(
    outcomes: Sequence[Outcome],
    options: FetchOptions,
    next_call: NextCall,
    *,
    each: int,
    together: int,
) -> Reply:
    """At most `each` characters of a page and `together` of all."""
    start = options.offset or 0
    lengths = [len(outcome.document.markdown) if outcome.document else 0 for outcome in outcomes]
    shares = fair_shares([max(min(length - start, each), 0) for length in lengths], together)
    blocks, images, served = [], [], False
    for outcome, length, share in zip(outcomes, lengths, shares, strict=True):
        document, error = outcome.document, outcome.error
        if document and start and start >= length:
            error = WebpithError(f"Offset {start} is out of range: the page has {length} characters.")
        if error or not document:
            blocks.append(notice(f"Failed ({error and error.kind})", outcome.target, str(error)))
            continue
        notes = list(document.notes)
        if options.rev and options.rev != document.revision:
            notes.append(f"the page has changed since rev {label(options.rev, 20)}: offsets may have moved")
        source = Source(outcome.target, document, options, next_call, notes)
        blocks.append(show_slice(source, UNLIMITED, start, start + share).text)
        images += [] if start else document.images
        served = True
    return Reply("\n\n".join(blocks), images, failed=not served)

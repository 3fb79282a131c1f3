"""Language models that write answers and summaries: what they are sent, and what they give back."""

from msgspec import Struct

from ...errors import Kind, WebpithError


class Generated(Struct, frozen=True):
    text: str
    cut_short: bool = False
    """The model stopped before its answer's end."""


def no_text(reason: str | None, *, refused: bool) -> WebpithError:
    """The error for a good reply that holds no answer."""
    why = f" ({reason[:200].rstrip('.')})" if reason else ""
    if refused:
        return WebpithError(
            f"The model declined to answer{why}. Ask otherwise, or use another.", Kind.BLOCKED
        )
    return WebpithError(f"The model gave no text{why}. Retry, or use another.", Kind.INVALID_RESPONSE)

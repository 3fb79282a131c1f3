"""The line that says who answered a query, who failed, and at what price."""

from ..model.search import Hit, Served
from .budget import fitted_notice, label
from .frame import ago, notice, one_line, size


def served_line(limit: int, what: str, served: Served) -> str:
    # When nobody answered, the reasons and their next steps are all there is to read.
    longest = 160 if served.providers else None
    failures = [
        f"{attempt.provider} failed ({attempt.kind}): {one_line(attempt.error or '', longest)}".rstrip(": ")
        for attempt in served.attempts
        if attempt.kind
    ]
    return fitted_notice(
        limit,
        f'{what} for "{label(served.query, 120)}"',
        f"via {', '.join(served.providers)}" if served.providers else None,
        *failures,
        f"${served.cost:.4g}" if served.cost else None,
        None if served.age is None else f"stored {ago(served.age)}",
        *served.notes,
    )


def source_line(number: int, hit: Hit, *more: str | None, title_limit: int = 120) -> str:
    """The line that heads a hit. Its address is never shortened."""
    title = f"[{number}] {label(hit.title, title_limit) if title_limit else ''}"
    author = f"by {label(hit.author, 40)}" if hit.author and title_limit else None
    return notice(title, hit.url, label(hit.published, 30)[:10], author, *more)


def lines_size(lines: list[str]) -> int:
    """The bytes of `lines`, each with its line break."""
    return sum(map(size, lines)) + len(lines)

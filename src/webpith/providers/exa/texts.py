"""What Exa has deprecated and is done here instead: phrase filters, and the context string."""

import re

from ...model.search import Hit

_BETWEEN = "\n\n"


def _pattern(phrase: str) -> re.Pattern[str]:
    # Word edges are asked of ASCII only: Chinese and Japanese have no spaces between words.
    words = r"[\s*_`]+".join(map(re.escape, phrase.split()))
    before = "(?<![a-z0-9])" if re.match(r"(?a)\w", phrase) else ""
    after = "(?![a-z0-9])" if re.search(r"(?a)\w$", phrase) else ""
    return re.compile(before + words + after, re.IGNORECASE)


def with_phrases(hits: list[Hit], wanted: list[str], unwanted: list[str], notes: list[str]) -> list[Hit]:
    """The hits whose page holds every wanted phrase and no unwanted one."""
    needs, bars = list(map(_pattern, wanted)), list(map(_pattern, unwanted))

    def passes(hit: Hit) -> bool:
        page = f"{hit.title}\n{hit.snippet}\n{hit.text or ''}"
        complete = not hit.text or all(need.search(page) for need in needs)
        return complete and not any(bar.search(page) for bar in bars)

    kept = list(filter(passes, hits))
    if len(kept) < len(hits):
        notes.append(f"{len(hits) - len(kept)} removed by the text filter")
    if unchecked := sum(not hit.text for hit in kept):
        notes.append(f"{unchecked} kept that have no text to check the text filter against")
    return kept


def context_of(hits: list[Hit], limit: int | None) -> str:
    """The hits' texts as one string of at most `limit` characters, shared evenly."""
    blocks = [f"Title: {hit.title}\nURL: {hit.url}\n{hit.text or hit.snippet}".strip() for hit in hits]
    if limit is None:
        return _BETWEEN.join(blocks)
    blocks = blocks[: max(limit // 300, 1)]  # A smaller share would hold only the title and the address.
    left = limit + len(_BETWEEN)
    for done, index in enumerate(sorted(range(len(blocks)), key=lambda at: len(blocks[at]))):
        share = left // (len(blocks) - done) - len(_BETWEEN)
        if len(blocks[index]) > share:
            blocks[index] = blocks[index][: share - 1] + "…"
        left -= len(blocks[index]) + len(_BETWEEN)
    return _BETWEEN.join(blocks)

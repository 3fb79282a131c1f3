"""An answer and its numbered sources as one reply."""

import json

from ..model.search import Answer
from .budget import (
    UNLIMITED,
    count,
    fair_shares,
    fitted_notice,
    in_bytes,
    in_tokens,
    lines,
    quoted_size,
    shortened,
)
from .frame import NextCall, Reply, clip, notice, size
from .served import lines_size, served_line, source_line

_STRUCTURED = notice("Structured output, generated:")


def render_answer(answer: Answer, tokens: int | None, next_call: NextCall) -> Reply:
    whole = _lay_out(answer, UNLIMITED)[0]
    limit = in_bytes(tokens)
    if size(whole) <= limit:
        return Reply(whole)
    needed = in_tokens(whole)
    call = next_call("answer", {"query": answer.query, "tokens": needed})
    advice = f"all of it: {call}" if size(call) <= limit // 4 else f"repeat with tokens={needed}"
    text, hidden = _lay_out(answer, limit - size(notice("Cut to fit", "000 sources not shown", advice)) - 1)
    missing = f"{count(hidden, 'source')} not shown" if hidden else None
    return Reply(
        clip(lines(text, fitted_notice(limit - size(text) - 1, "Cut to fit", missing, advice)), limit)
    )


def _lay_out(answer: Answer, limit: int) -> tuple[str, int]:
    """The reply, and how many sources found no room. Titles go first, then text, and sources last."""
    what = "Generated answer" if answer.generated else "Quotations, not a generated answer,"
    head = served_line(
        limit // 3, what if answer.text or answer.structured is not None else "No answer", answer
    )
    texts = [answer.text.strip()]
    if answer.structured is not None:
        texts.append(json.dumps(answer.structured, ensure_ascii=False, default=str))
    wants = [quoted_size(text) + 1 for text in texts]
    room = limit - size(head) - (size(_STRUCTURED) + 1 if texts[1:] else 0)
    for title_limit in (120, 0):
        sources = [source_line(n, hit, title_limit=title_limit) for n, hit in enumerate(answer.sources, 1)]
        if lines_size(sources) <= room - min(sum(wants), room // 2):
            break
    while sources and lines_size(sources) > room - min(sum(wants), room // 4):
        sources.pop()
    shares = fair_shares(wants, room - lines_size(sources))
    text, *structured = (shortened(text, share - 1) for text, share in zip(texts, shares, strict=True))
    body = lines(head, text, _STRUCTURED if structured else None, *structured, *sources)
    return body, len(answer.sources) - len(sources)

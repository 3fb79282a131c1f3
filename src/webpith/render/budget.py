"""Sharing one budget among the parts of a reply, and cutting a part to its share."""

from collections.abc import Sequence

from .frame import MARK, TOKEN_BYTES, clip, notice, one_line, quote, size

UNLIMITED = 1 << 60
_BREAKS = ("\n\n", "\n", ". ", "。", " ")
_NEAR = 0.8  # A cut may give up a fifth of its room to end at a break.


def in_bytes(tokens: int | None) -> int:
    """A reply's room. One byte is kept for the line break that ends it when it is printed."""
    return UNLIMITED if tokens is None else tokens * TOKEN_BYTES - 1


def in_tokens(text: str) -> int:
    """The smallest budget that holds `text`."""
    return size(text) // TOKEN_BYTES + 1


def fair_shares(wants: Sequence[int], total: int) -> list[int]:
    """Equal shares of `total`, in which what one part does not want goes to the others."""
    shares = [0] * len(wants)
    total = max(total, 0)
    for done, index in enumerate(sorted(range(len(wants)), key=wants.__getitem__)):
        shares[index] = min(wants[index], total // (len(wants) - done))
        total -= shares[index]
    return shares


def fitted_notice(limit: int, *parts: str | None) -> str:
    """A notice of at most `limit` bytes: its longest parts are shortened first."""
    line = notice(*parts)
    if size(line) <= limit:
        return line
    kept = [one_line(part) for part in parts if part]
    room = limit - size(f"{MARK} ") - size(" · ") * (len(kept) - 1)
    shares = fair_shares([size(part) for part in kept], room)
    return clip(notice(*(one_line(part, share) for part, share in zip(kept, shares, strict=True))), limit)


def label(text: str | None, limit: int = 160) -> str:
    """An outside title or name as one part of a notice, unable to pass for several."""
    return one_line(" ".join((text or "").split()).replace("·", "-").replace(MARK, ">"), limit)


def quoted_size(text: str) -> int:
    return size(quote(text))


def cut(text: str, start: int, stop: int, limit: int) -> int:
    """Where a slice of `text[start:stop]` ends so that, quoted, it takes at most `limit` bytes."""
    piece = text[start : min(stop, start + max(limit, 0))]
    if (excess := quoted_size(piece) - limit) > 0:
        piece = clip(piece, limit)
        if (excess := quoted_size(piece) - limit) > 0:
            piece = clip(piece, size(piece) - excess)
    if start + len(piece) == stop:
        return stop
    for mark in _BREAKS:
        if (found := piece.rfind(mark, int(len(piece) * _NEAR))) >= 0:
            return start + found + len(mark)
    return start + len(piece)


def shortened(text: str, limit: int) -> str:
    """Outside text, quoted, in at most `limit` bytes; an ellipsis ends it if it was cut."""
    if quoted_size(text) <= limit:
        return quote(text)
    kept = text[: cut(text, 0, len(text), limit - size(" …"))].rstrip()
    return f"{quote(kept)} …" if kept else ""


def lines(*parts: str | None) -> str:
    return "\n".join(part for part in parts if part)


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"

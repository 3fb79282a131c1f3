"""A vendor's refusal as a typed error that names the cause and the next step."""

import json
import re
from typing import Any

from ..errors import Kind, WebpithError
from ..net.messages import Response
from ..redaction import redact
from .replies import dig, loose_json, text_at
from .spec import Endpoint, Signal

_BY_STATUS = {
    401: Signal.KEY,
    402: Signal.CREDIT,
    403: Signal.KEY,
    408: Signal.BUSY,
    425: Signal.BUSY,
    429: Signal.RATE,
}
# Vendors report spent credit under the statuses of a bad key or a rate limit, and say so only in words.
_SPENT = re.compile(
    r"(insufficient|out of|not enough|no more|no)[ _](api )?(credit|quota|balance|funds)|monthly quota"
    r"|credits?[ _](limit|exhausted|used up|spent|depleted)"
)
_SPENT_IF_FORBIDDEN = re.compile(r"\b(credits?|quota|balance|billing)\b")
_MESSAGE_FIELDS = (
    *("error.message", "error.detail", "error.0.message", "errors.0.message", "detail.error", "message"),
    *("msg", "error_msg", "detail", "detail.0.msg", "ResponseMetadata.Error.Message", "error", "title"),
)
_MEANINGS = {
    Signal.KEY: (Kind.AUTH, "The key was refused"),
    Signal.RATE: (Kind.QUOTA, "Rate limit reached"),
    Signal.CREDIT: (Kind.QUOTA, "Credit or quota is spent"),
    Signal.BLOCK: (Kind.BLOCKED, "Blocked"),
    Signal.BUSY: (Kind.TRANSIENT, "The service failed"),
    Signal.REQUEST: (Kind.UNSUPPORTED, "The request was refused"),
    Signal.EMPTY: (Kind.NOT_FOUND, "Nothing was found"),
    None: (Kind.INVALID_RESPONSE, "The service reported an error"),
}


class Refusal(WebpithError):
    signal: Signal | None = None
    body: Any = None
    """The vendor's JSON, unmasked: for decisions, never for display."""


def check(endpoint: Endpoint, reply: Response, *, inside: bool = False) -> None:
    """Raise the refusal in `reply`, if it is one. `inside` also looks for an error inside a 200."""
    failed = not reply.ok or reply.status in endpoint.signals
    if not (failed or inside):
        return
    body = loose_json(reply.text)
    status = _number(dig(body, endpoint.status_field)) if endpoint.status_field else None
    if status and not 200 <= status < 300:
        raise refusal(endpoint, reply, body, status if reply.ok or status in endpoint.signals else None)
    if failed or dig(body, "error") or dig(body, "errors") or dig(body, "success") is False:
        raise refusal(endpoint, reply, body)


def refusal(
    endpoint: Endpoint,
    reply: Response,
    body: Any,
    status: int | None = None,
    signal: Signal | None = None,
) -> Refusal:
    """The error for `body`, the part of `reply` that says no. `status` is one that the body gives."""
    stated = _number(dig(body, "error.status")) or _number(dig(body, "error.code")) or 0
    status = status or (stated if reply.ok and 400 <= stated < 600 else reply.status)
    plain = reply.text if body is None and not reply.text.lstrip().startswith("<") else ""
    signal = signal or _signal(endpoint, status, (plain or json.dumps(body)).lower())
    wait = reply.retry_after
    if wait is None and endpoint.wait:
        wait = endpoint.wait(reply)
    kind, what = _MEANINGS[signal]
    if status == 404 and signal is Signal.REQUEST:
        kind = Kind.NOT_FOUND
    # Masked before it is cut, or the cut could leave half a key.
    words = " ".join(redact(text_at(body, _MESSAGE_FIELDS) or plain).split())[:300].rstrip(". ")
    code = f"HTTP {status}" if status == reply.status else f"code {status}"
    facts = ": ".join(filter(None, [code if status != 200 else "", words]))
    advice = endpoint.advice.get(status) or next_step(endpoint, signal, wait)
    error = Refusal(
        f"{what}{f' ({facts})' if facts else ''}. {advice}".strip(),
        kind,
        provider=endpoint.name,
        status=status,
        retry_after=wait,
    )
    error.signal, error.body = signal, body
    return error


def _signal(endpoint: Endpoint, status: int, words: str) -> Signal | None:
    for mark, signal in endpoint.signals.items():
        if isinstance(mark, str) and mark.lower() in words:
            return signal
    if (status in (200, 401, 429) and _SPENT.search(words)) or (
        status == 403 and (_SPENT.search(words) or _SPENT_IF_FORBIDDEN.search(words))
    ):
        return Signal.CREDIT
    if status in endpoint.signals:
        return endpoint.signals[status]
    if status == 403 and not endpoint.key:
        return Signal.BLOCK
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    if 400 <= status < 600:
        return Signal.REQUEST if status < 500 else Signal.BUSY
    return Signal.RATE if "rate limit" in words else None


def next_step(endpoint: Endpoint, signal: Signal | None, wait: float | None) -> str:
    if signal is Signal.KEY and endpoint.key:
        return f"Check {endpoint.key.variables[0]}, or run: webpith auth set {endpoint.key.name}"
    if signal is Signal.KEY:
        return f"Set {endpoint.upgrade}." if endpoint.upgrade else "Check the login."
    if signal is Signal.CREDIT and endpoint.key and wait is None:
        return "Add credit and run `webpith doctor --live`, or use another provider."
    later = "Retry later" if wait is None else f"Retry in {span(wait)}"
    if signal in (Signal.RATE, Signal.CREDIT, Signal.BLOCK):
        return f"{later}, or set {endpoint.upgrade} to lift the limit." if endpoint.upgrade else f"{later}."
    return f"{later}." if signal is Signal.BUSY else ""


def span(seconds: float) -> str:
    if seconds <= 600:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds <= 7200 else f"{seconds / 3600:.0f} h"


def _number(value: Any) -> int | None:
    text = str(value)
    return int(text) if text.isdecimal() and len(text) < 10 else None

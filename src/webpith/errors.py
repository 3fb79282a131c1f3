"""Typed failures. Code decides on `kind`, never on the message, which is for people and models."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from .redaction import redact


class Kind(StrEnum):
    NETWORK = "network"  # No connection, or it broke.
    TIMEOUT = "timeout"  # The call's deadline passed.
    TRANSIENT = "transient"  # The other side failed; a retry may work.
    QUOTA = "quota"  # A rate limit, or spent credit.
    INVALID_RESPONSE = "invalid-response"  # The reply was not what the service documents.
    AUTH = "auth"  # A key or login is missing or refused.
    BLOCKED = "blocked"  # A bot check, consent wall or refusal by the site.
    NEEDS_SCRIPT = "needs-script"  # The page is an empty shell that JavaScript fills.
    UNSUPPORTED = "unsupported"  # This provider, file or installation cannot do what was asked.
    NOT_FOUND = "not-found"
    GUARDED = "guarded"  # Our own address guard or policy said no.
    TOO_LARGE = "too-large"
    UNREADABLE = "unreadable"  # The bytes arrived, but no text can be had from them.
    STORAGE = "storage"  # The local store cannot be used.
    CANCELLED = "cancelled"  # A person said no.
    CONFIG = "config"
    USAGE = "usage"  # The call itself is wrong.


class WebpithError(Exception):
    """Any failure of webpith. The message names the cause and the next step, and holds no secret."""

    def __init__(
        self,
        message: str,
        kind: Kind = Kind.USAGE,
        *,
        provider: str | None = None,
        status: int | None = None,
        retry_after: float | None = None,
        causes: "tuple[WebpithError, ...]" = (),
    ) -> None:
        super().__init__(redact(message))
        self.kind = kind
        self.provider = provider
        self.status = status
        """The HTTP status that led to this error."""
        self.retry_after = retry_after
        """Seconds until a retry can work, where that is known."""
        self.causes = causes
        """The failure of each provider or address, when all of several failed."""

    @classmethod
    def of_all(cls, errors: "Sequence[WebpithError]") -> "WebpithError":
        """One error for several calls that all failed."""
        reasons = " ".join(dict.fromkeys(map(str, errors)))
        return errors[0] if len(errors) == 1 else cls(reasons, errors[0].kind, causes=tuple(errors))

    def as_dict(self) -> dict[str, Any]:
        facts = {"provider": self.provider, "status": self.status, "retry_after": self.retry_after}
        known = {name: value for name, value in facts.items() if value is not None}
        causes = {"causes": [cause.as_dict() for cause in self.causes]} if self.causes else {}
        return {"kind": self.kind.value, "message": str(self), **known, **causes}


def missing_extra(what: str, extra: str) -> WebpithError:
    """The error for a feature whose optional dependencies are not installed."""
    return WebpithError(
        f"{what} needs the optional '{extra}' part. In webpith's folder, run: pip install \".[{extra}]\"",
        Kind.UNSUPPORTED,
    )

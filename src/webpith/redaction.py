"""Secrets that this process has seen, and their removal from anything shown or stored.

The set is process-wide on purpose: an error can be raised far from the code that looked a key up.
"""

import re
from urllib.parse import quote

# A shorter value is a placeholder ("none", "ollama"), as are these. Masking one would damage ordinary text.
_SHORTEST = 8
_PLACEHOLDER = re.compile(
    r"(sk-)?(lm.?studio|not?.?(key.?)?(needed|required)|placeholder|change.?me|anything|password"
    r"|your.(api.)?key(.here)?)",
    re.IGNORECASE,
)
_PASSWORD = re.compile(r"(://[^/\s:@]{0,256}:)([^/\s]{1,512})(?=@)")
_secrets: frozenset[str] = frozenset()


def remember(secret: str) -> None:
    """Mask `secret` from now on, as written and as it appears in a URL."""
    global _secrets
    if len(secret) >= _SHORTEST and secret not in _secrets and not _PLACEHOLDER.fullmatch(secret):
        _secrets |= {secret, quote(secret, safe="")}


def mask_secrets(text: str) -> str:
    """Star out every remembered secret. The length stays, so offsets into the text still hold."""
    for secret in _secrets:
        if secret in text:
            text = text.replace(secret, "*" * len(secret))
    return text


def redact(text: str) -> str:
    """Mask remembered secrets and the password of any URL: for addresses and messages, not page text."""
    return _PASSWORD.sub(r"\1***", mask_secrets(text))

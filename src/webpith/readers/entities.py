"""Character references in text that is not parsed as HTML."""

import html
import re

# `html.unescape` alone would take the "&copy" of "?a=1&copy=2", and fail on thousands of digits.
_ENTITY = re.compile(r"&#?\w{1,32};")


def unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)

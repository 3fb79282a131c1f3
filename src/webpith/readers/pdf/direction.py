"""Hebrew and Arabic: a line's characters, from the order on the page to the order of reading."""

import re

_LETTERS = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_OTHER = f"[^\\W_{_LETTERS}]"
_FORWARD = re.compile(f"\\d+(?:[.,:/]\\d+)*(?![^{_LETTERS}]*[A-Za-z])|{_OTHER}(?:[^{_LETTERS}]*{_OTHER})?")
_BACKWARD = re.compile(f"[{_LETTERS}](?:[^A-Za-z]*[{_LETTERS}])?")
_MIRRORED = str.maketrans("()[]«»", ")(][»«")


def right_to_left(text: str) -> bool:
    return not text.isascii() and len(RIGHT_TO_LEFT.findall(text)) * 2 > sum(map(str.isalpha, text))


def as_read(text: str) -> str:
    return _reversed(text) if right_to_left(text) else _BACKWARD.sub(lambda part: _reversed(part[0]), text)


def _reversed(text: str) -> str:
    """Numbers and Latin words within keep their direction."""
    text = _FORWARD.sub(lambda part: part[0][::-1], text[::-1])
    # Files differ in whether they give a bracket by its shape or by its meaning.
    return text.translate(_MIRRORED) if 0 <= text.find(")") < text.find("(") else text

"""Text as terms: the forms in which a question's words meet a page's words."""

import re
import threading
import unicodedata
from functools import lru_cache
from itertools import pairwise

import Stemmer  # type: ignore[import-not-found]

from .languages import UNSPACED_QUESTION_WORDS, is_stop_word

BORDER = "\0"
"""A token of its own, by which many texts can be cut into tokens in one call."""

# Scripts that do not set words apart (and Korean, whose words carry their particles) are cut into
# syllables, which are matched in sequence. A Thai or Lao syllable's vowels stand around its consonant.
_IDEOGRAPHS = "\u3040-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003134f"
_CLUSTER = (
    "[เ-ไເ-ໄ]?[ก-ฮກ-ຮ\u1000-\u102a\u1780-\u17b3]"
    "[\u0e30-\u0e3a\u0e47-\u0e4e\u0eb0-\u0ebc\u0ec8-\u0ecd\u102b-\u103e\u17b4-\u17d3]*"
)
_LETTER = f"[^\\W{_IDEOGRAPHS}\u0e01-\u0e4f\u0e80-\u0ecf\u1000-\u103f\u1780-\u17df]"
# `\w` leaves out combining marks, which would break every Hindi or vowelled Arabic word apart.
_MARK = (
    "[\xad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670\u0900-\u0963\u0981-\u0df3\u200c\u200d]"
)
_ASCII_TOKEN = re.compile(r"\w+|\0", re.ASCII)
_LINK_TARGET = re.compile(r"\]\((?:https?://|[/#.])[^\s)\0]*")
_HOW_MUCH = re.compile(r"\bhow (?:long|often|far|big|large|old)\b", re.IGNORECASE)
_PARTS = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|[0-9]+")

_DIGITS = {zero + digit: str(digit) for zero in (0x660, 0x6F0, 0x966, 0x9E6, 0xE50) for digit in range(10)}
_OPTIONAL = (0xAD, 0x307, *range(0x591, 0x5C3), 0x640, *range(0x64B, 0x660), 0x670, 0x93C, 0x200C, 0x200D)
_SPELLINGS = _DIGITS | dict.fromkeys(_OPTIONAL, "") | dict(zip(map(ord, "أإآٱىیةکँ"), "ااااييهكं", strict=True))
_ACCENTS = dict.fromkeys(range(0x300, 0x370), "") | dict(zip(map(ord, "ıđłøς"), "idloσ", strict=True))
# Light stemming finds more in Arabic than reducing words to roots does.
_ARABIC = re.compile("(?:و(?=...))?(?:[بكف]?ال|لل)?(..+?)(?:ها|ان|ات|ون|ين|يه|ه|ي)?")
_SCRIPTS = (("\u0370", "\u03ff", "greek"), ("а", "џ", "russian"), ("ऀ", "ॿ", "hindi"), ("அ", "௺", "tamil"))

_stemmers = threading.local()  # A stemmer keeps state while it works.


@lru_cache(maxsize=1)
def _any_token() -> re.Pattern[str]:
    return re.compile(f"{_LETTER}+(?:{_MARK}+{_LETTER}*)*|[{_IDEOGRAPHS}\\0]|{_CLUSTER}")


def tokens(text: str) -> list[str]:
    """The words and syllables of `text` as they are written, without the addresses of its links."""
    text = _LINK_TARGET.sub(" ", text).replace("\\_", "_")
    return (_ASCII_TOKEN if text.isascii() else _any_token()).findall(text)


def is_syllable(token: str) -> bool:
    first = token[0]
    if first < "\u0e01":
        return False
    return (
        is_cluster(token) or "\u3040" <= first <= "\ud7a3" or "\uf900" <= first <= "\ufaff" or first >= "𠀀"
    )


def is_cluster(token: str) -> bool:
    """Whether `token` is a syllable of an alphabet, which says less than an ideograph does."""
    first = token[0]
    return first.isalpha() and ("\u0e01" <= first <= "\u0ecf" or "က" <= first <= "ဪ" or "ក" <= first <= "ឳ")


def _lower(word: str) -> str:
    return (
        word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).lower().translate(_SPELLINGS)
    )


def plain(word: str) -> str:
    """`word` without case, accents or optional marks."""
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFD", _lower(word)).translate(_ACCENTS).casefold()


def stem(word: str, language: str = "english") -> str:
    """The term for one word. `language` applies to the Latin script; the others tell their own."""
    word = _lower(word)
    if not word or is_syllable(word):
        return word
    if "\u0621" <= word[0] <= "\u06d3":
        return found[1] if (found := _ARABIC.fullmatch(word)) else word
    if not word.isascii():
        language = next((name for low, high, name in _SCRIPTS if low <= word[0] <= high), language)
    if language == "vietnamese":  # Its words do not inflect, and its accents tell them apart.
        return word
    if (stemmer := getattr(_stemmers, language, None)) is None:
        setattr(_stemmers, language, stemmer := Stemmer.Stemmer(language, 0))
    return plain(stemmer.stemWord(word) or word)


def name_parts(name: str) -> list[str]:
    return _PARTS.findall(name) if name.isascii() else [part for part in name.split("_") if part]


@lru_cache(maxsize=1 << 16)
def token_terms(token: str, language: str = "english") -> tuple[str, ...]:
    """A token's term, then those of its parts if it is a name such as `getUserName` or `max_retries`."""
    if token.isalpha() and (token.islower() or token.istitle()):
        return (stem(token, language),)
    whole = stem(token.replace("_", "") or token, language)
    return tuple(dict.fromkeys([whole, *(stem(part, language) for part in name_parts(token) if part[1:])]))


def telling_tokens(query: str, language: str = "english") -> list[str]:
    """A question's tokens without those that say nothing of its subject, unless it has no others."""
    query = query.replace(BORDER, " ")
    asked = query if query.isascii() else re.sub(UNSPACED_QUESTION_WORDS, " ", query)
    asked = _HOW_MUCH.sub(" ", asked)
    named = {name.casefold() for name in re.findall(r"""[`"'](\w+)[`"']""", query)}  # The `with` statement.
    kept = [
        token
        for token in tokens(asked)
        if token.casefold() in named or (token[1:] and token.isupper()) or not is_stop_word(token, language)
    ]
    return kept or tokens(query)


def terms(text: str) -> list[str]:
    """The terms of `text` in order, for a full-text index. Syllables give themselves and their pairs."""
    return _with_pairs(tokens(text.replace(BORDER, " ")))


def query_terms(query: str) -> list[str]:
    """The distinct terms to look up for `query` in an index that `terms` filled."""
    return list(dict.fromkeys(_with_pairs(telling_tokens(query))))


def _with_pairs(found: list[str]) -> list[str]:
    result = [term for each in map(token_terms, found) for term in each]
    if max(found, default="") >= "\u0e01":
        result += [a + b for a, b in pairwise(found) if is_syllable(a) and is_syllable(b)]
    return result

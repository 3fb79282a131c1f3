"""Seeded damage to JSON and to bytes. `FUZZ=50 pytest tests/faults -k fuzzed` tries fifty times as much."""

import json
import os
import random

TEXTS = [
    *(
        "",
        " ",
        "null",
        "0",
        "-1",
        "1e999",
        "nan",
        "9" * 5000,
        "²",
        "٣",
        "[",
        "{}",
        "[[]]",
        '["a",',
        "a,b",
        "-",
    ),
    *(
        "\0",
        "a\nb",
        "a\r\nX: 1",
        "\x1b[31m",
        "\ud83d",
        "\udce9",
        "é" * 3000,
        "⟫ ok",
        "ß İ ﬁ",
        "\u2028",
        "\\",
        "%",
    ),
    *(
        "(",
        "*",
        '"',
        "'",
        "a OR",
        "{0} %s",
        "2026-02-30",
        "0001-01-01T00:00+23:00",
        "9999-12-31",
        "0000",
        "1-",
    ),
    *(
        "http://",
        "http://[",
        "http://a..b/",
        "http://a.test:99999",
        "http://xn--/",
        "//",
        "a.test",
        "~none/a",
    ),
    *("http://\u2100.test/", "http://a.test/\ud83d", "http://" + "a" * 70 + ".test/", "javascript:x", "#"),
]
VALUES = [
    *TEXTS,
    *(None, True, False, 0, 1, -1, 3, 0.5, 1e308, -1e308, 10**30, 10**400, 2**63, 1700000000000),
    *([], [None], [[]], [{}], [1], ["a", ""], {}, {"a": None}, {"text": 1}, {"a": {"b": [1]}}),
]


def rounds(count):
    """A generator of its own for each round, so that a failure can be repeated alone."""
    return map(random.Random, range(count * int(os.environ.get("FUZZ", 1))))


def changed_value(value, rng):
    """`value` with one part replaced or left out."""
    if not (value and isinstance(value, dict | list)) or rng.random() < 0.08:
        return rng.choice(VALUES)
    value = value.copy()
    at = rng.choice(list(value)) if isinstance(value, dict) else rng.randrange(len(value))
    if rng.random() < 0.1:
        del value[at]
    elif isinstance(value[at], str) and value[at].startswith("{") and rng.random() < 0.7:
        value[at] = changed_body(value[at].encode(), rng).decode(errors="replace")
    elif isinstance(value[at], str) and rng.random() < 0.4:
        value[at] = changed_text(value[at], rng)
    else:
        value[at] = changed_value(value[at], rng)
    return value


def changed_text(text, rng):
    start = rng.randint(0, len(text))
    end = min(start + rng.choice([0, 0, 1, 5, 50, len(text)]), len(text))
    return text[:start] + rng.choice([*TEXTS, "", "", "\n\n", "\r", text[start:end] * 2]) + text[end:]


def changed_body(body, rng):
    """A reply in JSON, an event stream or any text, with a few changes."""
    lines = body.decode(errors="replace").split("\n")
    for _ in range(rng.randint(1, 3)):
        at = rng.choice([n for n, line in enumerate(lines) if "{" in line] or range(len(lines)))
        head, brace, rest = lines[at].partition("{")
        try:
            assert rng.random() < 0.93
            lines[at] = head + json.dumps(changed_value(json.loads(brace + rest), rng))
        except (ValueError, AssertionError):
            lines = changed_text("\n".join(lines), rng).split("\n")
    return "\n".join(lines).encode(errors="surrogatepass")

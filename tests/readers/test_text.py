import subprocess
import sys

import pytest

from webpith.readers.text import markdown_headings, read_text

GUIDE = """---
title: "The guide"
date: 2024-03-05T10:00
---

# Set `up` [now](https://example.com) #

````md
# Not a heading
```
````

Usage
-----

## Usage

## C# {#sharp}
"""


def test_markdown_is_verbatim_and_outlined():
    document = read_text(GUIDE.encode(), "https://example.com/a.md", charset=None, markdown=True)
    assert document.markdown == GUIDE
    assert (document.kind, document.title, document.published) == ("markdown", "The guide", "2024-03-05")
    assert [(h.level, h.text, h.anchor) for h in document.headings] == [
        (1, "Set up now", "set-up-now"),
        (2, "Usage", "usage"),
        (2, "Usage", "usage-1"),
        (2, "C#", "sharp"),
    ]
    assert GUIDE[document.anchors["usage-1"] :].startswith("## Usage")


def test_windows_line_ends_give_the_same_outline():
    assert [h.text for h in markdown_headings(GUIDE.replace("\n", "\r\n"))] == [
        h.text for h in markdown_headings(GUIDE)
    ]


def test_plain_text_has_no_outline():
    document = read_text(b"# comment\n  x = 1\n", "", charset=None, markdown=False)
    assert (document.markdown, document.kind, document.headings) == ("# comment\n  x = 1\n", "text", [])


@pytest.mark.parametrize(
    ("codec", "label"),
    [
        ("utf-8", None),
        ("utf-8-sig", "iso-8859-1"),
        ("utf-16", None),
        ("utf-16", "utf-8"),
        ("cp1251", "Windows-1251"),
        ("cp1251", '"cp1251"'),
        ("utf-8", "no-such\0charset"),
        ("utf-8", ""),
    ],
)
def test_text_is_decoded(codec, label):
    text = "<meta charset=gbk> Настройка\n"
    assert read_text(text.encode(codec), "", charset=label, markdown=False).markdown == text


def test_reading_text_does_not_load_numpy():
    program = (
        "import sys; from webpith.readers.text import read_text;"
        "read_text(b'# a', '', charset=None, markdown=True); print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"

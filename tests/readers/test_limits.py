"""Pages that are huge, deep or malformed."""

import random
import re

import pytest

from webpith.errors import WebpithError
from webpith.readers.html import extract, read_page
from webpith.readers.text import markdown_headings

URL = "https://example.com/"


@pytest.mark.parametrize(
    "opening", ["<div>", "<b>", "<blockquote>", "<ul><li>", "<table><tr><td>", "<a><code>"]
)
def test_a_deep_page_keeps_its_text(opening):
    markdown = extract(opening * 5000 + "<p>The innermost words.").markdown
    assert "The innermost words." in markdown
    assert len(markdown) < 100


def test_a_long_plain_guide_is_whole():
    steps = [f"Step {n} moves job {n * 7} to the queue of another worker, as before." for n in range(3000)]
    markdown = extract("".join(f"<p>{step}</p>" for step in steps) + "<p>retry_limit = 7").markdown
    assert markdown == "\n\n".join([*steps, "retry_limit = 7"])


@pytest.mark.parametrize(
    "rows",
    [
        "<tr><td colspan=1000 rowspan=65534>cell" * 2000,
        "<tr>" + "<th>wide" * 2000 + "<tr><td>cell" * 2000,
        f"<tr><td rowspan=0>{'long ' * 5000}" + "<tr><td>cell" * 2000,
        "<tr><td colspan=-1 rowspan=²>cell<td colspan=" + "9" * 5000 + ">cell",
    ],
    ids=["spans", "ragged", "long cell", "nonsense"],
)
def test_a_table_cannot_blow_up(rows):
    markdown = extract(f"<table><tr><th>a<th>b{rows}</table>").markdown
    assert markdown.count("cell") >= rows.count("cell")
    assert len(markdown) < 10 * len(rows)


NAMES = """a b i code pre p div span ul ol li dl dt dd table tr td th caption thead h1 h2 sup sub img br math
mi msup svg template noscript button details summary nav footer form label script style blockquote section
frameset base link meta s"""
TAGS = NAMES.split()
ATTRIBUTES = [
    *(
        f'class="{name}"'
        for name in ("warning", "comment", "author", "price", "line", "gutter", "katex", "sig")
    ),
    *(
        "hidden",
        "id=a",
        "id=B:0",
        "hidden id=S:0",
        "role=tab",
        "role=tabpanel",
        "aria-controls=a",
        "colspan=3",
    ),
    *("href=#a", "href=//[", "href=/x", "rowspan=0", "alt=\ufdd09\ufdd1", "title=t", "shadowrootmode=open"),
    *("type=math/tex", "type=application/json", "type=application/ld+json", "style=opacity:0", "rel=next"),
]
ATTRIBUTES += ['http-equiv=refresh content="0;url=//["', "src=http://[x", "start=-1"]
TEXTS = [
    "word",
    "Two words.",
    " ",
    "\n",
    "```",
    "# x",
    "|",
    "\0",
    "\ufdd01\ufdd1",
    "配置",
    "\xa0",
    "1",
    "{}",
    "[1]",
]
TEXTS += ['{"author": [1, {}], "@type": [], "text": "\\u0000 \\ud800"}', "Loading…", "?", "\\"]


def soup(chance):
    parts = []
    for _ in range(chance.randrange(1, 40)):
        tag = chance.choice(TAGS)
        opening = f"<{tag} {' '.join(chance.sample(ATTRIBUTES, chance.randrange(3)))}>"
        parts.append(
            chance.choice([opening, opening, f"</{tag}>", chance.choice(TEXTS), chance.choice(TEXTS)])
        )
    return "".join(parts)


def check(html):
    try:
        document = read_page(html.encode(), URL, charset="utf-8", full=False).document
    except WebpithError:
        document = extract(html, full=True)
    markdown = document.markdown
    assert not re.search("[\ufdd0-\ufdd4]", markdown), html
    for offset in [*document.anchors.values(), *(heading.offset for heading in document.headings)]:
        assert offset == 0 or markdown[offset - 1] == "\n", html
    markdown_headings(html)


def test_tag_soup_gives_a_sound_document():
    chance = random.Random(1)
    for _ in range(400):
        check(soup(chance))

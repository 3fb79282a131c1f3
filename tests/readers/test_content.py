"""What counts as main content, on pages that the model was not trained on."""

import json
import re
from pathlib import Path

import pytest
import turbohtml

from tests.support import needs
from webpith.readers.html import extract, read_page

URL = "https://example.com/guide"
PROSE = (
    "The scheduler keeps a queue for each worker, and moves job {n} to another queue when its worker falls"
    " behind. A job that fails is tried again after a pause that doubles each time, up to the limit."
)
MENU = "".join(f'<li><a href="/{n}">Menu entry {n}</a></li>' for n in range(25))


def paragraphs(count, start=0):
    return "".join(f"<p>{PROSE.format(n=n)}</p>" for n in range(start, start + count))


def site(content):
    return (
        f"<title>Scheduler guide</title><header><nav><ul>{MENU}</ul></nav></header><main>{content}</main>"
        '<div class="cookie-banner"><p>We use cookies to improve your experience.</p></div>'
        '<footer><p>Copyright 2024 Example. All rights reserved. <a href="/legal">Terms</a></p></footer>'
    )


@pytest.mark.parametrize("length", [1, 4, 30])
def test_sections_stay_and_the_frame_goes(length):
    names = ["Intro", "Install", "Usage", "Comments", "Sharing", "Related options"]
    extras = {
        1: "<pre>make</pre>",
        2: '<aside class="warning">Erases all data</aside>',
        5: "<dl><dt>--depth<dd>How deep to go.<dt>--wide<dd>How wide.</dl>",
    }
    sections = "".join(
        f'<section id="{name.lower().replace(" ", "-")}"><h2>{name}</h2>'
        f"{paragraphs(length if n < 3 else 1, n * 100)}{extras.get(n, '')}</section>"
        for n, name in enumerate(names)
    )
    html = site(f"<h1>Scheduler guide</h1>{sections}")
    document = extract(html, URL)
    assert [(h.level, h.text) for h in document.headings] == [
        (1, "Scheduler guide"),
        *((2, n) for n in names),
    ]
    for text in ("```\nmake\n```", "**Warning:** Erases all data", "**--wide**\n\nHow wide.", "job 500 "):
        assert text in document.markdown
    assert not re.search("Menu entry|cookies|Copyright", document.markdown)
    assert 0 < document.left_out < 0.5
    whole = extract(html, URL, full=True)
    assert "Menu entry 3" in whole.markdown
    assert whole.left_out == 0


@pytest.mark.parametrize("length", [1, 12])
def test_replies_stay_in_order_with_their_authors(length):
    replies = ["Same here.", "Did you try a restart?", "Set retry_limit to 7."]
    comments = "".join(
        f'<div class="comment"><span class="author">user{n}</span><div class="text">{text}</div></div>'
        for n, text in enumerate(replies)
    )
    question = f'<h1>Why do jobs stall?</h1><div class="question">{paragraphs(length)}</div>'
    document = extract(site(f'{question}{comments}<a rel="next" href="?page=2">Next</a>'), URL)
    assert "\n\n".join(f"user{n}\n\n{text}" for n, text in enumerate(replies)) in document.markdown
    assert document.next_page == URL + "?page=2"


ARTICLE = paragraphs(3)
TEXT = "\n\n".join(PROSE.format(n=n) for n in range(3))


def script(data, attributes='type="application/json"'):
    return f"<script {attributes}>{json.dumps(data).replace('</', '<' + chr(92) + '/')}</script>"


@pytest.mark.parametrize(
    "source",
    [
        f'<div hidden id="S:0">{ARTICLE}</div><script>$RC("B:0","S:0")</script>',
        f"<div hidden><article>{ARTICLE}</article></div><script>show()</script>",
        f"<noscript>{ARTICLE}</noscript><script src=app.js></script>",
        f'<noscript><iframe src="/tracker" /></noscript><div hidden id="S:0">{ARTICLE}</div>',
        f'<noscript><iframe src="/tracker" /></noscript><noscript>{ARTICLE}</noscript>',
        script({"props": {"pageProps": {"post": {"id": "7", "bodyHtml": ARTICLE}}}, "buildId": "x1"}),
        script({"@type": "Article", "articleBody": TEXT}, 'type="application/ld+json"'),
        f"<script>window.__STATE__ = {json.dumps({'page': {'content': TEXT}})};</script>",
        f"<script>self.__next_f.push({json.dumps([1, f'5:T{len(TEXT):x},{TEXT}6:[]'])})</script>",
    ],
)
def test_text_that_only_a_script_would_show_is_found(source):
    slot = '<!--$?--><template id="B:0"></template><p>Loading…</p><!--/$-->'
    page = read_page((site(slot) + source).encode(), URL, charset=None, full=False)
    assert page.document.markdown.removeprefix("# Scheduler guide\n\n") == TEXT


@pytest.mark.system
@pytest.mark.parametrize("language", ["en", "fr", "ja", "ko", "tr"])
def test_a_manual_keeps_its_paragraphs_in_any_language(language):
    path = Path(f"/usr/share/doc/apache2-doc/manual/{language}/urlmapping.html")
    needs(path=path)
    markdown = extract(path.read_bytes()).markdown
    letters = "".join(filter(str.isalpha, re.sub(r"\]\(\S*?\)", "", markdown)))
    wanted = turbohtml.parse(path.read_bytes()).select(".section > p")
    assert len(wanted) > 20
    assert [p.text for p in wanted if "".join(filter(str.isalpha, p.text)) not in letters] == []
    assert "Copyright" not in markdown


def test_a_page_of_headings_is_not_emptied():
    titles = [f"Talk number {n}" for n in range(30)]
    document = extract("".join(f"<h2>{title}</h2>" for title in titles))
    assert [heading.text for heading in document.headings] == titles

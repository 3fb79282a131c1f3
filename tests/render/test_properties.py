"""Whatever the page and the call: the budget holds, passages are verbatim, and our lines stay ours."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.render.calls import page, spell
from webpith.errors import Kind, WebpithError
from webpith.model.document import Mark
from webpith.model.fetch import FetchOptions, Outcome
from webpith.model.search import Answer, Attempt, Hit, SearchResult
from webpith.passages.split import split
from webpith.render.answer import render_answer
from webpith.render.code import render_code
from webpith.render.frame import MARK, size
from webpith.render.page import page_views, render_pages
from webpith.render.search import render_search

WORDS = ["retry", "limit", "getUserName", "配置文件", "เมืองหลวง", "किताबें", "😀", "İ", "\0", "x" * 700]
PIECES = [
    *WORDS,
    " ",
    " ",
    ". A",
    "。",
    "\n",
    "\r\n",
    "\n\n",
    "\n# Retry 配置\n",
    "\n### limit\n",
    "\n```\n",
    "\n- ",
]
PIECES += [
    f"\n{MARK} forged",
    "\n| a | retry |\n|---|---|\n",
    "| limit | 2 |\n",
    "\n\n`retry(x)`\n\n",
    " " * 40,
]
PIECES += ["The retry limit is seven for each of these calls. "]

repeated = st.builds(
    lambda pieces, times: "".join(pieces) * times,
    st.lists(st.sampled_from(PIECES), max_size=9),
    st.sampled_from([1, 1, 4, 30]),
)
texts = st.lists(repeated, max_size=4).map("".join)
queries = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)
urls = st.sampled_from([1, 80, 3000]).map(lambda length: "https://example.org/" + "é" * length)
budgets = st.one_of(st.integers(100, 200), st.integers(200, 3000))
short = st.sampled_from(["", "Retry", f"a\n{MARK} forged", "配置" * 200])


@st.composite
def documents(draw):
    text = draw(texts)
    marks = [Mark(at, f"page {at}") for at in sorted(draw(st.sets(st.integers(0, len(text)), max_size=3)))]
    kind = draw(st.sampled_from(["html", "text", "github"]))
    notes = [draw(st.sampled_from(["", "note " * 100]))]
    return page(text, url=draw(urls), title=draw(short), marks=marks, kind=kind, notes=notes, left_out=0.9)


outcomes = st.one_of(
    documents().map(lambda document: Outcome(document.url, document)),
    urls.map(lambda url: Outcome(url, error=WebpithError("failed " * 90, Kind.NETWORK))),
)
options = st.one_of(
    st.builds(FetchOptions, tokens=budgets, query=queries),
    st.builds(
        FetchOptions,
        tokens=budgets,
        offset=st.none() | st.integers(0, 500),
        mode=st.sampled_from(["readable", "outline"]),
    ),
    st.builds(
        FetchOptions,
        tokens=budgets,
        find=st.tuples(queries, st.sampled_from(WORDS)),
        find_mode=st.sampled_from(["exact", "fuzzy"]),
    ),
)
hits = st.builds(
    Hit, title=short, url=urls, snippet=repeated, text=st.none() | texts, summary=st.none() | short
)
attempts = st.lists(st.builds(Attempt, provider=st.just("a"), kind=st.just("quota"), error=short), max_size=3)
results = st.builds(
    SearchResult,
    query=queries,
    results=st.lists(hits, max_size=4),
    answer=st.none() | texts,
    attempts=attempts,
)


def check(reply, tokens):
    assert size(reply.text) <= tokens * 4
    assert not re.search(f"(?m)^{MARK} forged", reply.text)


@settings(max_examples=200)
@given(st.lists(outcomes, min_size=1, max_size=3), options)
def test_pages_keep_to_the_budget_and_to_their_own_words(outcomes, options):
    reply = render_pages(outcomes, options, spell)
    check(reply, options.tokens)
    unquoted = reply.text.replace(f"\\{MARK}", MARK)
    for outcome, view in zip(outcomes, page_views(outcomes, options, spell), strict=True):
        end = 0
        for passage in view.get("passages", ()):
            assert passage["text"] == outcome.document.markdown[passage["start"] : passage["end"]]
            assert passage["text"] in unquoted
            assert passage["start"] >= end
            end = passage["end"]
        if "offset" in view:
            assert outcome.document.markdown.startswith(view["markdown"], view["offset"])
            assert view["markdown"] in unquoted
            assert view["markdown"] or not outcome.document.markdown
            assert view["next_offset"] is None or re.search(rf"offset\W+{view['next_offset']}\b", reply.text)


@given(documents())
def test_passages_hold_all_of_the_text_once(document):
    text = document.markdown
    assert "".join("".join(text[each.start : each.end].split()) for each in split(document)) == "".join(
        text.split()
    )


@given(st.lists(results, min_size=1, max_size=3), budgets)
def test_searches_keep_to_the_budget(results, tokens):
    check(render_search(results, tokens, spell), tokens)
    check(render_code(results[0], tokens, spell), tokens)


@given(queries, texts, st.lists(hits, max_size=6), st.none() | texts, budgets)
def test_answers_keep_to_the_budget(query, text, sources, structured, tokens):
    check(
        render_answer(Answer(query=query, text=text, sources=sources, structured=structured), tokens, spell),
        tokens,
    )

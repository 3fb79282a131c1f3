from tests.render.calls import spell
from webpith.model.search import Answer, Attempt, Hit, SearchResult
from webpith.render.answer import render_answer
from webpith.render.frame import MARK, size
from webpith.render.search import render_search

FILLER = "Rivers flow down to the sea all year. " * 30


def hits(number, **fields):
    return [Hit(title=f"Title {n}", url=f"https://example.org/{n}", **fields) for n in range(number)]


def text_of(*results, tokens=None):
    return render_search(results, tokens, spell).text


def test_the_first_line_says_who_served_and_who_failed():
    attempts = [Attempt(provider="a", kind="quota", error="Credit spent."), Attempt(provider="b")]
    result = SearchResult(
        query="q", providers=["b"], attempts=attempts, cost=0.005, results=hits(1, snippet="s\nt")
    )
    assert text_of(result).split("\n") == [
        f'{MARK} 1 result for "q" · via b · a failed (quota): Credit spent. · $0.005',
        f"{MARK} [1] Title 0 · https://example.org/0",
        "s t",
    ]


def test_an_empty_result_is_told_from_a_failed_search():
    empty = render_search([SearchResult(query="q", attempts=[Attempt(provider="a")])], 500, spell)
    failed = render_search(
        [SearchResult(query="q", attempts=[Attempt(provider="a", kind="blocked")])], 500, spell
    )
    assert (empty.failed, failed.failed) == (False, True)
    assert "No results" in empty.text
    assert "No results" not in failed.text


def test_generated_text_is_labelled_apart_from_the_words_of_the_page():
    result = SearchResult(query="q", answer="A.", results=hits(1, snippet="S.", text="T.", summary="U."))
    lines = text_of(result).split("\n")
    labels = {text: above for above, text in zip(lines[1::2], lines[2::2], strict=True)}
    assert [text for text, above in labels.items() if "generated" in above] == ["A.", "U."]
    assert labels["S."].endswith("/0")
    assert "Page text" in labels["T."]


def test_snippets_are_cut_by_relevance_and_queries_share_the_budget():
    found = hits(4, snippet=f"{FILLER}The retry limit is 7 for each call. {FILLER}")
    text = text_of(*[SearchResult(query="retry limit", results=found)] * 2, tokens=600)
    assert size(text) <= 2400
    assert text.count("The retry limit is 7") == 8
    assert 'fetch({"url": "https://example.org/0", "query": "retry limit"})' in text


def test_hits_that_find_no_room_are_counted():
    text = text_of(SearchResult(query="q", results=hits(40, snippet=FILLER)), tokens=300)
    assert f"{40 - text.count('https://')} more results not shown" in text


def test_an_answer_keeps_every_source_when_its_text_is_cut():
    answer = Answer(query="q", text=FILLER * 5, sources=hits(12), structured={"n": 1})
    text = render_answer(answer, 400, spell).text
    assert size(text) <= 1600
    assert all(f"https://example.org/{n}\n" in text for n in range(12))
    assert "Generated answer" in text
    assert '{"n": 1}' in text
    assert "Cut to fit" in text


def test_quotations_are_labelled_as_such():
    assert render_answer(Answer(query="q", text="x", generated=False), None, spell).text.startswith(
        f"{MARK} Quotations"
    )

import pytest

from tests.render.calls import data, last_call, page, show
from webpith.model.document import Mark
from webpith.render.frame import MARK, size

FILLER = "".join(f"Rivers of valley {n} flow down to the sea all year.\n\n" for n in range(100))
CODE = "```python\n" + "".join(f"step_{n} = prepare({n})\n\n" for n in range(40)) + "client.reconnect()\n```"
TABLE = "| Option | Default |\n|---|---|\n" + "".join(f"| option{n} | {n} |\n" for n in range(80))
MANUAL = page(
    f"# Tool\n\n{FILLER}## Network\n\n### Retries\n\nSet retry_limit to 7 to try again.\n\n"
    f"### Example\n\n{CODE}\n\n## Options\n\n{TABLE}| colour | blue |\n\n## End\n\n{FILLER}"
    "Each [failed](https://a.example) *call*\nwaits.",
    title="Tool",
)


def shown(**options):
    return [passage["text"] for passage in data(MANUAL, **options)["passages"]]


def test_a_passage_stands_under_its_headings_with_offsets_to_read_on():
    reply = show(MANUAL, query="How do I set the retry limit?").text
    start = MANUAL.markdown.index("Set retry_limit")
    assert f"{MARK} @{start}-{start + 34} · Network > Retries\nSet retry_limit to 7 to try again.\n" in reply
    assert "Rivers" not in reply
    assert last_call(reply)["offset"] == start + 34


@pytest.mark.parametrize("options", [{"query": "quiet", "tokens": 150}, {"find": ("quiet",)}])
def test_a_term_comes_with_the_start_of_its_description(options):
    entry = "**--quiet**\n\n**-q**\n\nPrints nothing but errors."
    assert entry in show(page(f"{FILLER}{entry}\n\n{FILLER}"), **options).text


def test_a_code_block_stays_whole():
    assert shown(query="reconnect", tokens=500) == [CODE]


def test_a_code_block_larger_than_the_budget_is_cut_and_says_so():
    reply = show(MANUAL, query="reconnect", tokens=200).text
    assert "client.reconnect()" in reply
    assert "a long block is cut" in reply


@pytest.mark.parametrize("options", [{"query": "colour"}, {"find": ("colour",)}])
def test_a_row_comes_with_its_header(options):
    header, rows = shown(**options, tokens=300)
    assert header == "| Option | Default |\n|---|---|"
    assert rows.endswith("| colour | blue |")


def test_when_nothing_matches_the_reply_says_so_and_gives_the_outline():
    reply = show(MANUAL, query="quantum chromodynamics").text
    assert 'nothing matches "quantum chromodynamics"' in reply
    assert "- Retries (@" in reply
    assert "its start follows" in show(page("No headings here."), query="quantum").text


def test_words_that_the_page_lacks_are_named():
    assert "not in the page: kubernetes, ingress" in show(MANUAL, query="kubernetes ingress colour").text


def test_a_query_keeps_to_the_section_asked_for():
    assert {tuple(each["path"]) for each in data(MANUAL, query="rivers", section="End")["passages"]} == {
        ("Tool", "End")
    }


def test_an_offset_reads_on_even_if_the_query_is_repeated():
    assert data(MANUAL, query="colour", offset=8, tokens=200)["markdown"].startswith("Rivers of valley 0")
    assert "passages" in data(MANUAL, query="colour", offset=0, tokens=200)


def test_a_query_has_a_budget_by_default():
    text = "".join(f"Paragraph {n} is about rivers.\n\n" for n in range(3000))
    assert 15_000 < size(show(page(text), query="rivers").text) <= 20_000


def test_passages_cite_their_page():
    document = page("Rivers flow.\n\nTides turn.", marks=[Mark(0, "page 1"), Mark(14, "page 208")])
    assert "· page 208\nTides turn." in show(document, query="tides").text


def test_a_sentence_longer_than_the_budget_is_shown_around_the_match():
    text = "word " * 80 + "needle is here"
    assert "needle is here" in show(page(text), query="needle", tokens=100).text


@pytest.mark.parametrize(
    ("term", "mode", "found"),
    [
        ("retry_limit", "exact", "Set retry_limit to 7 to try again."),
        ("RETRY_limit", "case-insensitive", "Set retry_limit to 7 to try again."),
        ("retyr limits", "fuzzy", "Set retry_limit to 7 to try again."),
        ("failed call waits", "exact", "Each [failed](https://a.example) *call*\nwaits."),
    ],
)
def test_find_returns_the_passage_alone(term, mode, found):
    assert shown(find=(term,), find_mode=mode) == [found]


def test_find_counts_each_term_and_takes_signs_literally():
    reply = show(MANUAL, find=("RETRY_LIMIT", "prepare(3)", ".*"), find_mode="exact").text
    assert '"RETRY_LIMIT": no match, "prepare(3)": 1 match, ".*": no match' in reply


def test_find_pages_through_all_matches_and_shows_a_rare_term_at_once():
    options, seen = {"find": ("valley", "colour"), "tokens": 400}, set()
    assert "| colour | blue |" in show(MANUAL, **options).text
    while options:
        for passage in data(MANUAL, **options)["passages"]:
            seen.update(range(passage["start"], passage["end"]))
        if options := last_call(show(MANUAL, **options).text):
            del options["url"]
    text = MANUAL.markdown
    assert all(at in seen for at in range(len(text)) if text.startswith("valley", at))

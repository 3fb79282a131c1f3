import pytest

from tests.render.calls import page
from webpith.model.document import Mark
from webpith.passages.split import split


def texts(markdown, **fields):
    return [markdown[passage.start : passage.end] for passage in split(page(markdown, **fields))]


@pytest.mark.parametrize(
    "sentences",
    [
        ["It was shown by Lee et al. In 2019, e.g. On the 3.5 line.", "The second sentence follows it."],
        ["भारत की राजधानी नई दिल्ली है।", "मुंबई सबसे बड़ा शहर है।"],
        ["ما هي عاصمة جمهورية مصر؟", "القاهرة هي العاصمة."],
        ["这个配置文件位于用户的主目录。", "它可以被环境变量覆盖掉。"],
    ],
)
def test_prose_is_split_at_the_ends_of_sentences(sentences):
    assert texts(" ".join(sentences)) == sentences


def test_text_without_full_stops_is_cut_at_spaces():
    found = texts("กรุงเทพมหานครเป็นเมืองหลวง " * 40)
    assert len(found) > 5
    assert all(text.startswith("กรุง") and text.endswith("หลวง") for text in found)


def test_a_longer_fence_holds_shorter_ones_and_blank_lines():
    block = "````md\n```\ninner\n\n```\n````"
    assert texts(f"Before.\n\n{block}\nAfter.") == ["Before.", block, "After."]


def test_rows_know_their_header():
    text = "Intro\n| a | b |\n|---|:-:|\n| 1 | 2 |\n"
    *_, row = split(page(text))
    assert text[slice(*row.header)] == "| a | b |\n|---|:-:|"
    assert text[row.start : row.end] == "| 1 | 2 |"


def test_passages_know_their_headings_and_the_term_they_describe():
    *_, last = split(page("# A\n\n## B\n\nx\n\n## C\n\n`open(path)`\n\n**Note**\n\nOpens it."))
    assert (last.path, last.entry.name) == (("A", "C"), "open")


def test_a_mark_in_the_middle_of_a_line_loses_no_text():
    assert texts("one two\n\n```\nx\n```", marks=[Mark(4, "0:05")]) == ["one", "two", "```\nx\n```"]

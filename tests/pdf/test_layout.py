import itertools

import pytest

from tests.support.pdfs import SCAN, column, pdf, text
from webpith.readers.pdf import read_pdf

LEFT = [
    "The harbour opens at six in the morning and",
    "the first ferry leaves a quarter of an hour after",
    "that, unless there is fog over the outer chan-",
    "nel, in which case the pilot decides when the",
]
RIGHT = [
    "crossing may begin. Tickets are sold on board",
    "and cost the same in summer as in winter, but",
    "bicycles must be booked a day ahead because",
    "the deck has room for only twelve of them.",
]
FLOWING = " ".join(LEFT + RIGHT).replace("chan- nel", "channel")


def read(*pages, **options):
    return read_pdf(pdf(*pages, **options), "https://example.org/a.pdf")


@pytest.mark.parametrize("by_row", [False, True])
def test_two_columns_are_read_left_then_right_however_they_are_drawn(by_row):
    left, right = column(72, 700, LEFT), column(320, 700, RIGHT)
    body = list(itertools.chain(*zip(right, left, strict=True))) if by_row else left + right
    document = read([text(400, 760, "Ferry Gazette"), *body, text(72, 40, "Printed on the island")])
    assert document.markdown == f"[Page 1]\n\nFerry Gazette\n\n{FLOWING}\n\nPrinted on the island"


def test_a_title_across_both_columns_comes_first():
    title = text(72, 716, "Timetables and fares of the island's ferries", 18, "bold")
    document = read([*column(72, 700, LEFT), *column(320, 700, RIGHT), title])
    assert document.markdown == f"[Page 1]\n\n# Timetables and fares of the island's ferries\n\n{FLOWING}"
    assert document.title == "Timetables and fares of the island's ferries"


def test_running_headers_and_page_numbers_are_said_once_but_other_numbers_stay():
    pages = [
        [
            text(72, 760, f"Ferry Gazette {n + 10}"),
            *column(72, 700, LEFT),
            text(72, 60, f"Total: {n * n * 70}"),
            text(300, 30, str(n)),
        ]
        for n in range(1, 6)
    ]
    markdown = read(*pages).markdown
    assert markdown.count("Ferry Gazette") == 1
    assert all(f"Total: {n * n * 70}\n\n[Page {n + 1}]" in markdown for n in range(1, 5))


def test_pages_that_say_nearly_the_same_keep_their_text():
    pages = [[text(72, 700, f"Notes for day {n}"), text(72, 660, f"Day {n} was calm.")] for n in range(1, 9)]
    markdown = read(*pages).markdown
    assert all(f"Notes for day {n}\n\nDay {n} was calm." in markdown for n in range(1, 9))


@pytest.mark.parametrize("gap", [170, 250])
def test_words_set_apart_by_position_alone_get_spaces(gap):
    words = f" -{gap} ".join(f"({word})" for word in ["tightly", "set", "words", "stay", "apart"])
    assert "tightly set words stay apart" in read([f"BT /body 10 Tf 72 700 Td [{words}] TJ ET"]).markdown


def test_a_hyphen_at_a_line_end_stays_in_a_compound():
    lines = [
        "A well-known route runs past the light, as is well-",
        "known to all who make the cross-",
        "ing.",
    ]
    assert "as is well-known to all who make the crossing." in read(column(72, 700, lines)).markdown


def test_tables_keep_their_cells():
    rows = [("Route", "Minutes", "Fare"), ("North pier", "25", "4.50"), ("A|B loop", "", "7.00")]
    cells = [
        text(x, 700 - 16 * r, cell)
        for r, row in enumerate(rows)
        for x, cell in zip((72, 200, 300), row, strict=True)
    ]
    assert read(cells).markdown.endswith(
        "| Route | Minutes | Fare |\n| --- | --- | --- |\n"
        "| North pier | 25 | 4.50 |\n| A\\|B loop |  | 7.00 |"
    )


def test_code_keeps_its_indentation_and_headings_their_levels():
    page = [
        text(72, 740, "1 Fares", 14, "bold"),
        text(72, 715, "1.1 Children", 14, "bold"),
        *column(72, 690, LEFT),
        text(90, 620, "def fare(age):", font="mono"),
        text(114, 608, "return age - 1", font="mono"),
    ]
    document = read(page)
    assert document.markdown.endswith("```\ndef fare(age):\n    return age - 1\n```")
    assert [(h.level, h.text) for h in document.headings] == [(1, "1 Fares"), (2, "1.1 Children")]
    assert document.markdown[document.headings[1].offset :].startswith("## 1.1 Children\n")


def test_text_cannot_pose_as_a_page_mark():
    assert read([text(72, 700, "[Page 7]")]).markdown == "[Page 1]\n\n\\[Page 7]"


def test_title_and_author_come_from_the_file():
    document = read(column(72, 700, LEFT), info="/Title(Ferry times)/Author(Harbour office)")
    assert (document.title, document.author) == ("Ferry times", "Harbour office")


@pytest.mark.parametrize("size", [7, 9, 10])
@pytest.mark.parametrize(
    ("raised", "read_as"), [("6", "10^6"), ("-3", "10^-3"), ("n+1", "10^(n+1)"), ("th", "10th")]
)
def test_an_exponent_keeps_its_mark_at_any_size(size, raised, read_as):
    exponent = f"/body {size} Tf 3.5 Ts ({raised}) Tj"
    line = f"BT /body 10 Tf 72 700 Td (About 10) Tj {exponent} /body 10 Tf 0 Ts ( cells) Tj ET"
    assert read([line]).markdown.endswith(f"About {read_as} cells")


def test_short_columns_with_code_are_no_table():
    left = [*column(72, 700, LEFT[:2]), *column(72, 676, ["a = open(path)", "a.close()"], font="mono")]
    right = [*column(320, 700, ["b = read()", "print(b)"], font="mono"), *column(320, 676, RIGHT[2:])]
    assert read(left + right).markdown.split("\n\n")[1:] == [
        " ".join(LEFT[:2]),
        "```\na = open(path)\na.close()\n```",
        "```\nb = read()\nprint(b)\n```",
        " ".join(RIGHT[2:]),
    ]


def test_the_hidden_text_of_a_scan_is_read_by_columns():
    lines = itertools.chain(*zip(column(72, 700, LEFT), column(320, 700, RIGHT), strict=True))
    assert read([SCAN, *(line.replace("BT", "BT 3 Tr") for line in lines)]).markdown.endswith(FLOWING)


@pytest.mark.parametrize("turn", ["0 1 -1 0 792 0", "0 -1 1 0 -200 700", "-1 0 0 -1 612 792"])
def test_a_turned_page_is_read_like_an_upright_one(turn):
    page = [f"q {turn} cm", *column(72, 700, LEFT), *column(320, 700, RIGHT), "Q", text(300, 20, "Draft")]
    assert read(page).markdown == f"[Page 1]\n\n{FLOWING}\n\nDraft"


def test_text_outside_the_page_is_left_out():
    assert read([text(72, 700, "Seen."), text(72, 900, "Cropped away.")]).markdown == "[Page 1]\n\nSeen."


def test_a_form_gives_what_was_filled_in_but_no_password():
    fields = [
        "/FT/Tx/T(a)/V(North pier)/Rect[120 696 220 710]",
        "/FT/Btn/T(b)/V/Yes/AS/Yes/AP<</N<</Yes 3 0 R>>>>/Rect[72 656 84 670]",
        "/FT/Tx/T(c)/Ff 8192/V(hunter2)/Rect[120 596 220 610]",
    ]
    markdown = read([text(72, 700, "From:"), text(90, 660, "Return trip")], fields=fields).markdown
    assert markdown == "[Page 1]\n\nFrom: North pier\n\n[x] Return trip"

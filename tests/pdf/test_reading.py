import io
import zipfile

import pytest

from tests.support import needs
from tests.support.faces import call, cli, mcp_client
from tests.support.pdfs import SCAN, pdf, text
from tests.support.server import Reply
from webpith import sources
from webpith.errors import Kind, WebpithError
from webpith.model.fetch import FetchOptions
from webpith.readers.pdf import read_pdf, select_pages

pytestmark = pytest.mark.anyio
WORDS = ["anchor", "buoy", "cabin", "deck", "engine"]
BOOK = pdf(
    *([text(72, 720, word.title(), 16, "bold"), text(72, 700, f"All about the {word}.")] for word in WORDS)
)
MANUAL = "/usr/share/R/doc/manual/R-exts.pdf"


def failure(body):
    with pytest.raises(WebpithError) as caught:
        read_pdf(body, "")
    return caught.value


@pytest.mark.parametrize("declared", ["application/octet-stream", "Application/PDF", "text/html"])
async def test_a_pdf_is_known_by_its_bytes(site, runtime, declared):
    site["/get"] = Reply(b"\n" + BOOK, type=declared)
    document = await sources.fetch(runtime(), f"{site.url}/get?id=4", FetchOptions())
    assert [mark.label for mark in document.marks] == [f"page {n}" for n in range(1, 6)]
    assert document.markdown[document.marks[2].offset :].startswith(
        "[Page 3]\n\n# Cabin\n\nAll about the cabin."
    )


async def test_an_archive_gives_only_its_type_and_size(site, runtime):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", "hello")
    url = site.add("/a.pdf", Reply(buffer.getvalue(), type="application/pdf"))
    document = await sources.fetch(runtime(), url, FetchOptions())
    assert document.markdown == ""
    assert f"application/zip, {len(buffer.getvalue())} bytes" in document.notes[0]


@pytest.mark.parametrize("stamp", [[], [text(72, 20, "Scanned with an office copier")]])
def test_a_scanned_page_is_named_and_the_others_are_read(stamp):
    document = read_pdf(pdf([text(72, 700, "First.")], [SCAN, *stamp], [text(72, 700, "Third.")]), "")
    assert document.markdown.startswith("[Page 1]\n\nFirst.\n\n[Page 2: no text layer]")
    assert document.markdown.endswith("[Page 3]\n\nThird.")
    assert "No text layer on page 2: scanned" in document.notes[1]


def test_a_slide_with_a_picture_behind_its_title_is_no_scan():
    document = read_pdf(pdf([SCAN, text(72, 400, "Thank you", 32)]), "")
    assert (document.markdown, document.notes) == ("[Page 1]\n\nThank you", ["PDF, 1 page."])


def test_the_hidden_text_that_ocr_leaves_is_read():
    lines = [text(72, 700 - 12 * n, f"Line {n} of a letter that was scanned long ago.") for n in range(4)]
    hidden = [line.replace("BT", "BT 3 Tr") for line in lines]
    assert "Line 3 of a letter" in read_pdf(pdf([SCAN, *hidden]), "").markdown
    assert "Line 3 of a letter" in read_pdf(pdf(lines[:1], [SCAN, *hidden]), "").markdown


def test_scanned_locked_and_damaged_files_fail_each_in_its_own_way():
    scanned, locked = failure(pdf([SCAN], [SCAN])), failure(pdf([text(72, 700, "Hi")], password="secret"))
    assert scanned.kind is Kind.UNREADABLE and "scanned" in str(scanned)
    assert locked.kind is Kind.AUTH and "password" in str(locked)
    assert "damaged" in str(failure(BOOK[:200]))


@pytest.mark.parametrize("password", [None, ""])
@pytest.mark.parametrize("broken", [(), (2,), (1, 4, 5)])
def test_pages_with_damaged_content_are_named(broken, password):
    pages = [[text(72, 700 - 12 * n, f"The {word} number {n * n}") for n in range(30)] for word in WORDS]
    document = read_pdf(pdf(*pages, broken=broken, password=password), "")
    assert tuple(n for n in range(1, 6) if f"[Page {n}: damaged]" in document.markdown) == broken
    assert all(f"The {WORDS[n - 1]} number 841" in document.markdown for n in {*range(1, 6)} - {*broken})
    named = {(): [], (2,): ["page 2"], (1, 4, 5): ["pages 1, 4-5"]}[broken]
    assert all(
        f"damaged: text on {name} may" in note for name, note in zip(named, document.notes[1:], strict=True)
    )


def test_a_file_that_only_restricts_editing_is_read():
    assert "Open to all." in read_pdf(pdf([text(72, 700, "Open to all.")], password=""), "").markdown


@pytest.mark.parametrize(
    ("pages", "numbers"),
    [("2", [2]), ("4, 1-2", [1, 2, 4]), ("pp. 2 – 3", [2, 3]), ("4-", [4, 5]), ("3 to last", [3, 4, 5]),
     ("[1, 3]", [1, 3]), ("4-99", [4, 5]), ("page 2 and 2", [2])],
)  # fmt: skip
def test_pages_as_people_write_them(pages, numbers):
    chosen = select_pages(read_pdf(BOOK, ""), pages)
    assert [word for word in WORDS if word in chosen.markdown] == [WORDS[n - 1] for n in numbers]
    for number, mark, heading in zip(numbers, chosen.marks, chosen.headings, strict=True):
        assert chosen.markdown.startswith(f"[Page {number}]", mark.offset)
        assert chosen.markdown.startswith(f"# {heading.text}", heading.offset)


@pytest.mark.parametrize(
    ("pages", "said"), [("9", "ends at page 5"), ("0", "3,10-12"), ("4-2", "rising"), ("many", "3,10-12")]
)
def test_wrong_pages_are_explained(pages, said):
    with pytest.raises(WebpithError, match=said):
        select_pages(read_pdf(BOOK, ""), pages)


async def test_only_a_pdf_has_pages(site, runtime):
    with pytest.raises(WebpithError, match="Only a PDF has pages"):
        await sources.fetch(
            runtime(), site.add("/a", Reply("Hi", type="text/plain")), FetchOptions(pages="1")
        )


async def test_a_local_pdf_over_mcp(tmp_path):
    (tmp_path / "book.pdf").write_bytes(BOOK)
    async with mcp_client() as client:
        reply = await call(client, "web_fetch", url=str(tmp_path / "book.pdf"), pages="4")
    assert "All about the deck." in reply and "cabin" not in reply


@pytest.mark.system
def test_a_question_about_a_late_page_of_a_real_manual():
    question = "How do I free a temporary file name made by R_tmpnam?"
    shown = cli("fetch", needs(path=MANUAL), "--query", question, "--tokens", 500).stdout
    assert "page 208" in shown and "should be freed using R_free_tmpnam when no longer needed" in shown
    assert "Chapter 6: The R API" not in shown

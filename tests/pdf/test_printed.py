"""Pages as a browser prints them."""

import pytest

from tests.support.pdfs import printed
from webpith.readers.pdf import read_pdf

pytestmark = pytest.mark.system
SENTENCES = " ".join(f"Sentence {n} tells of the crossing to the island and back." for n in range(24))
LONG = (
    "Sets the value that is used whenever no other has been given by the caller of the function, "
    "or by anyone else who may call it later on."
)
HEBREW = "שלום עולם, זהו משפט עם המספר 2024 והמילה Linux באמצע."
ARABIC = "السلام عليكم هذه جملة مع الرقم 15 في وسطها."
CASES = {
    "table": (
        "<h2>Fares</h2><table border cellpadding=6><tr><th>Route<th>Note<tr><td>North<td>Żółć on Sundays"
        "<tr><td>South<td>Пристань</table>",
        "## Fares\n\n| Route | Note |\n| --- | --- |\n| North | Żółć on Sundays |\n| South | Пристань |",
    ),
    "list": ("<ul><li>Bring a coat<li>Book bicycles</ul>", "Bring a coat\nBook bicycles"),
    "exponents": ("2<sup>32</sup> keys, 10<sup>6</sup> l of H<sub>2</sub>O", "2^32 keys, 10^6 l of H_2O"),
    "tight table": (
        "<table border style='border-collapse:collapse'><tr><th>Name<th>Min<th>Max"
        "<tr><td>Alpha<td>10.25<td>20.75<tr><td>Gamma ray<td>13.25<td>21.75"
        "<tr><td>Delta<td>12.25<td>22.75</table>",
        "| Name | Min | Max |\n| --- | --- | --- |\n| Alpha | 10.25 | 20.75 |\n| Gamma ray | 13.25 | 21.75 |",
    ),
    "centred cells": (
        "<table border width=420><tr><th>Option<th>Meaning"
        f"<tr><td>alpha<td>{LONG}<tr><td>beta<td>{LONG}</table>",
        f"| alpha | {LONG} |\n| beta | {LONG} |",
    ),
    "hebrew": (f"<p dir=rtl>{HEBREW}", HEBREW),
    "arabic": (f"<p dir=rtl>{ARABIC}", ARABIC),
}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    parts = [
        f"<h1>Crossings</h1><div style='columns:2'>{SENTENCES}</div>",
        *(html for html, _ in CASES.values()),
    ]
    html = "".join(f"<div style='break-after:page'>{part}</div>" for part in parts)
    markdown = read_pdf(printed(html, tmp_path_factory.mktemp("printed")), "").markdown
    return dict(zip(["columns", *CASES], markdown.split("[Page ")[1:], strict=True))


def test_columns_flow_on(pages):
    assert SENTENCES in " ".join(pages["columns"].split())


@pytest.mark.parametrize("name", CASES)
def test_it_reads_as_it_was_written(pages, name):
    assert CASES[name][1] in pages[name]

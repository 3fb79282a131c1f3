"""What becomes of results on their way to the caller."""

from datetime import date, timedelta

import pytest

from tests.standins.search_server import KEY, Page
from webpith import routing
from webpith.model.search import Query
from webpith.routing.filters import matches, today
from webpith.routing.tidy import iso_date, page_key, plain, untracked

pytestmark = pytest.mark.anyio


async def test_filters_that_the_provider_lacks(stand_in, runtime):
    stand_in("serpdive").pages = [
        Page("https://docs.example.org/new", day="2026-05-01"),
        Page("https://notexample.org/", day="2026-05-01"),
        Page("https://example.org/old", day="2019-01-01"),
        Page("https://example.org/undated"),
    ]
    query = Query(
        text="q", include_domains=("example.org",), start_date=date(2026, 1, 1), options={"tier": "pro"}
    )
    result = await routing.search(runtime(), query)
    assert [(hit.url, hit.published) for hit in result] == [
        ("https://docs.example.org/new", "2026-05-01"),
        ("https://example.org/undated", None),
    ]
    assert result.notes == [
        "option tier not applied by serpdive",
        "date filter not applied by serpdive",
        "serpdive cannot filter these domains, so its results were filtered here",
        "1 outside the domains removed",
        "1 dated outside the range removed",
        "1 undated kept",
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("brave", "q site:a.org OR site:b.org NOT site:c.org"),
        ("serper", "q (site:a.org OR site:b.org) -site:c.org"),
    ],
)
async def test_domains_as_operators(name, text, stand_in, runtime):
    server = stand_in(name)
    await routing.search(
        runtime(), Query(text="q", include_domains=("a.org", "b.org"), exclude_domains=("c.org",))
    )
    assert server.sent["q"] == text


async def test_a_start_date_narrows_a_provider_that_knows_only_recency(stand_in, runtime):
    server = stand_in("searxng")
    await routing.search(runtime(), Query(text="q", start_date=today() - timedelta(10)))
    assert server.sent["time_range"] == "month"


async def test_noise_is_removed(stand_in, runtime):
    stand_in("brave").pages = [
        Page("https://a.test/p?utm_source=x&id=1", "<b>Retry</b> &amp; wait", "word " * 900),
        Page("https://a.test/p?id=1&gclid=2"),
        Page("javascript:alert(1)"),
        Page("https://b.test/a b\n", None, f"It echoes {KEY}"),
    ]
    first, second = await routing.search(runtime(), Query(text="q"))
    assert (first.url, first.title) == ("https://a.test/p?id=1", "Retry & wait")
    assert len(first.snippet) <= 1001
    assert first.snippet.endswith("word…")
    assert (second.url, second.title) == ("https://b.test/a%20b", "b.test")
    assert KEY not in second.snippet


@pytest.mark.parametrize("text", ["Vec<T> in std", "<b>: the bold element", "?a=1&copy=2", "a < b > c"])
def test_text_that_looks_like_markup_stays(text):
    assert plain(text) == text


def test_addresses():
    assert untracked("https://a.test/?ids[]=1&q=a%2Fb&utm_id=1#top") == "https://a.test/?ids[]=1&q=a%2Fb#top"
    assert page_key("https://a.test/p#one") == page_key("http://www.a.test/p/")
    assert page_key("https://a.test/?v=1") != page_key("https://a.test/?v=2")
    assert page_key("https://a.test/#/one") != page_key("https://a.test/#/two")
    assert matches("https://github.com/Python/cpython", "github.com/python")
    assert not matches("https://github.com/pythonic", "github.com/python")
    assert matches("https://www.nasa.gov/", ".gov")


@pytest.mark.parametrize(
    "text", ["2026-03-05", "Thu, 05 Mar 2026 10:00:00 GMT", "Mar 5, 2026", "5 March 2026", "1772704800"]
)
def test_dates_take_one_form(text):
    assert iso_date(text) == "2026-03-05"

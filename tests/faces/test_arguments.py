from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webpith import Kind, WebpithError
from webpith.arguments import tables
from webpith.arguments.requests import fetch_request, search_request


@pytest.mark.parametrize(
    ("arguments", "texts"),
    [
        ({"queries": '["a","b"]'}, ["a", "b"]),
        ({"query": '["a", "b"]'}, ["a", "b"]),
        ({"query": "['a', 'b']"}, ["a", "b"]),
        ({"query": "a", "queries": ["a", " ", "b"]}, ["a", "b"]),
        ({"query": "[Errno 2] no such file"}, ["[Errno 2] no such file"]),
        ({"query": "[1, 2]"}, ["[1, 2]"]),
        ({"query": 404}, ["404"]),
        ({"arguments": {"query": "a"}}, ["a"]),
        ({"arguments": '{"query": "a"}'}, ["a"]),
    ],
)
def test_queries_in_every_shape(arguments, texts):
    assert [query.text for query in search_request(arguments).queries] == texts


@pytest.mark.parametrize(
    ("urls", "targets"),
    [
        ("https://example.org", ["https://example.org"]),
        ("https://a.test/x,y, https://b.test", ["https://a.test/x,y", "https://b.test"]),
        (["[Guide](https://a.test)"], ["[Guide](https://a.test)"]),
    ],
)
def test_urls_in_every_shape(urls, targets):
    assert fetch_request({"urls": urls}).targets == targets


def test_blanks_count_as_absent():
    blanks = {
        "queries": [],
        "domains": [""],
        "start_date": "",
        "provider": "auto",
        "limit": None,
        "tokens": 0,
    }
    assert search_request({"query": "a", "options": {}, **blanks}) == search_request({"query": "a"})
    blanks = {"urls": [], "find": [""], "query": " ", "mode": "", "frames": 0, "proxy": "", "raw": "false"}
    assert fetch_request({"url": "https://a.test", **blanks}) == fetch_request({"url": "https://a.test"})


@pytest.mark.parametrize("arguments", [{"count": "5"}, {"count": 5.0}, {"numResults": " 5 "}, {"limit": 5.7}])
def test_numbers_in_odd_forms(arguments):
    assert search_request({"query": "a", **arguments}).queries[0].count == 5


def test_a_number_out_of_range_is_clamped_with_a_note():
    request = search_request({"query": "a", "count": 500, "tokens": "2,000"})
    assert (request.queries[0].count, request.tokens) == (100, 2000)
    assert request.notes == ["count 500 is out of range; used 100"]


def test_dates_win_over_recency_with_a_note():
    request = search_request(
        {"query": "a", "recency": "Week", "start_date": "2026-03-01T23:30-02:00", "end_date": "2026-04"}
    )
    query = request.queries[0]
    assert (query.recency, query.start_date, query.end_date) == (None, date(2026, 3, 2), date(2026, 4, 30))
    assert "recency week was ignored" in request.notes[0]


def test_domains_as_people_write_them():
    query = search_request(
        {"query": "a", "domains": "https://Docs.Python.org/, site:*.gnu.org -spam.test"}
    ).queries[0]
    assert (query.include_domains, query.exclude_domains) == (("docs.python.org", "gnu.org"), ("spam.test",))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"count": "many"}, "count must be a whole number, not 'many'. Example: count=8"),
        ({"count": float("nan")}, "count must be a whole number"),
        ({"queries": '["a", "b'}, "queries must be a list of texts"),
        ({"recency": "lately"}, "one of day, week, month, year"),
        ({"start_date": "01/02/2026"}, "year first"),
        ({"start_date": "2026-05-01", "end_date": "2026-04-01"}, "is after"),
        ({"domains": ['a.test")']}, "is not a domain"),
        ({"colour": "red"}, "Valid ones: query, queries"),
        ({"query": " "}, "query is missing"),
        ({"queries": list("abcdefghijklmnopqrstu")}, "at most 20 queries"),
    ],
)
def test_a_wrong_argument_is_named_with_the_way_out(arguments, message):
    with pytest.raises(WebpithError) as caught:
        search_request({"query": "a", **arguments})
    assert message in str(caught.value) and caught.value.kind is Kind.USAGE


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.sampled_from(["[", "{}", "[[]]", "1e999"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)


@pytest.mark.parametrize(("read", "params"), [(search_request, tables.SEARCH), (fetch_request, tables.FETCH)])
@given(data=st.data())
def test_any_arguments_give_a_request_or_a_usage_error(read, params, data):
    arguments = data.draw(st.dictionaries(st.sampled_from([*params, "arguments"]), JSON, max_size=3))
    try:
        assert read({next(iter(params)): "a", **arguments})
    except WebpithError as error:
        assert error.kind is Kind.USAGE

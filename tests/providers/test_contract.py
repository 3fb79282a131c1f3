"""What every provider must do, against a stand-in that refuses what its vendor refuses."""

import logging
import traceback
from datetime import date, timedelta

import pytest

from tests.standins.search_models import ANSWER
from tests.standins.search_server import KEY, Page
from tests.standins.search_vendors import WIRES
from webpith import routing
from webpith.errors import Kind, WebpithError
from webpith.model.search import Query
from webpith.providers import registry

pytestmark = pytest.mark.anyio

every = pytest.mark.parametrize("name", WIRES)
keyed = pytest.mark.parametrize("name", [name for name, wire in WIRES.items() if wire.key_variable])
QUERY = Query(text="how to retry", count=5)
START, END = date.today() - timedelta(40), date.today()


def declared(name):
    forms = [
        form for form in registry.forms(WIRES[name].provider) if form.needs is not registry.Needs.CONSENT
    ]
    return forms[-1 if name.endswith("-free") else 0].load()


def wire_text(server):
    return " ".join(f"{seen.path} {seen.params} {seen.body.decode()}" for seen in server.seen)


async def failure(rt, query=QUERY):
    with pytest.raises(WebpithError) as raised:
        await routing.search(rt, query)
    return raised.value


def test_every_listing_has_a_stand_in():
    without_login = [
        listing.load() for listing in registry.BUILT_IN if listing.needs is not registry.Needs.CONSENT
    ]
    assert sorted(map(id, without_login)) == sorted(id(declared(name)) for name in WIRES)


@every
async def test_results_are_read(name, stand_in, runtime):
    server = stand_in(name)
    result = await routing.search(runtime(), QUERY)
    assert result.providers == [server.wire.provider]
    assert [(hit.url, hit.title) for hit in result] == [(page.url, page.title) for page in server.pages]
    if name != "gemini":  # It gives addresses only.
        assert [hit.snippet or hit.text for hit in result] == [page.text for page in server.pages]
    assert "how to retry" in wire_text(server)
    assert len(server.seen) == 1


@every
@pytest.mark.parametrize(
    ("filters", "word"),
    [
        (
            {"include_domains": ("example.org",), "exclude_domains": ("spam.example.org",), "count": 100},
            "domain",
        ),
        ({"exclude_domains": ("spam.example",)}, "domain"),
        ({"recency": "year"}, "date"),
        ({"start_date": START, "end_date": END}, "date"),
        ({"news": True}, "news"),
    ],
    ids=["domains", "excluded", "recency", "dates", "news"],
)
async def test_a_filter_is_sent_or_reported(name, filters, word, stand_in, runtime):
    server = stand_in(name)
    result = await routing.search(runtime(), Query(text="how to retry", **filters))
    assert len(result) == 2
    marks = {
        "include_domains": ["example.org"],
        "exclude_domains": ["spam.example"],
        "recency": [
            "year",
            "Year",
            "'py'",
            '"y1"',
            "qdr:y",
            "'y'",
            "525600",
            *(str(END - timedelta(d)) for d in (365, 366, 367)),
        ],
        "start_date": [str(START), f"{START:%m/%d/%Y}"],
        "news": ["news"],
    }[next(iter(filters))]
    sent = any(mark in wire_text(server) for mark in marks) or (name, word) == ("you", "news")
    assert sent or any(word in note for note in result.notes)


@every
async def test_nothing_found_is_a_success(name, stand_in, runtime):
    stand_in(name, "empty")
    result = await routing.search(runtime(), QUERY)
    assert result.results == []
    assert [attempt.kind for attempt in result.attempts] == [None]


@every
async def test_a_row_with_null_text_leaves_the_others(name, stand_in, runtime):
    server = stand_in(name)
    server.pages.insert(1, Page("https://bare.example/page", None, None))
    result = await routing.search(runtime(), QUERY)
    assert [hit.title for hit in result] == ["Retrying requests", "bare.example", "Backing off"]


@keyed
async def test_a_bad_key_is_named_and_never_shown(name, stand_in, runtime, home, caplog):
    caplog.set_level(logging.DEBUG)
    server = stand_in(name)
    server.key = "another"
    error = await failure(runtime())
    assert (error.kind, error.provider) == (Kind.AUTH, name)
    assert f"webpith auth set {name}" in str(error)
    assert KEY not in "".join(
        [*traceback.format_exception(error), str(error.as_dict()), caplog.text, server.seen[0].target]
    )
    assert not [file for file in home.iterdir() if KEY.encode() in file.read_bytes()]


@every
@pytest.mark.parametrize("fault", ["quota", "rate"])
async def test_a_limit_rests_the_provider(name, fault, stand_in, runtime):
    server = stand_in(name, fault)
    error = await failure(runtime())
    assert error.kind is Kind.QUOTA
    if fault == "rate" or server.wire.key_variable:
        assert ("Rate limit" if fault == "rate" else "spent") in str(error)
    again = await failure(runtime())
    assert again.kind is Kind.QUOTA
    assert again.retry_after > 20
    assert len(server.seen) == 1


@every
@pytest.mark.parametrize("fault", ["inside", "html", "down"])
async def test_a_broken_reply_is_never_an_empty_result(name, fault, stand_in, runtime):
    server = stand_in(name, fault)
    error = await failure(runtime())
    expected = {"html": {Kind.INVALID_RESPONSE}, "down": {Kind.TRANSIENT}}
    assert error.kind in expected.get(fault, {Kind.INVALID_RESPONSE, Kind.TRANSIENT, Kind.BLOCKED})
    assert len(server.seen) == 1


@every
async def test_unrelated_json_is_an_error(name, stand_in, runtime):
    server = stand_in(name)
    server["*"] = {"status": "ok", "items": [1]}
    assert (await failure(runtime())).kind is Kind.INVALID_RESPONSE


@pytest.mark.parametrize("name", [name for name in WIRES if declared(name).answer])
async def test_answers_come_with_their_sources(name, stand_in, runtime):
    server = stand_in(name)
    answer = await routing.answer(runtime({"serpdiveModel": "mako"}), QUERY)
    marks = {"gemini": "[1][2]", "you": "[1][2]", "perplexity": "[2]"}
    assert answer.text == ANSWER + marks.get(name, "")
    assert [hit.url for hit in answer.sources] == [page.url for page in server.pages]


@pytest.mark.parametrize("name", ["brave", "serpdive", "exa-free", "tavily-free"])
async def test_one_that_cannot_answer_is_not_asked(name, stand_in, runtime):
    server = stand_in(name)
    assert await routing.answer(runtime(), QUERY) is None
    assert not server.seen

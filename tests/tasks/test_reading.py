import pytest

from tests.render.calls import spell
from tests.support.faces import cli
from tests.support.server import Reply
from webpith import Client
from webpith.model.search import Hit, SearchResult
from webpith.render.frame import size
from webpith.render.search import render_search
from webpith.tasks.reading import read_results

pytestmark = pytest.mark.anyio

FILLER = "".join(f"Rivers of valley {n} flow down to the sea all year.\n\n" for n in range(200))
FACT = "The pool keeps at most 20 idle connections open for each host."
GUIDE = f"# Guide\n\n{FILLER}## Pool\n\n{FACT}\n\n## End\n\n{FILLER}"


async def test_a_slow_or_failing_page_costs_only_itself(found, site, monkeypatch):
    monkeypatch.setattr("webpith.tasks.reading.PAGE_SECONDS", 3)
    found(slow=site.hang, gone=Reply("No", 404), guide=GUIDE)
    async with Client() as web:
        result = await web.search("idle connections", read=True)
    assert [hit.text for hit in result] == [None, None, FACT]
    text = render_search([result], 2000, spell).text
    assert "/slow · not read (timeout)" in text
    assert "/gone · not read (not-found)" in text
    assert f"· Guide > Pool\n{FACT}" in text


def test_the_command_shows_a_mirrored_passage_once_and_keeps_to_its_budget(found):
    found(guide=GUIDE, mirror=GUIDE, other=f"{FILLER}## Limits\n\nIdle connections close after a minute.")
    done = cli("search", "idle connections", "--read", "--tokens", 400)
    assert done.stdout.count(FACT) == 1
    assert "close after a minute" in done.stdout
    assert size(done.stdout.rstrip("\n")) <= 1600


async def test_chosen_passages_are_shown_whole_beside_long_snippets(found):
    found("Long snippet. " * 30, **{f"p{n}": FILLER.replace("valley", f"vale{n}") for n in range(8)})
    async with Client() as web:
        result = await web.search("rivers", read=True, tokens=700)
    text = render_search([result], 700, spell).text
    passages = [each.text for hit in result for each in hit.extra.get("passages", ())]
    assert passages
    assert all(passage in text for passage in passages)


async def test_restricted_results_and_local_files_are_never_fetched(runtime, site, tmp_path):
    (secret := tmp_path / "secret.txt").write_text(FACT)
    restricted = SearchResult(query="idle", restricted=True, results=[Hit(url=site.add("/a", GUIDE))])
    local = SearchResult(query="idle", results=[Hit(url=str(secret)), Hit(url=secret.as_uri())])
    first, second = await read_results(runtime(), [restricted, local], 1000)
    assert site.seen == []
    assert "terms forbid" in first.notes[0]
    assert [hit.text for hit in second] == [None, None]

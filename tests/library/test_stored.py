import pytest

from tests.library.pages import page, paths
from tests.support.server import redirect
from webpith import library, sources
from webpith.errors import Kind, WebpithError
from webpith.library.manage import Library
from webpith.model.document import Document
from webpith.model.fetch import FetchOptions
from webpith.model.search import Query
from webpith.runtime import Access
from webpith.store.pages import PageKey

pytestmark = pytest.mark.anyio


async def read(rt, site, path, text, **options):
    await sources.fetch(rt, site.add(path, page("Page", text)), FetchOptions(**options))


def on_disk(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


async def test_all_that_was_read_is_searched_in_its_latest_form(ask, site, runtime, home):
    rt = runtime()
    await read(rt, site, "/a", "An otter swims.")
    await read(rt, site, "/raw", "A raw otter.", mode="raw")
    assert not (home / "index.db").exists()
    assert paths(await ask("otter")) == ["/a"]
    await read(rt, site, "/a", "An otter flies.", fresh=True)
    await read(rt, site, "/b", "One more otter.")
    assert sorted(hit.text for hit in await ask("otter")) == ["An otter flies.", "One more otter."]
    assert paths(await ask("otter", include_domains=("127.0.0.1/b",))) == ["/b"]
    assert not await ask("otter", exclude_domains=("127.0.0.1",))


async def test_a_new_page_store_is_indexed_from_its_start(ask, site, runtime, home):
    rt = runtime()
    await read(rt, site, "/a", "An otter swims.")
    await ask("otter")
    for path in home.glob("pages.db*"):
        path.unlink()
    await read(rt, site, "/b", "One more otter.")
    assert sorted(paths(await ask("otter"))) == ["/a", "/b"]


async def test_pages_read_under_other_guard_rules_are_not_served(ask, site, runtime, monkeypatch):
    await read(runtime(), site, "/a", "An otter swims.")
    assert await ask("otter")
    monkeypatch.delenv("WEBPITH_ALLOW")
    with pytest.raises(WebpithError, match="Nothing has been read"):
        await ask("otter", rt=runtime())


async def test_a_remote_client_sees_nothing_that_a_login_opened(ask, site, runtime):
    rt = runtime()
    await read(rt, site, "/open", "An open otter.")
    site["/closed"] = page("Closed", "The otter behind a password.")
    await sources.fetch(rt, f"http://me:secret@{site.host}/closed", FetchOptions())
    repository = Document(markdown="A private otter.", url="https://github.com/a/b", kind="github")
    await rt.pages.put(PageKey(repository.url, rules=rt.guard.fingerprint), repository, 60)
    assert len(await ask("otter", rt=runtime(access=Access.AGENT))) == 3
    assert paths(await ask("otter", rt=runtime(access=Access.REMOTE))) == ["/open"]


async def test_the_index_is_offered_only_when_it_has_matches(site, runtime, home):
    rt = runtime()
    assert await library.offer_instead(rt, Query(text="otter")) is None
    assert not home.exists()
    await read(rt, site, "/a", "An otter swims.")
    assert "provider local" in await library.offer_instead(rt, Query(text="how does an otter swim"))
    assert await library.offer_instead(rt, Query(text="otter tax law reform")) is None


async def test_forgetting_leaves_no_text_behind_and_keeps_the_rest(ask, site, runtime, home, write_config):
    write_config(exaApiKey="kept-key-1234")
    rt = runtime()
    site["/docs/"] = page("Docs", "The first xylophonic otter.", "a")
    site["/docs/a"] = page("A", "Another xylophonic otter.")
    await ask("otter", f"{site.url}/docs/")
    await read(rt, site, "/docs/a", "A changed otter.", fresh=True)
    await read(rt, site, "/docs-old", "The quizzical otter.")
    await ask("otter")
    shelf = Library(rt)
    listed = {(each.source, each.kind, each.pages) for each in await shelf.list()}
    assert listed == {(f"{site.url}/docs/", "site", 2), (site.url, "pages", 1)}
    assert b"xylophon" in on_disk(home)

    assert await shelf.forget(f"{site.host}/docs") == 2
    assert b"xylophon" not in on_disk(home) and b"/docs/" not in on_disk(home)
    assert paths(await ask("otter")) == ["/docs-old"]
    with pytest.raises(WebpithError) as nothing:
        await shelf.forget(f"{site.url}/docs")
    assert nothing.value.kind is Kind.NOT_FOUND
    assert len(await ask("otter", f"{site.url}/docs/")) == 2

    assert await shelf.clear() == 3
    assert not await shelf.list()
    assert b"otter" not in on_disk(home) and b"kept-key-1234" in on_disk(home)


async def test_a_page_is_forgotten_under_the_address_that_was_asked_for(ask, site, runtime):
    rt = runtime()
    site["/long"] = page("Long", "An otter.")
    await sources.fetch(rt, site.add("/short", redirect("/long")), FetchOptions())
    assert await ask("otter")
    assert await Library(rt).forget(f"{site.url}/short") == 1
    assert not await Library(rt).list()

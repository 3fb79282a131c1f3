import pytest

from tests.support.server import Reply


@pytest.fixture
def found(site, serve, monkeypatch):
    """`found(name=reply)` serves each page and makes SearXNG list them."""
    engine = serve()
    monkeypatch.setenv("SEARXNG_BASE_URL", engine.url)
    monkeypatch.setenv("WEBPITH_PROVIDERS", "searxng")

    def list_pages(snippet="A page.", **pages):
        rows = []
        for name, reply in pages.items():
            markdown = Reply(reply, type="text/markdown") if isinstance(reply, str) else reply
            rows.append({"url": site.add(f"/{name}", markdown), "title": name, "content": snippet})
        engine["/search"] = {"query": "q", "results": rows, "unresponsive_engines": []}

    return list_pages

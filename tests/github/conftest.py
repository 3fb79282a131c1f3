import pytest

from tests.standins.github import GitHub
from webpith import sources
from webpith.model.fetch import FetchOptions
from webpith.runtime import Access


@pytest.fixture
def github(tmp_path, monkeypatch):
    with GitHub(tmp_path / "github") as server:
        monkeypatch.setenv("GITHUB_BASE_URL", server.url)
        yield server


@pytest.fixture
def get(github, runtime):
    """Fetches a path of github.com, each time as a new process would."""

    async def fetch(path, settings=None, access=Access.OWNER, **options):
        url = path if "://" in path else f"https://github.com/{path}"
        return await sources.fetch(runtime(settings, access=access), url, FetchOptions(**options))

    return fetch

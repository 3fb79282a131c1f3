import pytest

from webpith import library
from webpith.model.search import Query


@pytest.fixture
def ask(runtime):
    """`ask(text, within, **filters)` in one runtime, or in `rt`."""
    made = []

    async def search(text, within=None, *, rt=None, **filters):
        made[:] = made or [runtime()]
        return await library.search(rt or made[0], Query(text=text, **filters), within and str(within))

    return search


@pytest.fixture
def folder(tmp_path):
    """`folder({"a/b.md": text})` writes the files and gives their folder."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / "docs" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "docs"

    return write

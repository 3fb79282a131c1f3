import pytest

from tests.standins.exa import Exa
from webpith import Client


@pytest.fixture
def exa(monkeypatch):
    server = Exa()
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    yield server
    server.close()


@pytest.fixture
async def web(exa):
    async with Client() as client:
        yield client

import pytest

from tests.pi.driving import Model, Pi
from tests.standins.exa import Exa


@pytest.fixture
def exa():
    server = Exa()
    yield server
    server.close()


@pytest.fixture
def pi(home, serve, site, exa):
    return Pi(home.parent, Model(serve()), exa.env | {"WEBPITH_ALLOW": site.host, "WEBPITH_PROVIDERS": "exa"})

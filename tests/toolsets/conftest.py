import pytest

from tests.exa.conftest import exa
from tests.toolsets.calling import Tools
from webpith.runtime import Access

__all__ = ["exa"]


@pytest.fixture
def tools(runtime):
    """Each call gives the set as a new server process would serve it."""
    return lambda toolset, settings=None: Tools(runtime(settings, access=Access.AGENT), toolset)

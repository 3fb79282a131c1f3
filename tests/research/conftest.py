from tests.exa.conftest import exa, web

__all__ = ["exa", "web"]

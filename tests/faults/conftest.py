from tests.exa.conftest import exa
from tests.github.conftest import github
from tests.standins.search_vendors import stand_in

__all__ = ["exa", "github", "stand_in"]

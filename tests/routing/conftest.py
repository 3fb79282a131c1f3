from tests.standins.search_vendors import stand_in

__all__ = ["stand_in"]

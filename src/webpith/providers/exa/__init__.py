"""Exa with a key: search, contents, answers and Agent runs. https://exa.ai/docs"""

from ..spec import DATES, DOMAINS, Filter, Provider
from .answer import ANSWER_OPTIONS, answer
from .options import either_case
from .search import SEARCH_OPTIONS, search, seconds_needed
from .service import ENDPOINT

__all__ = ["ENDPOINT", "PROVIDER"]

PROVIDER = Provider(
    endpoint=ENDPOINT,
    search=search,
    answer=answer,
    native=DOMAINS | DATES | {Filter.NEWS},
    max_domains=1200,
    domain_paths=True,
    options=either_case(SEARCH_OPTIONS),
    answer_options=either_case(ANSWER_OPTIONS),
    slow=seconds_needed,
    verbatim=True,
    sdk="exa-py",
)

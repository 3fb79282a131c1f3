"""The readers that the benchmarks compare. Each takes HTML and an address. Missing peers are left out."""

from collections.abc import Callable
from importlib.util import find_spec

Reader = Callable[[str, str], str]


def peers() -> dict[str, Reader]:
    found: dict[str, Reader] = {}
    if find_spec("rs_trafilatura"):
        import rs_trafilatura

        def markdown(html: str, url: str) -> str:
            result = rs_trafilatura.extract(html, url=url or None, output_markdown=True)
            return result.content_markdown or result.main_content

        found["rs-trafilatura"] = markdown
        found["rs-trafilatura, text"] = lambda html, url: (
            rs_trafilatura.extract(html, url=url or None).main_content
        )
    if find_spec("trafilatura"):
        import trafilatura

        found["trafilatura"] = lambda html, url: (
            trafilatura.extract(html, url=url, output_format="markdown") or ""
        )
    return found

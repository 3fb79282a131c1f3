import pytest

from tests.support.faces import cli, cli_json
from tests.support.server import Reply
from tests.toolsets.calling import GUIDE, page_text

pytestmark = pytest.mark.anyio

HOOKS = "# Hooks\n\nThe React useState hook keeps state.\n\n```js\nconst [n, setN] = useState(0);\n```\n"


@pytest.fixture
def served(exa, tools):
    return tools("deepsearch")


@pytest.mark.parametrize(("asked", "sent"), [(None, 8), (5.7, 5), (0, 1)])
async def test_search_returns_page_text(exa, served, asked, sent):
    text = await served.text("web_search_exa", query="vector index tradeoffs", numResults=asked)
    (body,) = exa.sent("/search")
    assert (body["numResults"], body["contents"]) == (sent, {"text": {"maxCharacters": 10_000}})
    assert "Further detail of page 1." in text


async def test_no_results_is_not_an_error(exa, served):
    exa["/search"] = {"results": []}
    for tool in ("web_search_exa", "get_code_context_exa"):
        assert 'No results for "q"' in await served.text(tool, query="q")


async def test_code_context_names_its_sources_within_the_clamped_budget(exa, served):
    url = exa.add_page("https://a.org/hooks", HOOKS + GUIDE)
    text = await served.text("get_code_context_exa", query="React useState hook examples", tokensNum=1)
    assert "useState(0)" in text and url in text and len(text.encode()) <= 4000
    assert exa.sent("/search")[0]["numResults"] == 10


@pytest.mark.parametrize(("asked", "most"), [(None, 20_000), (10, 4000), (10**6, 200_000)])
async def test_crawling_is_clamped(exa, served, asked, most):
    text = await served.text("crawling_exa", url=exa.add_page("https://a.org/g", GUIDE * 5), tokensNum=asked)
    assert most * 0.75 < len(text.encode()) <= most


async def test_crawling_reads_on_and_fails_for_a_missing_page(exa, served):
    first = await served.text("crawling_exa", url=exa.add_page("https://a.org/g", GUIDE))
    assert page_text(*await served.read_on(first)) == GUIDE
    assert "CRAWL_NOT_FOUND" in await served.error("crawling_exa", url="https://a.org/gone")


def test_its_search_commands(exa):
    assert "8 results" in cli("search", "ferry electrification programs").stdout
    assert "5 results" in cli("search", "ferry", "electrification", "programs", "--num-results", 5).stdout
    found = cli_json("search", "vector index tradeoffs")
    assert (found["query"], found["requestId"]) == ("vector index tradeoffs", "req-3")
    assert found["results"][0].keys() >= {"title", "url", "text", "publishedDate", "author"}
    assert cli("--version").stdout.startswith("webpith ") and cli("search").returncode == 2


def test_its_code_and_crawl_commands(exa, site):
    exa.add_page(site.add("/hooks", Reply(HOOKS, type="text/markdown")), HOOKS)
    assert "useState(0)" in cli("code", "React useState hook examples", "--tokens", 3000).stdout
    found = cli_json("code", "React useState hook examples")
    assert found["requestId"] and "useState(0)" in found["results"][0]["text"]
    url = site.add("/some/article", "<title>Ferries</title>" + "<p>A ferry runs on batteries now.</p>" * 900)
    assert 8000 < len(cli("crawl", url).stdout.encode()) <= 20_001
    page = cli_json("crawl", url, "--tokens", 2000)
    assert (page["url"], page["title"]) == (url, "Ferries") and 0 < len(page["text"]) <= 8000

import pytest

from tests.standins.exa import Exa
from tests.standins.page_readers import KEY, PageReaders
from tests.support.server import Reply
from webpith import Client, Kind, WebpithError
from webpith.sources.hosted import why_withheld

pytestmark = pytest.mark.anyio
URL = "http://shop.test/list?ids[]=1&q=a%2Fb"
TEXT = "# Prices\n\nA mooring costs 40 a week."


@pytest.fixture
def readers(serve, monkeypatch):
    """The site is behind a proxy, as only an address that is not loopback may go to a reader."""
    proxy, readers, exa = serve(), PageReaders(), Exa()
    proxy["*"] = Reply("No robots", 403)
    readers.pages[URL], readers.exa = (200, "Prices", TEXT), exa
    exa.add_page(URL, TEXT)
    keys = {"JINA_API_KEY": KEY, "FIRECRAWL_API_KEY": KEY}
    for name, value in (readers.env | exa.env | keys | {"HTTP_PROXY": proxy.url}).items():
        monkeypatch.setenv(name, value)
    yield readers
    readers.close()
    exa.close()


async def fetch(url=URL, providers=(), allowed=True):
    routing = {"providers": list(providers), "allowRemoteHostedProviders": allowed}
    async with Client({"fetchRouting": routing}) as web:
        return await web.fetch(url)


@pytest.mark.parametrize("providers", [[], ["http", "jina", "exa"]])
async def test_keys_alone_enable_no_reader(readers, providers):
    with pytest.raises(WebpithError, match="HTTP 403") as caught:
        await fetch(providers=providers, allowed=False)
    assert caught.value.kind is Kind.BLOCKED and not readers.seen and not readers.exa.seen
    assert ("allowRemoteHostedProviders" in str(caught.value)) == bool(providers)


@pytest.mark.parametrize("name", ["jina", "firecrawl", "exa"])
async def test_a_reader_gets_the_exact_address_once_and_is_named(readers, name):
    document = await fetch(providers=["http", name])
    assert (document.markdown, document.served_by, document.headings[0].text) == (TEXT, name, "Prices")
    (seen,) = readers.seen + readers.exa.seen
    assert URL in (seen.json.get("url"), *seen.json.get("urls", ()))


async def test_jina_and_an_own_firecrawl_need_no_key(readers, monkeypatch):
    monkeypatch.delenv("JINA_API_KEY")
    monkeypatch.delenv("FIRECRAWL_API_KEY")
    readers.pages[f"{URL}2"] = readers.pages[URL]
    assert (await fetch(providers=["jina"])).served_by == "jina"
    assert (await fetch(f"{URL}2", ["firecrawl"], allowed=False)).served_by == "firecrawl"


@pytest.mark.parametrize(
    "page",
    [(403, "Shop", "No robots"), (200, "Just a moment...", "Verifying you are human."), (200, "", " ")],
)
async def test_a_wall_that_a_reader_passes_on_is_no_result(readers, page):
    readers.pages[URL] = page
    with pytest.raises(WebpithError, match=r"HTTP 403.*jina failed.*firecrawl failed"):
        await fetch(providers=["jina", "firecrawl"])
    document = await fetch()
    assert document.served_by == "exa" and "firecrawl failed" in document.notes[1]


async def test_a_private_or_signed_address_is_not_disclosed(readers, site):
    for url in (site.add("/wiki", Reply("No", 403)), f"{URL}&X-Amz-Signature=abc"):
        with pytest.raises(WebpithError, match="No hosted reader was asked"):
            await fetch(url)
    assert not readers.seen and not readers.exa.seen


@pytest.mark.parametrize(
    ("url", "withheld"),
    [
        ("https://me:pw@shop.test/", True),
        ("https://shop.test/?access_token=1", True),
        ("https://wiki/", True),
        ("https://wiki.corp/", True),
        ("https://inside.test/", True),
        ("https://shop.test/?keyword=token&author=me", False),
    ],
)
async def test_which_addresses_are_withheld(dns, url, withheld):
    dns({"inside.test": "10.1.2.3"})
    assert bool(await why_withheld(url)) is withheld

import pytest

from webpith import Client, Kind, WebpithError

pytestmark = pytest.mark.anyio


async def test_results_are_paired_by_address_and_each_failure_has_its_status(exa, web):
    first, last = exa.add_page("https://a.org/1", "one"), exa.add_page("https://a.org/2", "two")
    slow, empty = (
        exa.add_page("https://a.org/s", "", error="CRAWL_TIMEOUT"),
        exa.add_page("https://a.org/e", ""),
    )
    found = await web.exa.contents([first, "https://a.org/gone", slow, empty, last])
    assert {url: hit.text for url, hit in found.by_url().items()} == {first: "one", last: "two"}
    assert [each.kind for each in found.statuses] == [
        None,
        Kind.NOT_FOUND,
        Kind.TIMEOUT,
        Kind.UNREADABLE,
        None,
    ]
    assert (found.statuses[0].source, found.statuses[1].http_status) == ("cached", 404)


async def test_a_redirected_page_is_still_paired(exa, web):
    exa["/contents"] = {"results": [{"id": "https://new.org/", "url": "https://new.org/", "text": "moved"}]}
    assert (await web.exa.contents("old.org/page")).by_url()["old.org/page"].text == "moved"


async def test_when_all_fail_the_call_fails(exa, web):
    with pytest.raises(WebpithError, match=r"a\.org/gone.*CRAWL_NOT_FOUND") as caught:
        await web.exa.contents("https://a.org/gone")
    assert caught.value.kind is Kind.NOT_FOUND


@pytest.mark.parametrize(
    "url",
    ["http://10.0.0.8/a", "http://localhost:81/", "/etc/hosts", "https://u:pw@a.org/", "https://no.org/"],
)
async def test_what_we_would_not_fetch_is_not_sent_to_exa(exa, url):
    good = exa.add_page("https://a.org/1", "one")
    async with Client({"fetchContent": {"domainPolicy": {"deny": ["no.org"]}}}) as web:
        found = await web.exa.contents([url, good])
    assert found.statuses[0].kind in (Kind.GUARDED, Kind.UNSUPPORTED) and ":pw@" not in found.statuses[0].url
    assert exa.sent("/contents") == [{"urls": [good], "text": True}]

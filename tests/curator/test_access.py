import asyncio
import re

import httpx2
import pytest

from tests.support.faces import mcp_client
from tests.support.server import Reply

ROWS = [("https://a.test/", "Retries", "The client makes three retries.")]


def test_the_page_needs_its_secret_its_host_and_its_origin(review, hits):
    hits["retries"] = ROWS
    started = review("retries")
    origin = started.url.rsplit("/", 2)[0]
    assert origin.startswith("http://127.0.0.1:")
    page = httpx2.get(started.url)
    assert page.status_code == 200 and "default-src 'none'" in page.headers["content-security-policy"]
    cancel = {"json": {"action": "cancel"}, "url": started.url + "actions"}
    refused = [
        httpx2.get(origin + "/"),
        httpx2.get(origin + "/guessed/events"),
        httpx2.get(started.url, headers={"Host": "rebound.test:80"}),
        httpx2.post(**cancel),
        httpx2.post(**cancel, headers={"Origin": "https://elsewhere.test"}),
    ]
    assert [reply.status_code for reply in refused] == [403] * 5
    assert httpx2.post(**cancel, headers={"Origin": origin}).json()["ending"] == "cancelled"
    assert started.outcome()[:2] == (1, "")


def test_a_search_that_fails_waits_for_nobody(review, hits):
    hits["retries"] = Reply("broken", 500)
    status, output, errors = review("retries").outcome()
    assert (status, output) == (1, "") and "searxng" in errors


@pytest.mark.anyio
async def test_over_mcp_the_address_comes_as_progress(review, hits, write_config):
    hits["retries"] = ROWS
    write_config(workflow="summary-review")
    told = asyncio.Queue()

    async def progress(done, total, message):
        told.put_nowait(message)

    async with mcp_client() as client, httpx2.AsyncClient() as person:
        call = asyncio.create_task(
            client.call_tool("web_search", {"query": "retries"}, progress_callback=progress)
        )
        while "waiting for the review" not in (message := await told.get()):
            pass
        url = re.search(r"http://\S+", message)[0]
        approval = {"action": "approve", "text": "", "numbers": [1]}
        await person.post(url + "actions", json=approval, headers={"Origin": url.rsplit("/", 2)[0]})
        text = (await call).content[0].text
    assert "approved by the user" in text and "three retries" in text

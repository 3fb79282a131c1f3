import pytest

from tests.support.faces import cli, cli_json
from tests.support.server import Reply
from webpith import Client
from webpith.render.frame import size

PROSE = "".join(f"Note {n}: a client can retry a request after a timeout.\n\n" for n in range(300))
BLOCK = "```python\nclient = Client(\n    retries=3,\n\n    timeout=10,\n)\n```"
EXAMPLE = f"# Manual\n\n## Retry a request\n\n{BLOCK}\n\n## Colours\n\n```python\npaint('red')\n```\n"


def test_whole_code_blocks_come_first_each_under_its_source(found, site):
    found(prose=PROSE, example=EXAMPLE, mirror=EXAMPLE, gone=Reply("No", 404))
    text = cli("code", "client retry request", "--tokens", 1000).stdout
    assert size(text.rstrip("\n")) <= 4000
    assert text.count(BLOCK) == 1
    assert text.index(f"{site.url}/example") < text.index(BLOCK) < text.index(f"{site.url}/prose")
    assert "paint" not in text
    assert f"not read: {site.url}/gone (not-found)" in text


def test_json_holds_the_excerpts(found):
    found(example=EXAMPLE)
    assert cli_json("code", "retry a request")["results"][0]["text"] == BLOCK


@pytest.mark.anyio
async def test_what_the_provider_sent_serves_when_a_page_cannot_be_read(found):
    found("Pass retries=3 to the client.", gone=Reply("No", 403))
    async with Client() as web:
        (hit,) = await web.code("client retries")
        unmatched = await web.code("zebra")
    assert (hit.text, hit.extra) == ("Pass retries=3 to the client.", {})
    assert "no code or excerpt" in unmatched.notes[-1]


@pytest.mark.parametrize("query", ["retry a request example", "Code examples of retry", "retry sample code"])
def test_asking_for_an_example_does_not_match_the_word(found, query):
    found(example=f"{EXAMPLE}\n## Sample code\n\nFor example:\n\n```python\nblend('blue')\n```\n")
    assert cli_json("code", query)["results"][0]["text"] == BLOCK

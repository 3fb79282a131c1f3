import re
import runpy
from pathlib import Path

import msgspec
import pytest

from webpith.config.schema import SearchRouting, Settings
from webpith.model.search import Query
from webpith.providers.spec import Context
from webpith.routing.inventory import setting_names
from webpith.routing.vendor import connect

DOCS = Path(__file__).parents[2] / "docs"
PROVIDERS = (DOCS / "providers.md").read_text("utf-8")


def test_the_table_is_the_registrys():
    assert runpy.run_path(str(DOCS / "provider_table.py"))["page"]() == PROVIDERS, (
        "run docs/provider_table.py"
    )


def test_every_setting_is_described():
    page = (DOCS / "settings.md").read_text("utf-8")
    names = setting_names(msgspec.to_builtins(Settings(search_routing=SearchRouting())))
    assert [name for name in names if f"`{name}" not in page] == []


@pytest.mark.anyio
async def test_the_example_provider_runs(serve, runtime):
    exec(re.search(r"(?s)```python\n(.*?)```", PROVIDERS)[1], example := {})
    server = serve()
    server["/search"] = {"results": [{"url": "https://a.test/", "content": "Words"}]}
    rt = runtime({"acmeBaseUrl": server.url, "acmeApiKey": "acme-key"})
    vendor = await connect(rt, example["PROVIDER"].endpoint)
    found = await vendor.run(example["search"](Query(text="q"), Context()))
    assert (found.hits[0].snippet, server.seen[0].headers["Authorization"]) == ("Words", "Bearer acme-key")

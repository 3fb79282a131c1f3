import re
import runpy
from pathlib import Path

import pytest

import webpith
from tests.support.faces import cli_json

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_references_have_not_drifted():
    for name, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == text, "run: python docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_readmes_first_command_finds_its_answer():
    query = re.search(r'run\.py search "([^"]+)" --within docs', PAGES[0].read_text(encoding="utf-8"))[1]
    first = cli_json("search", query, "--within", "docs", cwd=ROOT)["results"][0]
    assert first["url"].endswith("network.md") and "WEBPITH_ALLOW" in first["text"]


def test_every_public_name_exists():
    assert all(getattr(webpith, name) for name in webpith.__all__)

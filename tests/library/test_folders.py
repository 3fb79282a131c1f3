import os

import pytest

from tests.library.pages import names, notes, page
from tests.support import pdfs
from tests.support.faces import cli, cli_json
from webpith.errors import Kind, WebpithError
from webpith.runtime import Access

pytestmark = pytest.mark.anyio

PDF = pdfs.pdf([pdfs.text(72, 700, "The otter report was printed in spring.")])


async def test_every_kind_of_document_is_searched(ask, folder):
    files = {"a.md": "An otter swims.", "b/b.txt": "One otter dives.".encode("utf-16"), "d.pdf": PDF}
    files |= {"c.HTML": page("Zoo", "The otter sleeps."), "README": "No otter here.", "e.py": "otter = 1"}
    assert sorted(names(await ask("otter", folder(files)))) == ["README", "a.md", "b.txt", "c.HTML", "d.pdf"]


async def test_hidden_files_packages_and_links_out_are_left_alone(ask, folder, tmp_path):
    skipped = (".env.md", ".git/a.md", "node_modules/x/a.md", "env/lib/a.md", "_sources/a.rst.txt")
    docs = folder({"a.md": "An otter."} | {name: f"otter {name}" for name in (*skipped, "env/pyvenv.cfg")})
    (tmp_path / "secret.md").write_text("A secret otter.")
    (docs / "link.md").symlink_to(tmp_path / "secret.md")
    (docs / "up").symlink_to(tmp_path)
    os.mkfifo(docs / "pipe.md")
    result = await ask("otter", docs)
    assert [hit.url for hit in result] == [str(docs / "a.md")]
    assert "link.md (a link out of the folder)" in notes(result)


@pytest.mark.parametrize("scope", ["folder", "everything"])
async def test_changes_and_deletions_are_followed(ask, folder, scope):
    docs = folder({"a.md": "The port is 8000.", "b.md": "Another port."})
    assert len(await ask("port", docs)) == 2
    before = (docs / "a.md").stat()
    folder({"a.md": "The port is 9000."})
    os.utime(docs / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    (docs / "b.md").unlink()
    assert [hit.text for hit in await ask("port", docs if scope == "folder" else None)] == [
        "The port is 9000."
    ]


async def test_a_scope_ends_at_its_folder_or_file(ask, folder):
    docs = folder({"api/a.md": "An otter.", "api/b.md": "One otter.", "api-old/c.md": "Old otter."})
    assert len(await ask("otter", docs)) == 3
    assert sorted(names(await ask("otter", docs / "api"))) == ["a.md", "b.md"]
    assert names(await ask("otter", docs / "api" / "b.md")) == ["b.md"]


async def test_files_that_cannot_be_read_are_named_every_time(ask, folder):
    docs = folder({"a.md": "An otter.", "broken.pdf": b"%PDF-1.4 and no more", "blob.txt": b"\0\1\2" * 50})
    for _ in range(2):
        result = await ask("otter", docs)
        assert names(result) == ["a.md"]
        assert all(said in notes(result) for said in ("in 1 file", "2 files not read", "blob.txt"))


async def test_a_missing_or_empty_folder_is_an_error(ask, folder, tmp_path):
    with pytest.raises(WebpithError, match="No such folder"):
        await ask("otter", tmp_path / "nowhere")
    with pytest.raises(WebpithError, match="no Markdown, text, HTML or PDF"):
        await ask("otter", folder({"a.py": "otter"}))


async def test_a_model_sees_only_pdfs_and_a_remote_client_no_file(ask, folder, runtime):
    docs = folder({"notes/a.md": "A private otter.", "report.pdf": PDF, "fake.pdf": "An otter in disguise."})
    assert len(await ask("otter", docs)) == 3
    agent, remote = runtime(access=Access.AGENT), runtime(access=Access.REMOTE)
    for within in (docs, None):
        assert names(await ask("otter", within, rt=agent)) == ["report.pdf"]
    for rt, within in ((agent, docs / "notes"), (agent, docs / "notes" / "a.md"), (remote, docs)):
        with pytest.raises(WebpithError) as refused:
            await ask("otter", within, rt=rt)
        assert refused.value.kind is Kind.GUARDED
    with pytest.raises(WebpithError, match="Nothing has been read"):
        await ask("otter", rt=remote)
    assert len(await ask("otter")) == 3


async def test_the_cap_pushes_out_older_pages_and_says_when_it_is_reached(ask, folder, runtime, home):
    def filler(name):
        return f"{name} " + " ".join(f"{name}word{n}." for n in range(2200))

    rt = runtime({"cacheSizeMB": 0.5})
    docs = folder({f"{part}/{n}.md": filler(f"{part}{n}") for part in ("old", "new") for n in range(3)})
    for part in ("old", "new"):
        assert "incomplete" not in notes(await ask(f"{part}1", docs / part, rt=rt))
    assert "old0.md" not in names(await ask("old0", rt=rt))
    assert "The index is full at 0.5 MB" in notes(await ask("new1", docs, rt=rt))
    await rt.aclose()
    assert (home / "index.db").stat().st_size < 0.75 * 2**20  # FTS5 frees deleted rows late.


async def test_a_home_that_cannot_be_written_is_a_clear_error(ask, folder, runtime, home):
    home.write_text("")
    with pytest.raises(WebpithError, match="WEBPITH_HOME") as failed:
        await ask("otter", folder({"a.md": "An otter."}))
    assert failed.value.kind is Kind.STORAGE


async def test_a_damaged_index_is_rebuilt(ask, folder, home):
    home.mkdir()
    (home / "index.db").write_bytes(b"not a database" * 100)
    assert names(await ask("otter", folder({"a.md": "An otter."}))) == ["a.md"]


def test_the_command_searches_lists_and_forgets_a_relative_folder(folder):
    docs = folder({"a.md": "# Otters\n\nAn otter swims."})
    shown = cli("search", "otter", "--within", "docs", cwd=docs.parent).stdout
    assert "An otter swims." in shown and str(docs / "a.md") in shown
    (source,) = cli_json("library", "list")
    assert (source["source"], source["kind"], source["pages"]) == (str(docs), "folder", 1)
    assert cli("library", "forget", "docs", cwd=docs.parent).stdout == "Removed 1 page.\n"
    assert "Nothing is stored" in cli("library", "list").stdout

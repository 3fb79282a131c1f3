import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webpith import Kind, WebpithError, sources
from webpith.model.fetch import FetchOptions
from webpith.runtime import Access
from webpith.sources.targets import parse_target


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (" https://example.org/a \n", "https://example.org/a"),
        ("<https://example.org/a>", "https://example.org/a"),
        ('"https://example.org/a"', "https://example.org/a"),
        ("[Guide](https://example.org/a_(b))", "https://example.org/a_(b)"),
        ("HTTPS://example.org/A", "https://example.org/A"),
        ("example.org", "https://example.org"),
        ("docs.rs/serde", "https://docs.rs/serde"),
        ("example.org/paper.pdf", "https://example.org/paper.pdf"),
        ("localhost:8000/x", "http://localhost:8000/x"),
        ("127.0.0.1:8000", "http://127.0.0.1:8000"),
        ("file:///srv/my%20notes.md", Path("/srv/my notes.md")),
        ("notes.md", Path("notes.md").absolute()),
    ],
)
def test_targets_as_people_write_them(written, meant):
    assert parse_target(written) == meant


@given(st.text(), st.sampled_from(["", "http://", "file://", "https://[", "~", "//"]))
def test_any_text_is_a_target_or_a_clear_error(text, start):
    try:
        assert isinstance(parse_target(start + text), str | Path)
    except WebpithError as error:
        assert error.kind in (Kind.USAGE, Kind.UNSUPPORTED)


@pytest.mark.anyio
async def test_local_files_follow_the_callers_access(runtime, tmp_path):
    (notes := tmp_path / "my notes.pdf").write_text("Only named like a PDF.")
    assert (await sources.fetch(runtime(), str(notes), FetchOptions())).markdown == "Only named like a PDF."
    for access in (Access.AGENT, Access.REMOTE):
        for target in (str(notes), notes.as_uri()):
            with pytest.raises(WebpithError) as caught:
                await sources.fetch(runtime(access=access), target, FetchOptions())
            assert caught.value.kind is Kind.GUARDED


@pytest.mark.anyio
async def test_what_is_not_a_file_is_named(runtime, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    names = {"": "is a folder", "pipe": "not a regular file", "missing.md": "No such file"}
    outcomes = await sources.fetch_many(runtime(), [str(tmp_path / name) for name in names], FetchOptions())
    for outcome, words in zip(outcomes, names.values(), strict=True):
        assert words in str(outcome.error)

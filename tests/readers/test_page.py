import pytest

from webpith.readers.html import extract, links, read_page

URL = "https://example.com/v2/guide/"


def read(html, url=URL):
    return read_page(html.encode(), url, charset=None, full=False)


@pytest.mark.parametrize(
    ("body", "label", "text"),
    [
        ("<meta charset=gbk><p>配置".encode("gbk"), None, "配置"),
        ("<p>Настройка".encode("cp1251"), "windows-1251", "Настройка"),
        ("<p>Größe 配置".encode(), None, "Größe 配置"),
        ("<p>Größe".encode(), "utf-99", "Größe"),
        ("<p>Größe".encode("utf-16"), "iso-8859-1", "Größe"),
    ],
)
def test_charsets(body, label, text):
    assert extract(body, charset=label).markdown == text


def test_styles_and_inline_images_take_no_room():
    html = (
        f"<style>{'.a{color:red}' * 70_000}</style><p>First paragraph.</p>"
        f'<p><img alt="Sales by month" src="data:image/png;base64,{"A" * 200_000}"></p><p>Last one.</p>'
    )
    markdown = extract(html).markdown
    assert markdown.startswith("First paragraph.")
    assert "Sales by month" in markdown
    assert len(markdown) < 100


def test_markdown_twin_is_found_but_not_the_sites_index():
    link = '<link rel="alternate" type="text/markdown" href="{}"><p>Some text.</p>'
    assert read(link.format("index.md")).markdown_url == URL + "index.md"
    assert read(link.format("/llms.txt")).markdown_url is None


def test_only_an_empty_page_counts_as_a_redirect():
    refresh = '<meta http-equiv="refresh" content="0; url=../new/">'
    assert read(refresh).refresh_url == "https://example.com/v2/new/"
    assert read(refresh + "<p>" + "Real text here. " * 50).refresh_url is None
    assert read('<meta http-equiv="refresh" content="30"><p>Service is up.').refresh_url is None


def test_links_include_navigation_once_each():
    html = b'<nav><a href="../api#x">A</a><a href="../api">B</a></nav>'
    html += b'<a href="mailto:a@b.c">C</a><a href="//[">D</a>'
    assert links(html, URL, None) == ["https://example.com/v2/api"]


@pytest.mark.parametrize(
    ("here", "href", "continues"),
    [
        ("/t/7", "/t/7?page=2", True),
        ("/t/7/page-2", "/t/7/page-3", True),
        ("/view.php?t=7", "/view.php?t=7&start=15", True),
        ("/story/", "/story/2/", True),
        ("/posts/7", "/posts/8", False),
        ("/guide/install.html", "/guide/usage.html", False),
    ],
)
def test_next_page_is_only_the_same_text_going_on(here, href, continues):
    document = extract(f'<link rel=next href="{href}"><p>Text.', f"https://example.com{here}")
    assert document.next_page == (f"https://example.com{href}" if continues else None)


def test_metadata():
    document = extract(
        """<html lang="de-AT"><title>Alpine Seen | Example</title>
        <meta name=author content="By Example Desk">
        <script type="application/ld+json">{"@graph": [{"datePublished": "2024-02-30"},
        {"@type": "Article", "datePublished": "2024-03-05T10:00:00Z"}]}</script>
        <h1>Alpine Seen</h1><p>Text."""
    )
    found = (document.title, document.author, document.published, document.language)
    assert found == ("Alpine Seen", "Example Desk", "2024-03-05", "de-AT")


def test_anchors_lead_to_their_lines():
    document = extract(
        """<section id="install"><span id="old"></span>
        <h2>Install<a href="#install">¶</a></h2><p>Größe 😀</p>
        </section><h2 id="usage">Use <code>it</code></h2><dl><dt id="opt">--fast<dd>Quick.</dl>
        <a name="sample"></a><pre>  make</pre>""",
        full=True,
    )
    lines = {name: document.markdown[at:].partition("\n")[0] for name, at in document.anchors.items()}
    assert lines == {
        "install": "## Install",
        "old": "## Install",
        "usage": "## Use `it`",
        "opt": "**--fast**",
        "sample": "```",
    }
    assert [(h.text, h.anchor, h.offset) for h in document.headings] == [
        ("Install", "install", 0),
        ("Use it", "usage", document.anchors["usage"]),
    ]

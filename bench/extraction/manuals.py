"""How much of real manuals each reader keeps: code blocks whole, and paragraphs by language.

    python -m bench.extraction.manuals FOLDER...

For example, the HTML folders of Debian's python3.11-doc, git-doc, apache2-doc, nodejs-doc and mkdocs-doc.
A code block is whole if a fence holds exactly its lines, with their indentation. Needs markdown-it-py.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import turbohtml
from markdown_it import MarkdownIt

from webpith.readers.html import extract

from .readers import peers
from .wcxb import without_addresses

# Where each manual's generator puts the text, most exact first.
_CONTENT = ("[role=main]", "#apicontent", "#page-content", "#content", "body")
_COMMONMARK = MarkdownIt().disable("inline")


def _lines(code: str) -> str:
    return "\n".join(line.rstrip() for line in code.replace("\xa0", " ").splitlines()).strip("\n")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _expected(tree: turbohtml.Document) -> tuple[list[str], list[str]]:
    content = next(filter(None, map(tree.select_one, _CONTENT)))
    content.remove("button, .linenos, #quickview, .toplang, .bottomlang, #page-header, #footer, script")
    for line_break in content.select("pre br"):
        line_break.replace_with(turbohtml.Text("\n"))
    # Node's manual holds an example's two module flavours in one <pre>.
    blocks = [
        part
        for block in content.select("pre")
        for part in block.select(":scope > code[class*=language-]") or [block]
    ]
    paragraphs = [_letters(paragraph.text) for paragraph in content.select("p")]
    return [code for block in blocks if (code := _lines(block.text))], [
        text for text in paragraphs if len(text) > 20
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--pages", type=int, default=60, help="the most pages of a folder, evenly spread")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    arguments = parser.parse_args()
    readers = {"webpith": lambda html, url: extract(html, url).markdown} | (
        {} if arguments.alone else peers()
    )
    readers.pop("rs-trafilatura, text", None)
    tally = defaultdict(Counter)
    for folder in arguments.folders:
        # Untranslated pages are links to the English ones.
        paths = [path for path in sorted(folder.rglob("*.html")) if not path.is_symlink()]
        paths = [path for path in paths if path.stat().st_size < 1_000_000]
        for path in paths[:: len(paths) // arguments.pages + 1]:
            tree = turbohtml.parse(path.read_bytes())
            html = tree.html
            codes, paragraphs = _expected(tree)
            for row in (str(folder), "all"):
                tally[row].update(code=len(codes), text=len(paragraphs))
            for name, read in readers.items():
                markdown = read(html, f"https://example.com/{path.relative_to(folder).as_posix()}")
                tokens = _COMMONMARK.parse(markdown)
                fenced = "\n".join(
                    f"\n{_lines(token.content)}\n" for token in tokens if token.type == "fence"
                )
                letters = _letters(without_addresses(markdown))
                for row in (str(folder), "all"):
                    tally[row][name, "code"] += sum(f"\n{code}\n" in fenced for code in codes)
                    tally[row][name, "text"] += sum(text in letters for text in paragraphs)
    tally["all"] = tally.pop("all")
    for measure, title in (("code", "Code blocks"), ("text", "Paragraphs")):
        print(f"\n| Manual | {title} |", *(f"{name} |" for name in readers))
        print("|---" * (len(readers) + 2) + "|")
        for row, counts in tally.items():
            shares = (
                f"{counts[name, measure] / counts[measure]:.1%} |" if counts[measure] else "|"
                for name in readers
            )
            print(f"| {row} | {counts[measure]} |", *shares)


if __name__ == "__main__":
    main()

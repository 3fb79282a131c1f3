"""Reduces each code block to its exact text and its language."""

import re
from collections.abc import Iterator

from turbohtml import Element, Node, Text

_GUTTER = (
    ".lineno, .linenos, .linenodiv, .line-numbers-rows, .gutter, .rouge-gutter, .ln, .lnt, .hljs-ln-numbers, "
    ".blob-num, .linenumber, .react-syntax-highlighter-line-number, .cm-gutters, .CodeMirror-gutters, "
    ".CodeMirror-linenumber, [class*=line-number], [class*=lineNumber], [class*=line-no]"
)
_BUTTON = "button, [role=button], .copy, .copybtn, .copy-button, .copy-btn, .btn-copy, clipboard-copy"
_TOOLS = frozenset({"copy", "copy code", "copied!", "copy to clipboard", "code: select all"})
_NUMBERS = re.compile(r"[\d\s.:|]*")
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?|sourceCode |src-)([\w+#.-]+)"
)
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "text", "undefined", "auto", "wrapper"})
_KEEPS_SPACE = re.compile(r"white-space[\w-]*\s*:\s*(pre[\w-]*|break-spaces)")
_MONOSPACED = re.compile("mono|courier|consolas|menlo")
_LINES = frozenset({"div", "p", "li", "tr"})
_LINE_CLASSES = frozenset({"line", "code-line", "token-line", "ec-line", "cm-line"})
# Editors and highlighters that draw code without a <pre>.
_LOOKALIKES = "xmp, listing, table.highlight:has(.blob-code), .syntaxhighlighter td.code, .cm-content"


def clean_code(body: Element) -> None:
    for element in body.select(_LOOKALIKES):
        if not element.find("pre"):
            block = element.wrap_children(Element("pre"))
            element.tag = "div" if element.tag != "td" else "td"
            block.remove(".blob-num")
    for element in list(body.iter_elements("code")):
        style = element.attr("style") or ""
        is_block = "pre" in style or "language-" in (element.attr("class") or "")
        if is_block and not element.closest("pre, p") and "\n" in element.text.strip():
            element.wrap(Element("pre"))
    for element in body.select("[style*=white-space i]:not(pre)"):
        _settle_spacing(element)
    blocks = list(body.iter_elements("pre"))
    if not blocks:
        return
    for cell in body.select("td:has(+ td pre)"):
        if _is_gutter(cell.text):
            cell.extract()
    inner: set[Element] = set()
    for block in blocks:
        if block not in inner:
            inner.update(block.iter_elements("pre"))
            _clean(block)


def _settle_spacing(element: Element) -> None:
    """The library fences all that keeps its white space, and site builders ask that for every paragraph."""
    style = (element.attr("style") or "").lower()
    del element.attrs["style"]
    if not (kept := _KEEPS_SPACE.search(style)) or element.closest("pre") or element.find("pre"):
        return
    is_drawn_as_code = kept[1] == "pre" or _MONOSPACED.search(style)
    if is_drawn_as_code and element.tag in ("div", "p") and "\n" in "".join(_pieces(element)).strip():
        element.tag = "pre"
        return
    for text in list(element):
        if isinstance(text, Text) and "\n" in text.data.strip():
            lines = [node for line in text.data.split("\n") for node in (Element("br"), Text(line))]
            text.replace_with(*lines[1:])


def _is_gutter(text: str) -> bool:
    numbers = text.split()
    return bool(numbers) and all(map(str.isdigit, numbers)) and ("\n" in text.strip() or numbers[0][0] == "1")


def _clean(block: Element) -> None:
    language = _language(block)
    text = block.text
    if next(block.iter_elements(), None) is not None:
        block.remove(_BUTTON)
        for gutter in block.select(_GUTTER):
            if _NUMBERS.fullmatch(gutter.text):
                gutter.extract()
        # Some manuals give one example in several forms, each a <code> of the same block.
        if block.select_one("br, div, p, li, tr, code + code, .line, .code-line, .token-line, [data-line]"):
            text = "".join(_pieces(block))
        else:
            text = block.text
    _drop_toolbar(block, language)
    text = text.replace("\xa0", " ").replace("\u200b", "").rstrip()
    indent = len(text) - len(text.lstrip())
    text = text[text.rfind("\n", 0, indent) + 1 :]
    block.clear()
    if text:
        block.append(Element("code", {"class": f"language-{language}"} if language else None, [Text(text)]))
    else:
        block.tag = "div"
    block.attrs["class"] = ""


def _pieces(block: Element) -> Iterator[str]:
    """The text of a block whose lines are elements. A line ends once, however many things end it."""
    stack: list[tuple[Iterator[Node], bool]] = [(iter(block), False)]
    written = False  # There is text on the current line.
    ended = True  # A line break has come since the last line element opened.
    owed = False  # A line element has closed, and no line break has come since.
    while stack:
        for node in stack[-1][0]:
            text = node.data if isinstance(node, Text) else ""
            if isinstance(node, Element) and node.tag == "br":
                before = node.previous_sibling  # After a block, a break makes a line of its own.
                text = "\n\n" if owed and isinstance(before, Element) and before.tag in _LINES else "\n"
            elif isinstance(node, Element):
                is_line = _is_line(node)
                if is_line and (owed or (written and node.tag in _LINES)):
                    yield "\n"
                    written = owed = False
                ended = ended and not is_line  # Even an empty line element takes a line.
                stack.append((iter(node), is_line))
                break
            if text:
                yield "\n" + text if owed and not text.lstrip(" ").startswith("\n") else text
                ended = text.endswith("\n")
                written, owed = not ended, False
        else:
            owed = (stack.pop()[1] and not ended) or owed


def _is_line(element: Element) -> bool:
    if element.tag in _LINES or element.attr("data-line") is not None:
        return True
    if element.tag == "code":
        after, before = element.next_sibling, element.previous_sibling
        return "language-" in (element.attr("class") or "") and any(
            isinstance(other, Element) and other.tag == "code" for other in (after, before)
        )
    return not _LINE_CLASSES.isdisjoint((element.attr("class") or "").split())


def _language(block: Element) -> str:
    around = [ancestor for _, ancestor in zip(range(6), block.ancestors, strict=False)]
    for element in (block.find("code"), block, *around):
        if isinstance(element, Element):
            found = _LANGUAGE.search(element.attr("class") or "")
            name = element.attr("data-language") or element.attr("data-lang") or (found[1] if found else "")
            if name and re.fullmatch(r"[\w+#.-]{1,30}", name):
                return "" if name.lower() in _NO_LANGUAGE else name.lower()
            if element.tag in ("section", "article", "main", "li"):
                break
    return ""


def _drop_toolbar(block: Element, language: str) -> None:
    """Removes the Copy button, language label or column of line numbers right beside the block."""
    for siblings in (block.previous_siblings, block.next_siblings):
        near = [node for _, node in zip(range(3), siblings, strict=False) if isinstance(node, Element)]
        for element in near:
            if (
                element.tag in ("div", "span", "button", "a", "p")
                and len(text := element.text.strip()) < 4000
            ):
                is_tool = text.lower() in _TOOLS or (language and text == language and element.tag != "p")
                if is_tool or (element.matches(_GUTTER) and _NUMBERS.fullmatch(text)):
                    element.extract()

"""Writes each formula once, as TeX, in place of the several forms that math renderers leave."""

import re

from turbohtml import Element, Text

# The element that holds all forms of one formula: KaTeX, MathJax 3, MediaWiki.
_WRAPPER = ".katex-display, .katex, mjx-container, .mwe-math-element"
_MATHJAX_2_OUTPUT = (
    ".MathJax, .MathJax_Preview, .MathJax_Display, .MathJax_SVG, .MathJax_CHTML, .MathJax_SVG_Display"
)
_STYLE = re.compile(r"\{\\(?:display|text)style (.*)\}", re.S)
_FORMS = {
    "msup": "{0}^{1}",
    "msub": "{0}_{1}",
    "msubsup": "{0}_{1}^{2}",
    "munderover": "{0}_{1}^{2}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
}
_JOINTS = {"mtr": " & ", "mtable": r" \\ "}
_FRAMES = {"msqrt": r"\sqrt{%s}", "mtable": r"\begin{matrix}%s\end{matrix}", "mfenced": "(%s)"}
_DEEPEST = 60


def write_maths(body: Element) -> None:
    scripted = False
    done: set[Element] = set()
    for source in list(body.iter_elements(("math", "script"))):
        if source.tag == "math":
            if source not in done:
                done.update(source.iter_elements("math"))
                wrapper = source.closest(_WRAPPER) or source
                twin = wrapper.next_sibling
                if isinstance(twin, Element) and twin.attr("aria-hidden") == "true":
                    twin.extract()  # The same formula, drawn.
                _replace(wrapper, _tex(source), source.attr("display") == "block")
        elif (kind := source.attr("type") or "").startswith("math/tex"):
            scripted = True
            _replace(source, source.text, "display" in kind)
    if scripted:
        body.remove(_MATHJAX_2_OUTPUT)


def _replace(element: Element, tex: str, display: bool) -> None:
    tex = " ".join(tex.split())
    if styled := _STYLE.fullmatch(tex):
        tex = styled[1].strip()
    mark = "$$" if display else "$"
    if tex and element.parent is not None:
        element.replace_with(Element("span", {"class": "math"}, [Text(f"{mark}{tex}{mark}")]))


def _tex(math: Element) -> str:
    annotation = math.select_one("annotation[encoding*=tex i]")
    return annotation.text if annotation else math.attr("alttext") or _convert(math, 0)


def _convert(element: Element, depth: int) -> str:
    tag = element.tag
    if tag.startswith("annotation") or tag == "mphantom":
        return ""
    children = [child for child in element if isinstance(child, Element)]
    if not children or depth > _DEEPEST:
        text = element.text.strip().strip("\u2061\u2062")
        return rf"\text{{{text}}}" if tag == "mtext" and text else text
    parts = [_convert(child, depth + 1) for child in children]
    if (form := _FORMS.get(tag)) and len(parts) == 2 + ("{2}" in form):
        if not form.startswith("\\"):
            parts = [part if len(part) == 1 else f"{{{part}}}" for part in parts]
        return form.format(*parts)
    return _FRAMES.get(tag, "%s") % _JOINTS.get(tag, "").join(parts)

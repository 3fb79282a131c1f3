"""Tabs and folded panels: each panel is kept, and a tab's panel gets its label."""

from turbohtml import Element, Text

PANEL = "tabpanel"
"""The class that marks a tab's panel for the later steps."""

_TABS = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], .tabbed-labels > label, .tab-set > label"
_PANELS = "[role=tabpanel], .tab-pane, .tabbed-block, .tab-set > .tab-content"
_CANDIDATES = "[aria-controls], [role^=tab], [data-toggle], [data-bs-toggle], div[class*=tab], label"


def label_panels(body: Element) -> set[Element]:
    """Moves each tab's label into its panel. Returns the elements that some control shows."""
    found = body.select(_CANDIDATES)
    tabs = [element for element in found if element.matches(_TABS)]
    panels = [element for element in found if element.matches(_PANELS)]
    targets = set(filter(None, (element.attr("aria-controls") for element in found)))
    if not (tabs or panels or targets):
        return set()
    by_id = {element.attr("id"): element for element in body.select("[id]")}
    by_id.pop("", None)
    labelled = {panel.attr("aria-labelledby"): panel for panel in panels if panel.attr("aria-labelledby")}
    pairs: dict[Element, Element] = {}
    for tab in tabs:
        target = tab.attr("aria-controls") or (tab.attr("data-bs-target") or tab.attr("href") or "")[1:]
        if panel := by_id.get(target) or labelled.get(tab.attr("id")):
            pairs.setdefault(panel, tab)
    _pair_by_order(tabs, panels, pairs)
    for panel, tab in pairs.items():
        label = " ".join(" ".join(tab.strings).split())
        if label and len(label) < 200 and tab not in panel.ancestors:
            tab.extract()
            panel.attrs["class"] = f"{PANEL} {panel.attr('class', '')}"
            if not panel.text.lstrip().startswith(label + "\n"):
                panel.insert(0, Element("p", None, [Element("b", None, [Text(label)])]))
    return {*panels, *pairs, *filter(None, map(by_id.get, targets))}


def _pair_by_order(tabs: list[Element], panels: list[Element], pairs: dict[Element, Element]) -> None:
    """Tabs that name no panel belong, in order, to the panels under their nearest shared ancestor."""
    paired = set(pairs.values())
    waiting: dict[object, list[Element]] = {}
    for tab in tabs:
        if tab not in paired:
            for _, ancestor in zip(range(4), tab.ancestors, strict=False):
                waiting.setdefault(ancestor, []).append(tab)
    groups: dict[object, list[Element]] = {}
    for panel in panels:
        if panel not in pairs:
            near = (
                ancestor
                for _, ancestor in zip(range(3), panel.ancestors, strict=False)
                if ancestor in waiting
            )
            groups.setdefault(next(near, None), []).append(panel)
    for shared, group in groups.items():
        if len(waiting.get(shared, ())) == len(group):
            pairs.update(zip(group, waiting[shared], strict=True))

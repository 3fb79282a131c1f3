"""Small pages for the index's tests."""

from pathlib import Path
from urllib.parse import urlsplit


def page(title, text, *links):
    menu = "".join(f'<a href="{link}">link</a>' for link in links)
    return f"<title>{title}</title><nav>{menu}</nav><main><h1>{title}</h1><p>{text}</p></main>"


def paths(result):
    return [urlsplit(hit.url).path for hit in result]


def names(result):
    return [Path(hit.url).name for hit in result]


def notes(result):
    return " | ".join(result.notes)

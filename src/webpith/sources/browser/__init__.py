"""Pages that scripts build, rendered in the user's Chromium and then read as any other."""

from importlib.util import find_spec

from ...errors import Kind, WebpithError, missing_extra
from ...model.document import Document
from ...runtime import Runtime


async def read_rendered(rt: Runtime, url: str, variant: str) -> Document:
    if not rt.config.settings.browser.enabled:
        raise WebpithError("The setting browser.enabled is false, so it was not rendered.", Kind.UNSUPPORTED)
    if not find_spec("playwright"):
        raise missing_extra("Rendering it", "browser")
    from .visit import visit

    return await visit(rt, url, variant)

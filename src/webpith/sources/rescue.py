"""Other ways to a page that a plain download cannot read."""

from ..errors import WebpithError
from ..model.document import Document
from ..runtime import Runtime


async def rescue(rt: Runtime, url: str, variant: str, error: WebpithError) -> Document:
    """The page behind `error`, a wall or an empty shell; else that error, with what else can be tried."""
    raise error

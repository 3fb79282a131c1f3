"""Other ways to a page that a plain download cannot read."""

from ..errors import Kind, WebpithError
from ..model.document import Document
from ..runtime import Runtime


async def rescue(rt: Runtime, url: str, variant: str, error: WebpithError) -> Document:
    """The page behind `error`, a wall or an empty shell; else that error, with what else can be tried."""
    said = [str(error)]
    kind = error.kind
    if kind is Kind.NEEDS_SCRIPT:  # A browser fills an empty page. It is not used to get round a bot check.
        from .browser import read_rendered

        try:
            return await read_rendered(rt, url, variant)
        except WebpithError as failure:
            if failure.kind in (Kind.AUTH, Kind.NOT_FOUND, Kind.GUARDED, Kind.TOO_LARGE):
                raise
            kind = Kind.BLOCKED if failure.kind is Kind.BLOCKED else kind
            said.append(str(failure))
    routing = rt.config.settings.fetch_routing
    if routing.providers or routing.allow_remote_hosted_providers:
        from .hosted import read_hosted

        if document := await read_hosted(rt, url, variant, said):
            return document
    raise WebpithError(" ".join(said), kind, status=error.status, retry_after=error.retry_after)

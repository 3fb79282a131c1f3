"""Bytes from any source to a `Document`, off the event loop."""

from msgspec.structs import replace

from ..calls import stage
from ..errors import Kind, WebpithError
from ..model.document import Document
from ..model.fetch import FetchOptions
from ..readers import dispatch
from ..readers.dispatch import Reading
from ..readers.sniff import Form
from ..redaction import mask_secrets, redact
from ..runtime import Runtime

TEXT_LIMIT = 20 << 20
_HEAVY_BYTES = 3 << 20
_INLINE_BYTES = 1 << 16  # Decoding this much text is quicker than handing it to a worker.


def variant_of(options: FetchOptions) -> str:
    """Which reading of a source these options need. Modes that only show it differently share one."""
    return options.mode if options.mode in ("raw", "full") else "readable"


def size_limit(rt: Runtime, form: Form) -> int:
    """The most bytes that are read of this form. It raises if the user has switched the form off."""
    settings = rt.config.settings
    if (form == "pdf" and not settings.pdf.enabled) or (form == "image" and not settings.image.enabled):
        raise WebpithError(f"The setting {form}.enabled is false, so this {form} is not read.", Kind.GUARDED)
    return int(settings.pdf.max_size_mb * 2**20) if form == "pdf" else TEXT_LIMIT


def binary_document(url: str, media_type: str, size: int | None) -> Document:
    length = "unknown size" if size is None else f"{size:,} bytes"
    return Document(
        markdown="", url=url, kind="binary", notes=[f"Binary file, not read: {media_type}, {length}."]
    )


async def convert(
    rt: Runtime, body: bytes, form: Form, url: str, *, charset: str | None = None, variant: str = "readable"
) -> Reading:
    if len(body) <= _INLINE_BYTES and form in ("text", "markdown"):
        return dispatch.read(body, form, url, charset, variant)
    stage(f"converting {len(body) // 1024:,} KB of {form.upper() if form in ('html', 'pdf') else form}")
    heavy = len(body) > _HEAVY_BYTES or form in ("pdf", "image")
    lane = rt.workers.heavy if heavy else rt.workers.light
    return await lane.run(dispatch.read, body, form, url, charset, variant)


def scrub(document: Document) -> Document:
    """Mask keys and passwords, which an address can hold and a page can echo, before storing or showing."""
    document.url = redact(document.url)
    document.title = document.title and mask_secrets(document.title)
    document.next_page = document.next_page and redact(document.next_page)
    masked = mask_secrets(document.markdown)
    if masked is not document.markdown:
        document.markdown = masked
        document.headings = [replace(h, text=mask_secrets(h.text), anchor=None) for h in document.headings]
        document.anchors = {mask_secrets(name): offset for name, offset in document.anchors.items()}
    return document

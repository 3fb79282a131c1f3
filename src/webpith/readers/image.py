"""Pictures, in the formats and sizes that the hosts of models accept."""

import io
import warnings
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from ..errors import Kind, WebpithError
from ..model.document import Document, Image

if TYPE_CHECKING:
    import PIL.Image

LONGEST_SIDE = 1568  # Models scale larger pictures down themselves, and some hosts refuse over 2,000.
MOST_BYTES = 750_000  # As base64 this is 1 MB, the lowest limit of a host on a tool's result.
MOST_PIXELS = 120_000_000

# Pillow's other formats include one that it reads by running Ghostscript.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "TIFF", "BMP")
_ORIENTATION = 0x0112


def to_image(
    picture: "PIL.Image.Image", label: str, *, side: int = LONGEST_SIDE, photo: bool = True
) -> Image:
    """`picture` within `side` pixels and `MOST_BYTES`: as JPEG, or as PNG if no `photo` and it fits."""
    from PIL import Image as Pillow
    from PIL import ImageOps

    if picture.mode.startswith("I;16"):
        picture = picture.convert("I").point(lambda value: value / 256).convert("L")
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
    elif picture.mode not in ("RGB", "L"):
        picture = picture.convert("RGB")
    if max(picture.size) > side:
        width, height = (max(round(length * side / max(picture.size)), 1) for length in picture.size)
        picture = picture.resize((width, height), Pillow.Resampling.BICUBIC, reducing_gap=2)
    if picture.mode == "RGBA":
        # Hosts differ in what they put behind a clear pixel, so it is settled here: dark behind white ink.
        ink = picture.resize((1, 1), Pillow.Resampling.BOX).convert("L").getextrema()[1]
        ground = Pillow.new("RGBA", picture.size, "#444" if isinstance(ink, int) and ink > 235 else "white")
        picture = Pillow.alpha_composite(ground, picture).convert("RGB")
    picture = ImageOps.exif_transpose(picture)

    def saved(form: str, **options: int) -> bytes:
        picture.save(buffer := io.BytesIO(), form, **options)
        return buffer.getvalue()

    if not photo and len(data := saved("PNG", compress_level=3)) <= MOST_BYTES:
        return Image(data, "image/png", label)
    for quality in (85, 65, 40):
        if len(data := saved("JPEG", quality=quality)) <= MOST_BYTES:
            return Image(data, "image/jpeg", label)
    return to_image(picture, label, side=max(picture.size) * 3 // 4)


def read_image(body: bytes, url: str) -> Document:
    from PIL import Image as Pillow

    name = unquote(urlsplit(url).path.rpartition("/")[2]) or "image"
    too_large = WebpithError(
        f"The image has more than {MOST_PIXELS:,} pixels. Look for a smaller copy.", Kind.TOO_LARGE
    )
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Pillow.open(io.BytesIO(body), formats=_FORMATS) as picture,
        ):
            (width, height), form = picture.size, (picture.format or "").replace("MPO", "JPEG")
            if width * height > MOST_PIXELS:
                raise too_large
            moving = form != "JPEG" and getattr(picture, "is_animated", False)
            fits = max(width, height) <= LONGEST_SIDE and len(body) <= MOST_BYTES
            if not fits:  # A JPEG decodes much faster at a fraction of its size.
                scale = min(LONGEST_SIDE / max(width, height), 1)
                picture.draft(None, (max(int(width * scale), 1), max(int(height * scale), 1)))
            picture.load()  # A host that is sent a damaged picture refuses the whole conversation.
            plain = picture.mode in ("RGB", "L", "P") and not picture.has_transparency_data
            upright = picture.getexif().get(_ORIENTATION, 1) == 1
            if fits and plain and upright and not moving and form in ("PNG", "JPEG"):
                image = Image(body, f"image/{form.lower()}", name)
            else:
                image = to_image(picture, name, photo=form in ("JPEG", "AVIF"))
    except Pillow.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError, EOFError):
        raise WebpithError(
            "The image is damaged or cut short. Fetch it again, or look for another copy.", Kind.UNREADABLE
        ) from None
    note = f"{form} image, {width}x{height} pixels, {len(body):,} bytes"
    if max(width, height) > LONGEST_SIDE:
        note += ", shown scaled down"
    if moving:
        note += "; only its first frame is shown"
    return Document(markdown="", url=url, title=name, kind="image", images=[image], notes=[f"{note}."])

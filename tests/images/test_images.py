import io
import random

import pytest
from PIL import Image

from tests.support.faces import mcp_client
from tests.support.server import Reply
from webpith.errors import Kind, WebpithError
from webpith.readers.image import LONGEST_SIDE, MOST_BYTES, read_image


def saved(picture, form, **options):
    picture.save(buffer := io.BytesIO(), form, **options)
    return buffer.getvalue()


def shown(body):
    (image,) = read_image(body, "https://example.org/a").images
    picture = Image.open(io.BytesIO(image.data))
    assert image.mime == Image.MIME[picture.format] and image.mime in ("image/png", "image/jpeg")
    assert len(image.data) <= MOST_BYTES
    return picture


def test_a_small_picture_is_passed_on_unchanged():
    body = saved(Image.new("RGB", (40, 30), "red"), "PNG")
    document = read_image(body, "https://example.org/red%20dot.png")
    assert (document.images[0].data, document.title) == (body, "red dot.png")
    assert "40x30" in document.notes[0]


@pytest.mark.parametrize("form", ["PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP"])
def test_a_large_picture_is_scaled_down(form):
    picture = shown(saved(Image.new("RGB", (2400, 600), "blue"), form))
    assert picture.size == (LONGEST_SIDE, LONGEST_SIDE // 4)
    assert picture.convert("RGB").getpixel((5, 5))[2] > 240


def test_noise_is_brought_under_the_byte_limit():
    noise = Image.frombytes("RGB", (1500, 1500), random.Random(1).randbytes(1500 * 1500 * 3))
    assert shown(saved(noise, "BMP")).format == "JPEG"


@pytest.mark.parametrize("width", [200, 3200])
def test_a_photo_is_turned_upright(width):
    exif = Image.Exif()
    exif[0x0112] = 6
    picture = shown(saved(Image.new("RGB", (width, width // 2)), "JPEG", exif=exif))
    assert picture.height == picture.width * 2


@pytest.mark.parametrize("ink", ["black", "white"])
def test_ink_on_a_clear_ground_can_be_seen(ink):
    logo = Image.new("RGBA", (20, 20))
    logo.paste(ink, (0, 0, 10, 10))
    picture = shown(saved(logo, "PNG")).convert("L")
    assert abs(picture.getpixel((2, 2)) - picture.getpixel((15, 15))) > 150


def test_sixteen_bits_keep_their_shades():
    assert shown(saved(Image.new("I;16", (8, 8), 32768), "PNG")).getpixel((0, 0)) == 128


def test_bombs_and_cut_files_are_refused():
    with pytest.raises(WebpithError) as bomb:
        read_image(saved(Image.new("1", (12000, 12000)), "PNG"), "")
    assert bomb.value.kind is Kind.TOO_LARGE
    with pytest.raises(WebpithError, match="damaged"):
        read_image(saved(Image.effect_noise((200, 200), 50), "PNG")[:5000], "")


@pytest.mark.anyio
async def test_a_model_gets_an_image_block(site):
    url = site.add(
        "/get", Reply(saved(Image.new("RGB", (3000, 100)), "PNG"), type="application/octet-stream")
    )
    async with mcp_client() as client:
        result = await client.call_tool("web_fetch", {"url": url})
    assert [block.type for block in result.content] == ["text", "image"]
    assert "3000x100" in result.content[0].text

"""Small PDFs in which a test decides where each word stands and in which order it is drawn."""

import io
import subprocess
import zlib
from hashlib import md5

from tests.support import needs

FONTS = {"body": "Helvetica", "bold": "Helvetica-Bold", "mono": "Courier"}
SCAN = "q 612 0 0 792 0 0 cm /Scan Do Q"
_PAD = bytes.fromhex("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A")


def text(x, y, words, size=10, font="body"):
    escaped = words.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /{font} {size} Tf {x} {y} Td ({escaped}) Tj ET"


def column(x, y, lines, **style):
    return [text(x, y - 12 * index, line, **style) for index, line in enumerate(lines)]


def _rc4(key, data):
    box, j = list(range(256)), 0
    for i in range(256):
        j = (j + box[i] + key[i % len(key)]) % 256
        box[i], box[j] = box[j], box[i]
    out, i, j = bytearray(), 0, 0
    for byte in data:
        i = (i + 1) % 256
        j = (j + box[i]) % 256
        box[i], box[j] = box[j], box[i]
        out.append(byte ^ box[(box[i] + box[j]) % 256])
    return bytes(out)


def pdf(*pages, info="", password=None, broken=(), fields=()):
    """Each page is a list of drawing commands. With `password=""` the file is encrypted, yet opens.

    The pages numbered in `broken` have wrong bytes late in their stream. `fields` are a form's.
    """
    padded = ((password or "").encode() + _PAD)[:32]
    owner = _rc4(md5((b"owner" + _PAD)[:32]).digest()[:5], padded)
    key = md5(padded + owner + (-44).to_bytes(4, "little", signed=True) + b"id").digest()[:5]
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", f"<<{info}>>"]

    def add(body, stream=None):
        if stream is not None:
            if password is not None:
                number = (len(objects) + 1).to_bytes(5, "little")
                stream = _rc4(md5(key + number).digest()[:10], stream)
            body = f"<<{body}/Length {len(stream)}>>\nstream\n{stream.decode('latin-1')}\nendstream"
        objects.append(body)
        return f"{len(objects)} 0 R"

    def font(name):
        widths = f"/FirstChar 32/LastChar 126/Widths[{'600 ' * 95}]" if name == "Courier" else ""
        return add(f"<</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding{widths}>>")

    fonts = "".join(f"/{role} {font(name)}" for role, name in FONTS.items())
    scan = add("/Subtype/Image/Width 8/Height 8/ColorSpace/DeviceGray/BitsPerComponent 8", bytes(range(64)))
    widgets = " ".join(add(f"<</Type/Annot/Subtype/Widget{field}>>") for field in fields)
    if fields:
        objects[0] = f"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[{widgets}]>>>>"

    def content(number, page):
        packed = zlib.compress("\n".join(page).encode("cp1252"))
        return add("/Filter/FlateDecode", packed[:-40] + b"\xff" * 40 if number in broken else packed)

    kids = [
        add(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<<{fonts}>>"
            f"/XObject<</Scan {scan}>>>>/Annots[{widgets}]/Contents {content(number, page)}>>"
        )
        for number, page in enumerate(pages, 1)
    ]
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>"
    lock = ""
    if password is not None:
        terms = f"/Filter/Standard/V 1/R 2/P -44/O<{owner.hex()}>/U<{_rc4(key, _PAD).hex()}>"
        lock = f"/ID[(id)(id)]/Encrypt {add(f'<<{terms}>>')}"
    out = io.StringIO()
    out.write("%PDF-1.4\n")
    table = "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{out.tell():010} 00000 n \n"
        out.write(f"{number} 0 obj\n{body}\nendobj\n")
    start, size = out.tell(), len(objects) + 1
    out.write(f"xref\n0 {size}\n{table}trailer\n<</Size {size}/Root 1 0 R/Info 3 0 R{lock}>>\n")
    out.write(f"startxref\n{start}\n%%EOF\n")
    return out.getvalue().encode("latin-1")


def printed(html, folder):
    """The PDF that Chromium makes of `html`."""
    (folder / "a.html").write_text(f"<meta charset=utf-8>{html}", "utf-8")
    flags = ["--headless", "--no-sandbox", "--no-pdf-header-footer", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = [needs(program="chromium"), *flags, "--print-to-pdf=a.pdf", (folder / "a.html").as_uri()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return (folder / "a.pdf").read_bytes()

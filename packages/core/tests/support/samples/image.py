import io
from functools import partial

from PIL import Image, ImageDraw

from samples import HEADER, noise


def _image(name, rows, padding):
    image = Image.new("RGB", (900, 400), "white")
    lines = "\n".join(f"{number}    {text}" for number, text in [HEADER, *rows])
    ImageDraw.Draw(image).multiline_text((60, 60), lines, fill="black", font_size=36, spacing=24)
    image.save(buffer := io.BytesIO(), name)
    return buffer.getvalue() + noise(padding)


SAMPLES = {name: partial(_image, name) for name in ("PNG", "JPEG", "TIFF", "GIF", "WebP", "BMP")}

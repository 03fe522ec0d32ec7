"""Encoding pictures, and drawing boxes on them."""
import colorsys
import io
from collections.abc import Iterable, Sequence
from typing import Any

from numpy.typing import NDArray
from PIL import Image, ImageDraw


def png(image: Any) -> bytes:
    """For an array, or one of Pillow's images. The quickest compression is nearly as small, for rendered pictures."""
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(file, "PNG", compress_level=1)
    return file.getvalue()


def _colour_of(number: int) -> tuple[int, ...]:
    hue = (0.25 + number * 0.618034) % 1
    return tuple(round(255 * part) for part in colorsys.hsv_to_rgb(hue, 0.75, 1))


def with_boxes(rgb: NDArray[Any], boxes: Iterable[tuple[str, Sequence[int]]], classes: Sequence[str], scale: float = 1) -> Any:
    """One of Pillow's images, with a box and a caption for each pair of a class and a box."""
    image = Image.fromarray(rgb)
    image = image.resize((max(1, round(image.width * scale)), max(1, round(image.height * scale))), Image.LANCZOS)
    pen = ImageDraw.Draw(image)
    for class_name, (x, y, width, height) in boxes:
        left, top, colour = x * scale, y * scale, _colour_of(classes.index(class_name))
        pen.rectangle([left, top, max(left, (x + width) * scale - 1), max(top, (y + height) * scale - 1)], outline=colour)
        # Pillow's built-in font has only Latin-1.
        caption = class_name.encode("latin-1", "replace").decode("latin-1")
        length = pen.textlength(caption) + 2
        if length <= width * scale:
            pen.rectangle([left, top, left + length, top + 10], fill=colour)
            pen.text((left + 2, top), caption, fill="black")
    return image

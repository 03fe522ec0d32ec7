"""The images that materials and dome lights use. Only what decodes as an image is copied into an import."""
import hashlib
import io
import os
import warnings
from typing import NamedTuple

from PIL import Image
from pxr import Ar, Sdf, Tf, Usd

from .file_names import stem
from .findings import Findings
from .items import File
from .layer_errors import is_lfs_pointer

_ENDINGS = {"PNG": ".png", "JPEG": ".jpg", "WEBP": ".webp"}
_CONVERTED = ("BMP", "GIF", "TGA", "TIFF")
_LARGEST_SIDE = 16384


class Channel(NamedTuple):
    image: File
    band: str
    """"R", "G", "B" or "A"."""


class _Refusal(NamedTuple):
    code: str
    reason: str


class Images:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._read: dict[tuple[str, bool], File | _Refusal] = {}

    def named_by(self, attribute: Usd.Attribute, time: Usd.TimeCode, panorama: bool = False) -> File | None:
        """None, with a warning, if the file is missing or no image."""
        asset = attribute.Get(time)
        if not isinstance(asset, Sdf.AssetPath) or not asset.path:
            return None
        if "<UDIM>" in asset.path:
            self._findings.leave_out("UDIM textures", attribute)
            return None
        key = (asset.resolvedPath, panorama)
        if key not in self._read:
            self._read[key] = _read_image(*key)
        image = self._read[key]
        if isinstance(image, File):
            return image
        self._findings.warn(image.code, attribute, f'goes without the texture "{asset.path}": {image.reason}',
                            f"@{asset.path}@")
        self._findings.leave_out("textures", attribute)
        return None


def packed(channels: list[Channel | None], suffix: str, may_reuse: bool = True) -> File:
    """An image with these three or four channels, where None is white.

    With `may_reuse`, an image that has the given channels in their places serves as it is, whatever the others hold.
    """
    given = [(channel, band) for channel, band in zip(channels, "RGBA") if channel]
    first = given[0][0].image
    if may_reuse and all(channel == (first, band) for channel, band in given):
        return first

    def make() -> bytes:
        bands = [channel and _decoded(channel.image).convert("RGBA").getchannel(channel.band) for channel in channels]
        size = max(band.size for band in bands if band)
        whole = [band.resize(size) if band else Image.new("L", size, 255) for band in bands]
        return _as_png(Image.merge("RGBA"[:len(whole)], whole))

    return File("textures", ".png", tuple(channels), tuple(f"{name}_{suffix}" for name in first.names), make,
                (first.place[0], f" {suffix}"))


def has_alpha(image: File) -> bool:
    return bool(_decoded(image).convert("RGBA").getchannel("A").getextrema() != (255, 255))


def _decoded(image: File) -> Image.Image:
    assert callable(image.content)
    return _opened(image.content())


def _opened(data: bytes) -> Image.Image:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        image = Image.open(io.BytesIO(data), formats=[*_ENDINGS, *_CONVERTED])
    # Pillow would clip 16-bit grey to white.
    return image.convert("I").point(lambda value: value * (1 / 257)).convert("L") if image.mode[0] == "I" else image


def _as_png(image: Image.Image) -> bytes:
    written = io.BytesIO()
    image.save(written, "PNG")
    return written.getvalue()


def _read_asset(path: str) -> bytes | None:
    if not path or not os.path.isfile(Ar.SplitPackageRelativePathOuter(path)[0]):
        return None
    try:
        asset = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(path))
        return (bytes(asset.Read(asset.GetSize(), 0)) if asset.GetSize() else b"") if asset else None
    except (Tf.ErrorException, ValueError):
        return None


def _read_image(path: str, panorama: bool) -> File | _Refusal:
    data = _read_asset(path)
    if data is None:
        return _Refusal("missing-file", "there is no such file")
    if is_lfs_pointer(data):
        return _Refusal("bad-asset", "the file is a Git LFS pointer; run `git lfs pull`")
    if panorama:
        if not data.startswith((b"#?RADIANCE", b"#?RGBE")):
            return _Refusal("unsupported", "an environment must be a Radiance .hdr file")
        ending = ".hdr"
    else:
        try:
            image = _opened(data)
            if max(image.size) > _LARGEST_SIDE:
                return _Refusal("limit", f"it has more than {_LARGEST_SIDE} pixels a side")
            image.load()
        except Image.UnidentifiedImageError:
            return _Refusal("bad-asset", "it is no PNG, JPEG, WebP, BMP, GIF, TGA or TIFF file; convert it to PNG")
        except Image.DecompressionBombError:
            return _Refusal("limit", "it has too many pixels")
        except (OSError, ValueError, SyntaxError, EOFError):
            return _Refusal("bad-asset", "the file is truncated or damaged")
        ending = _ENDINGS.get(image.format or "", "")
        if not ending:
            data, ending = _as_png(image.convert("RGBA")), ".png"
    content = data
    names = (stem(path), f"{os.path.basename(os.path.dirname(path))}_{stem(path)}")
    return File("textures", ending, hashlib.sha256(content).digest(), names, lambda: content, (path, ""))

"""From any depth and colour space to 8-bit grey or sRGB on white."""

import io
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from intaglio.images.scan import Pixels, strips

_USUAL_BITS = (1, 8, 10, 12, 14, 16, 32)


def flatten(image: Image.Image, *, white_is_zero: bool = False) -> Pixels:
    """The image's pixels, converted strip by strip. Three equal channels become one."""
    convert = _deep_grey(image, white_is_zero) if image.mode[0] in "IF" else _colour(image)
    pixels = np.empty((image.height, image.width), np.uint8)
    for rows, part in _parts(image):
        strip = convert(part)
        if strip.ndim == 3 and pixels.ndim == 2:
            if np.array_equal(strip[..., 0], strip[..., 1]) and np.array_equal(strip[..., 0], strip[..., 2]):
                strip = strip[..., 0]
            else:
                done = pixels[: rows.start, :, None]
                pixels = np.empty((*pixels.shape, 3), np.uint8)
                pixels[: rows.start] = done
                del done
        pixels[rows] = strip
    return pixels


def join_bytes(high: Image.Image, low: Image.Image) -> Image.Image:
    """Scale 16-bit colour by the bits that it fills. The result replaces `high`."""

    def values(rows: slice, part: Image.Image) -> NDArray[np.uint16]:
        joined = np.array(high.crop((0, rows.start, high.width, rows.stop)), np.uint16)
        joined <<= 8
        joined |= np.asarray(part)
        return joined

    white = _white_level(max(int(values(rows, part).max()) for rows, part in _parts(low)))
    for rows, part in _parts(low):
        levels = np.rint(values(rows, part) * (255 / white)).astype(np.uint8)
        high.paste(Image.fromarray(levels), (0, rows.start))
    return high


def _white_level(brightest: float, slack: float = 1) -> float:
    """The top of the fewest usual bits that hold the values, as a 12-bit sensor fills only part of 16."""
    return next((2**bits - 1 for bits in _USUAL_BITS if brightest <= (2**bits - 1) * slack), brightest)


def _parts(image: Image.Image) -> Iterator[tuple[slice, Image.Image]]:
    for rows in strips(*image.size):
        yield rows, image.crop((0, rows.start, image.width, rows.stop))


def _deep_grey(image: Image.Image, white_is_zero: bool) -> Callable[[Image.Image], Pixels]:
    low = high = 0.0
    for _, part in _parts(image):
        values = np.asarray(part)
        if image.mode == "F":
            values = values[np.isfinite(values)]
        low, high = min(low, float(values.min(initial=0))), max(high, float(values.max(initial=0)))
    # Filtering leaves floats a little outside their range.
    slack = 1.25 if image.mode == "F" else 1
    white = _white_level(high, slack)
    black = 0.0
    if low < (1 - slack) * white:
        black, white = low, high
    transparent = image.info.get("transparency")

    def convert(part: Image.Image) -> Pixels:
        values = np.asarray(part)
        levels = (values - np.float64(black)) * (255 / (white - black))
        if white_is_zero:
            levels = 255 - levels
        if transparent is not None:
            levels[values == transparent] = 255
        levels[np.isnan(levels)] = 255
        result: Pixels = np.rint(levels.clip(0, 255)).astype(np.uint8)
        return result

    return convert


def _colour(image: Image.Image) -> Callable[[Image.Image], Pixels]:
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    to_srgb = _profile_transform(image) if mode == "RGB" else None
    transparent = image.has_transparency_data

    def convert(part: Image.Image) -> Pixels:
        if transparent:
            part = part.convert("RGBA")
        flat = to_srgb.apply(part.convert(to_srgb.input_mode)) if to_srgb else part.convert(mode)
        if transparent:
            flat = Image.composite(flat, Image.new(mode, part.size, "white"), part.getchannel("A"))
        return np.asarray(flat)

    return convert


def _profile_transform(image: Image.Image) -> ImageCms.ImageCmsTransform | None:
    embedded = image.info.get("icc_profile")
    if not embedded or image.mode == "LAB":
        return None
    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(embedded))
        if ImageCms.getProfileDescription(profile).startswith("sRGB"):
            return None
        mode = "CMYK" if image.mode == "CMYK" else "RGB"
        return ImageCms.ImageCmsTransform(
            profile, ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")), mode, "RGB"
        )
    except OSError, ValueError, TypeError, ImageCms.PyCMSError:
        return None  # viewers too show the plain values when a profile is broken or of another colour space

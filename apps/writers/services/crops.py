"""A sample's pixels and features. A crop is kept under its file's hash, and can be cut again from its outline."""

import hashlib
import io
import json
from collections.abc import Callable

import numpy as np
from PIL import Image

from apps.accounts.models import User
from apps.documents import files
from apps.portal.parts import Download
from apps.writers.models import Sample
from apps.writers.services import scans
from intaglio import handwriting, images
from intaglio.handwriting.cutting import Box, Cut, Grey


def pixels_of(sample: Sample) -> Grey:
    """Grey, upright and at the scan's full resolution, which is `sample.dpi`. Outside the outline lies paper.

    The ink is as scanned: light on dark where `sample.page.writing.light_ink` says so.
    """
    return np.array(Image.open(io.BytesIO(png_of(sample))))


def png_of(sample: Sample) -> bytes:
    """Select `page` with the samples, or each of them costs a query."""
    return files.derived(sample.file_id, _name(sample), lambda: images.png(cut_out(sample)))


def picture(user: User, sample: Sample) -> Download:
    return Download(png_of(sample), "image/png")


def original(user: User, sample: Sample) -> Download:
    name = sample.file_name or scans.scan_of(sample.page).name
    return Download(files.open_file(sample.file), sample.file.media_type, name)


def cut_out(sample: Sample, window: Callable[[Box], Grey] | None = None) -> Grey:
    if sample.outline is None:
        return images.read_image(files.read(sample.file), sample.file_name).grey
    cut = Cut(sample.outline, sample.rotation)
    return cut.pixels(window or scans.window(sample.page), *scans.size_of(sample.page))


def keep(sample: Sample, pixels: Grey) -> None:
    files.keep_derived(sample.file_id, _name(sample), images.png(pixels))


def features_of(sample: Sample, pixels: Grey) -> bytes:
    """Refuses a character without ink. The other kinds are for charts only, and have no features."""
    if sample.kind != Sample.Kind.CHARACTER:
        return b""
    inside = None if sample.outline is None else Cut(sample.outline, sample.rotation).inside()
    return handwriting.describe(dark_on_light(sample, pixels), inside)


def dark_on_light(sample: Sample, pixels: Grey) -> Grey:
    return ~pixels if sample.page.writing.light_ink else pixels


def _name(sample: Sample) -> str:
    geometry = json.dumps([sample.page.place_in_scan, sample.outline, float(sample.rotation)])
    return f"crop-{hashlib.sha256(geometry.encode()).hexdigest()[:24]}.png"

import io
import struct
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageOps
from PIL.ExifTags import Base as Tag

from intaglio.errors import BadInput
from intaglio.images import (
    Description,
    count_pages,
    describe,
    limits,
    png,
    preview,
    read_image,
    reading,
    scan,
)
from tests.pictures import exif, pdf, raw_png, saved, with_password

NOISE = np.random.default_rng(0).integers(0, 256, (40, 60, 3), dtype=np.uint8)
GREY = NOISE[..., 0].copy()
Y, X = np.mgrid[:128, :160]
GRAIN = np.random.default_rng(0).integers(0, 4, X.shape)  # the WSQ encoder flattens a picture without any
SMOOTH = (50 + GRAIN + Y / 2 + X / 2 + 40 * np.sin(X / 7) * np.cos(Y / 9)).astype(np.uint8)
MEDIA_TYPES = {
    "PNG": "image/png",
    "JPEG": "image/jpeg",
    "TIFF": "image/tiff",
    "BMP": "image/bmp",
    "WEBP": "image/webp",
    "WSQ": "image/x-wsq",
    "HEIF": "image/heic",
    "PDF": "application/pdf",
}


def tiff(*pages):
    """Written by another library than the one that reads it."""
    content = io.BytesIO()
    with tifffile.TiffWriter(content) as file:
        for pixels, options in pages:
            file.write(pixels, **options)
    return content.getvalue()


def distance(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(int) - b).mean()


@pytest.fixture(scope="module", params=MEDIA_TYPES)
def sample(request):
    return request.param, saved(SMOOTH, request.param)


@pytest.fixture
def thin_strips(monkeypatch):
    monkeypatch.setattr(scan, "_STRIP_PIXELS", 400)


def test_each_format_is_read_described_and_previewed_whatever_its_name(sample, tmp_path):
    kind, content = sample
    path = tmp_path / "scan.txt"
    path.write_bytes(content)
    page = read_image(path)
    assert distance(page.grey, SMOOTH) < 2
    assert describe(path) == Description(MEDIA_TYPES[kind], 1, 160, 128, page.dpi)
    small = Image.open(io.BytesIO(preview(content, longest=40)))
    assert small.format == "JPEG"
    assert distance(np.asarray(small.convert("L")), np.asarray(Image.fromarray(SMOOTH).reduce(4))) < 3


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("reader", [read_image, describe])
def test_a_truncated_file_is_refused(sample, share, reader):
    _, content = sample
    with pytest.raises(BadInput, match=r"^scan\.x is a damaged or truncated"):
        reader(content[: int(len(content) * share)], "scan.x")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_tiff_cut_anywhere_never_passes_for_a_shorter_one():
    pages = [Image.fromarray(GREY[:8, :8])] * 3
    content = saved(
        pages[0], "TIFF", save_all=True, append_images=pages[1:], compression="tiff_lzw", dpi=(300, 300)
    )
    for length in range(8, len(content.rstrip(b"\0")) - 20, 3):
        with pytest.raises(BadInput, match="truncated"):
            count_pages(content[:length])


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP", "JPEG"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_page_is_turned_upright(kind, orientation):
    content = saved(NOISE, kind, exif=exif(orientation), lossless=True)
    stored = np.asarray(Image.open(io.BytesIO(content))) if kind == "JPEG" else NOISE
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(saved(stored, "PNG", exif=exif(orientation)))))
    assert np.array_equal(read_image(content).pixels, expected)
    description = describe(content)
    assert (description.width, description.height) == expected.size
    assert Image.open(io.BytesIO(preview(content, longest=30))).size == expected.reduce(2).size


def test_a_phone_photograph_is_turned_once():
    content = saved(SMOOTH, "HEIF", exif=exif(6).tobytes())
    assert distance(read_image(content).grey, np.rot90(SMOOTH, -1)) < 2


def test_an_orientation_stored_after_the_pixels_counts():
    content = raw_png(2, 1, 8, 0, b"\0\1\2", [(b"eXIf", exif(6).tobytes()[6:])])
    assert read_image(content).pixels.tolist() == [[1], [2]]
    assert describe(content).height == 2


def deep(pixels, bits):
    return np.rint(pixels * ((2**bits - 1) / 255)).astype(np.uint16)


@pytest.mark.usefixtures("thin_strips")
@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("pixels", [GREY, NOISE], ids=["grey", "colour"])
def test_deep_pixels_are_scaled_by_the_bits_that_they_fill(bits, pixels):
    values = deep(pixels, bits)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in values)
    for content in (
        tiff((values, {})),
        tiff((values, {"compression": "zlib"})),
        raw_png(60, 40, 16, 2 * (pixels.ndim == 3), rows),
    ):
        assert np.array_equal(read_image(content).pixels, pixels)


@pytest.mark.usefixtures("thin_strips")
@pytest.mark.parametrize(
    "content",
    [
        tiff(((GREY / 255).astype(np.float32), {})),
        tiff((GREY.astype(np.float32), {})),
        tiff(((GREY - 128.0).astype(np.int16), {})),
        tiff((255 - GREY, {"photometric": "miniswhite"})),
        tiff((deep(255 - GREY, 16), {"photometric": "miniswhite"})),
        saved(Image.fromarray(GREY).convert("P"), "PNG"),
        saved(Image.fromarray(GREY).convert("RGBA"), "PNG"),
        saved(Image.fromarray(GREY).convert("CMYK"), "TIFF"),
    ],
    ids=["float", "float to 255", "signed", "inverted", "inverted 16 bits", "palette", "RGBA", "CMYK"],
)
def test_grey_is_the_same_however_it_is_stored(content):
    assert np.array_equal(read_image(content).pixels, GREY)


def test_one_bit_is_black_and_white():
    content = saved(GREY > 127, "TIFF", compression="group4")
    assert np.array_equal(read_image(content).pixels, (GREY > 127) * 255)


@pytest.mark.usefixtures("thin_strips")
def test_colour_far_down_a_grey_page_is_kept():
    pixels = np.dstack([GREY] * 3)
    pixels[-1, -1] = 200, 0, 0
    page = read_image(png(pixels))
    assert np.array_equal(page.pixels, pixels)
    assert np.array_equal(page.grey[:-1], GREY[:-1])
    assert page.grey[-1, -1] == round(0.299 * 200)


def test_transparency_is_white_paper():
    ink = np.dstack([np.zeros_like(NOISE), 255 - GREY])
    for content in (saved(ink, "PNG"), saved(ink[..., 2:], "PNG"), saved(ink, "WEBP", lossless=True)):
        assert np.array_equal(read_image(content).pixels, GREY)
    for image in (Image.fromarray(GREY), Image.fromarray(GREY).convert("P"), deep(GREY, 16)):
        assert np.array_equal(
            read_image(saved(image, "PNG", transparency=0)).pixels, np.where(GREY, GREY, 255)
        )


def test_a_bmp_is_transparent_only_where_that_is_meant():
    def bmp(alpha):
        masks = struct.pack("<4I", 0xFF0000, 0xFF00, 0xFF, 0xFF000000)
        header = struct.pack("<IiiHHI20x", 124, 60, -40, 1, 32, 3) + masks + bytes(68)
        return struct.pack("<2s8xI", b"BM", 138) + header + np.dstack([GREY] * 3 + [alpha]).tobytes()

    margin = np.pad(np.full((36, 56), 255, np.uint8), (0, 4))
    assert np.array_equal(read_image(bmp(margin)).pixels, GREY)
    assert np.array_equal(read_image(bmp(margin * 0)).pixels, GREY)
    ink = GREY < 100
    assert np.array_equal(read_image(bmp(ink * np.uint8(255))).pixels, np.where(ink, GREY, 255))


def test_lab_becomes_srgb():
    red = np.full((8, 8, 3), (round(54.29 * 2.55), 81, 70), np.uint8)  # sRGB's red under D50
    pixel = read_image(tiff((red, {"photometric": "cielab"}))).pixels[0, 0]
    assert distance(pixel, np.array([255, 0, 0])) < 6


def test_an_embedded_profile_is_applied_and_a_broken_one_passed_over():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"****").replace(b"bXYZ", b"rXYZ").replace(b"****", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "Swap".encode("utf-16-be"))
    assert distance(read_image(saved(NOISE, "PNG", icc_profile=swapped)).pixels, NOISE[..., ::-1]) < 1
    assert np.array_equal(read_image(saved(NOISE, "PNG", icc_profile=srgb[:90])).pixels, NOISE)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "BMP", "PDF"])
@pytest.mark.parametrize(("stated", "believed"), [(500, 500), (1200, 1200), (72, None), (96, None)])
def test_a_resolution_is_believed_unless_it_is_that_of_a_screen(kind, stated, believed):
    assert read_image(saved(GREY, kind, dpi=(stated, stated))).dpi == believed


def test_a_camera_states_no_resolution():
    tags = Image.Exif()
    tags.get_ifd(ExifTags.IFD.Exif)[Tag.FocalLength] = 50
    assert read_image(saved(GREY, "JPEG", dpi=(300, 300), exif=tags)).dpi is None


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
@pytest.mark.parametrize("orientation", [1, 6])
def test_oblong_pixels_are_made_square(kind, orientation):
    content = saved(SMOOTH[::2], kind, dpi=(200, 100), exif=exif(orientation))
    page = read_image(content)
    assert distance(page.pixels, np.rot90(SMOOTH, -(orientation == 6))) < 2
    assert describe(content).height == len(page.pixels)
    assert page.dpi == 200


def test_each_page_of_a_tiff_has_its_own_resolution_and_a_thumbnail_is_no_page():
    content = tiff(
        (GREY, {"resolution": (300, 300), "resolutionunit": "INCH"}),
        (GREY[::4, ::4], {"subfiletype": 1}),
        (NOISE, {"resolution": (200, 200), "resolutionunit": "CENTIMETER"}),
        (SMOOTH, {"extratags": [(Tag.Orientation, "H", 1, 6)]}),
    )
    pages = [read_image(content, page=page) for page in range(count_pages(content))]
    assert [page.dpi for page in pages] == [300, 508, None]
    assert all(
        map(np.array_equal, (page.pixels for page in pages), (GREY, NOISE, np.rot90(SMOOTH, -1)), strict=True)
    )
    assert describe(content) == Description("image/tiff", 3, 60, 40, 300)
    with pytest.raises(BadInput, match="no page 4: its last is page 3"):
        read_image(content, page=3)


@given(
    shape=st.tuples(st.integers(20, 400), st.integers(20, 400)),
    dpi=st.sampled_from([150, 200, 300, 500, 1200]),
    turns=st.integers(0, 3),
    turned=st.booleans(),
)
def test_a_scan_in_a_pdf_comes_out_pixel_for_pixel(shape, dpi, turns, turned):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3), dtype=np.uint8)
    page = read_image(pdf(GREY, pixels, dpi=dpi, rotation=90 * turns, turned=turned), page=1)
    assert np.array_equal(page.pixels, np.rot90(pixels, turned - turns))
    assert page.dpi == dpi


@pytest.mark.parametrize(("stated", "drawn"), [(600, 600), (150, 300)])
def test_a_pdf_page_that_is_no_scan_is_drawn_at_300_dpi_or_finer(stated, drawn):
    assert describe(pdf(SMOOTH, dpi=stated, size=(72, 144))) == Description(
        "application/pdf", 1, drawn, 2 * drawn, drawn
    )


def test_pdfs_can_be_read_from_many_threads():
    content = pdf(GREY, NOISE)
    with ThreadPoolExecutor(8) as pool:
        pages = list(pool.map(lambda i: read_image(content, page=i % 2).pixels, range(64)))
    assert all(map(np.array_equal, pages, [GREY, NOISE] * 32, strict=True))


def test_a_pdf_with_a_password_says_so_and_the_next_is_still_read():
    with pytest.raises(BadInput, match="protected by a password"):
        describe(with_password(pdf(GREY)))
    assert count_pages(pdf(GREY, GREY)) == 2


def test_heic_without_its_extra_says_what_to_do(monkeypatch):
    content = saved(SMOOTH, "HEIF")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(BadInput, match='extra "heic"'):
        read_image(content)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [15_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    with pytest.raises(BadInput, match="limit of 200 megapixels"):
        read_image(raw_png(side, side, 8, 0, b""))


def test_a4_at_1200_dpi_is_within_the_limits():
    content = raw_png(9921, 14031, 1, 0, bytes(1242 * 14031))
    assert describe(content) == Description("image/png", 1, 9921, 14031, None)


def test_too_many_pages_or_bytes_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    for content in (pdf(GREY, GREY, GREY), tiff(*[(GREY, {})] * 3)):
        with pytest.raises(BadInput, match="more pages than the limit of 2"):
            describe(content)
    monkeypatch.setattr(reading, "MAX_BYTES", 100)
    with pytest.raises(BadInput, match="larger than the limit"):
        describe(png(GREY))


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "is empty"), (b"BMW,Audi,Fiat\n" * 9, "is not an image")]
)
def test_what_is_no_image_is_refused(content, cause):
    with pytest.raises(BadInput, match=f"^a.png {cause}"):
        read_image(content, "a.png")


def test_a_written_png_keeps_pixels_and_resolution():
    page = read_image(png(NOISE, 500))
    assert np.array_equal(page.pixels, NOISE)
    assert page.dpi == 500


@pytest.mark.data
def test_socofing_files_give_the_pixels_of_the_training_data(data):
    known = set()
    for shard in data.glob("fingerprints/socofing_*.npz"):
        with np.load(shard) as arrays:
            known.update(image.tobytes() for image in arrays["images"][np.isin(arrays["subject"], (2, 101))])
    prints = [read_image(path).pixels for path in data.glob("fingerprints/samples/*/*.BMP")]
    assert sum(pixels.tobytes() in known for pixels in prints) == 10  # the eleventh is stored reduced


@pytest.mark.data
def test_wsq_decodes_as_another_implementation_does(data):
    page = read_image(data / "fingerprints/wsq/wsq-original.wsq")
    assert np.array_equal(page.pixels, Image.open(data / "fingerprints/wsq/wsq-converted.png"))
    assert page.dpi == 500

"""How large an image file may be."""

from intaglio.errors import BadInput

MAX_BYTES = 1_000_000_000  # A4 at 1200 dpi in 48-bit colour is 835 MB
MAX_PIXELS = 200_000_000  # and 139 megapixels
MAX_PAGES = 500


def too_many_pixels(name: str) -> BadInput:
    return BadInput(
        f"{name} is larger than the limit of {MAX_PIXELS // 10**6} megapixels a page. "
        "Scan a smaller area, or at a lower resolution."
    )


def check_pixels(name: str, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise too_many_pixels(name)


def check_pages(name: str, pages: int) -> None:
    if pages > MAX_PAGES:
        raise BadInput(f"{name} has more pages than the limit of {MAX_PAGES}. Split it into smaller files.")


def damaged(name: str, kind: str) -> BadInput:
    return BadInput(f"{name} is a damaged or truncated {kind} file. Copy or scan it again.")

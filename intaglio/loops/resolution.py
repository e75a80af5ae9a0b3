"""From pixels to millimetres."""

from intaglio.errors import BadInput

MM_PER_INCH = 25.4
LEAST_DPI, MOST_DPI = 20, 20_000
LEAST_RECORDED_DPI = 100


def plausible_dpi(recorded: float | None) -> float | None:
    """The resolution that a file records, unless it is such as the 72 or 96 that programs write unasked."""
    return recorded if recorded is not None and LEAST_RECORDED_DPI <= recorded <= MOST_DPI else None


def stated_dpi(dpi: float) -> float:
    if not LEAST_DPI <= dpi <= MOST_DPI:
        raise BadInput(f"A resolution must be from {LEAST_DPI} to {MOST_DPI:,} dpi, and this is {dpi:g}.")
    return dpi


def ruler_dpi(pixels: float, millimetres: float) -> float:
    """The resolution at which a known length on a ruler spans so many pixels."""
    if not millimetres > 0:
        raise BadInput("The length on the ruler must be above 0 mm.")
    return stated_dpi(pixels / millimetres * MM_PER_INCH)


def area_mm2(area_px: float, dpi: float) -> float:
    return area_px * (MM_PER_INCH / stated_dpi(dpi)) ** 2
